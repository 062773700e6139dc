//! The outputs of a mesh shader, and the layout that they need.

use shakedown_syntax::Stage;
use shakedown_typed_tree::{BuiltinVariable, Modifiers, Primitive, Storage, Type, Variable};

use crate::checker::Checker;

/// The primitive whose vertices `builtin` lists, if it is such an array.
fn indexed_primitive(builtin: BuiltinVariable) -> Option<Primitive> {
    match builtin {
        BuiltinVariable::PrimitivePointIndices => Some(Primitive::Points),
        BuiltinVariable::PrimitiveLineIndices => Some(Primitive::Lines),
        BuiltinVariable::PrimitiveTriangleIndices => Some(Primitive::Triangles),
        _ => None,
    }
}

/// The modifiers that say what an element of `variable` stands for. The arrays of indices have one
/// for each primitive without saying so.
pub(super) fn rate_of(variable: &Variable) -> Modifiers {
    match variable.builtin.and_then(indexed_primitive) {
        Some(_) => Modifiers::PER_PRIMITIVE,
        None => variable.qualifiers.modifiers,
    }
}

impl Checker<'_> {
    pub(crate) fn check_mesh_outputs(&mut self) {
        let unit = &self.unit;
        if unit.stage != Stage::Mesh {
            return;
        }
        let globals = unit.globals.iter().map(|&id| &unit[id]);
        for output in globals.filter(|variable| variable.storage == Storage::Out) {
            let problem = if let Type::Array { length: None, .. } = unit[output.ty] {
                let is_per_primitive = rate_of(output).contains(Modifiers::PER_PRIMITIVE);
                let limit = if is_per_primitive { "max_primitives" } else { "max_vertices" };
                format!("this output needs `{limit}` for its size")
            } else if let Some(indexed) = output.builtin.and_then(indexed_primitive)
                && let Some(emitted) = unit.layout.output_primitive
                && indexed != emitted
            {
                format!(
                    "these are indices of {}, but the shader emits {}",
                    indexed.name(),
                    emitted.name()
                )
            } else {
                continue;
            };
            self.diagnostics.error(output.span, problem);
        }
    }
}
