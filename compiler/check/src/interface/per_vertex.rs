//! The inputs and outputs that have one element for each vertex of a primitive or mesh, or for
//! each primitive of a mesh.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{
    BuiltinVariable, ExprId, ExprKind, Modifiers, Primitive, Storage, Type, TypeId, Variable,
};

use crate::checker::{Checked, Checker};
use crate::expressions::place::Place;
use crate::interface::mesh::rate_of;
use crate::limits::MAX_PATCH_VERTICES;

const TRIANGLE: u32 = 3;

impl Checker<'_> {
    /// Whether a declaration of the shader's own with these qualifiers must be such an array.
    pub(crate) fn is_per_vertex(&self, storage: Storage, modifiers: Modifiers) -> bool {
        let is_arrayed = match self.unit.stage {
            Stage::TessControl => matches!(storage, Storage::In | Storage::Out),
            Stage::TessEvaluation | Stage::Geometry => storage == Storage::In,
            Stage::Fragment => modifiers.contains(Modifiers::PER_VERTEX),
            Stage::Mesh => storage == Storage::Out,
            _ => false,
        };
        is_arrayed && !modifiers.contains(Modifiers::PATCH)
    }

    fn is_vertex_array(&self, variable: &Variable) -> bool {
        self.is_per_vertex(variable.storage, variable.qualifiers.modifiers)
            && (self.unit.stage == Stage::Mesh
                || matches!(
                    variable.builtin,
                    None | Some(BuiltinVariable::In | BuiltinVariable::Out)
                ))
    }

    /// The size that the stage or its layout dictates, if that is known yet.
    pub(crate) fn vertex_count(&self, storage: Storage, modifiers: Modifiers) -> Option<u32> {
        let layout = &self.unit.layout;
        match (self.unit.stage, storage) {
            (Stage::Geometry, _) => layout.input_primitive.and_then(Primitive::input_vertices),
            (Stage::Mesh, _) if modifiers.contains(Modifiers::PER_PRIMITIVE) => {
                layout.max_primitives
            }
            (Stage::Mesh, _) => layout.max_vertices,
            (Stage::Fragment, _) => Some(TRIANGLE),
            (_, Storage::In) => Some(MAX_PATCH_VERTICES),
            _ => layout.vertices,
        }
    }

    /// Checks the outer size of `ty`, and fills it in if it is left out and known.
    pub(crate) fn size_per_vertex(
        &mut self,
        storage: Storage,
        modifiers: Modifiers,
        ty: TypeId,
        span: Span,
    ) -> Checked<TypeId> {
        let stage = self.unit.stage;
        let (one, many) = match modifiers.contains(Modifiers::PER_PRIMITIVE) {
            true => ("primitive", "primitives"),
            false => ("vertex", "vertices"),
        };
        let Type::Array { element, length } = self.unit[ty] else {
            let kind = if storage == Storage::In { "input" } else { "output" };
            let message = format!("a per-{one} {kind} of a {stage} shader must be an array");
            return self.fail(span, message);
        };
        let problem = match (length, self.vertex_count(storage, modifiers)) {
            (None, count) => return self.array_of(element, count, span),
            (Some(..=TRIANGLE), _) if stage == Stage::Fragment => return Ok(ty),
            (Some(_), None) if stage == Stage::Mesh => return Ok(ty),
            (Some(length), Some(count)) if length != count => {
                format!("this array has {length} elements, but there are {count} {many}")
            }
            (Some(length), None) => match *self.interface.vertex_count.get_or_insert(length) {
                other if other != length => {
                    format!("this array has {length} vertices, but an earlier one has {other}")
                }
                _ => return Ok(ty),
            },
            _ => return Ok(ty),
        };
        self.fail(span, problem)
    }

    /// Applies the layout at `span`, which has just given the vertex count, to earlier arrays.
    pub(crate) fn size_earlier_arrays(&mut self, storage: Storage, span: Span) -> Checked<()> {
        for position in 0..self.unit.globals.len() {
            let id = self.unit.globals[position];
            let variable = self.unit[id];
            if variable.storage == storage && self.is_vertex_array(&variable) {
                let sized =
                    self.size_per_vertex(storage, rate_of(&variable), variable.ty, variable.span)?;
                self.resize(id, sized, span)?;
            }
        }
        Ok(())
    }

    pub(crate) fn is_whole_vertex_array(&self, array: ExprId) -> bool {
        matches!(self.unit[array].kind, ExprKind::Variable(id) if self.is_vertex_array(&self.unit[id]))
    }

    /// A tessellation control or mesh shader may index its outputs freely before they have a size.
    pub(crate) fn allows_variable_index(&self, array: ExprId) -> bool {
        matches!(self.unit.stage, Stage::TessControl | Stage::Mesh)
            && self.is_whole_vertex_array(array)
    }

    /// An invocation of a tessellation control shader may write only its own vertex.
    pub(crate) fn check_own_vertex(&mut self, place: &Place, span: Span) -> Checked<()> {
        if self.unit.stage != Stage::TessControl {
            return Ok(());
        }
        let is_own = |index: ExprId| {
            matches!(self.unit[index].kind, ExprKind::Variable(id)
                if self.unit[id].builtin == Some(BuiltinVariable::InvocationId))
        };
        let holds = place.root.is_none_or(|root| !self.is_vertex_array(&self.unit[root]))
            || place.first_index.is_some_and(is_own);
        self.ensure(holds, span, "a per-vertex output can be written only at `[gl_InvocationID]`")
    }
}
