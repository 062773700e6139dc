//! Finds what only Vulkan's extensions have, which the reference does not run.

use rustc_hash::FxHashSet;
use shakedown_syntax::{Environment, Span};
use shakedown_typed_tree::{
    Callee, ExprKind, Packing, Storage, StructId, Type, TypeId, Unit, Variable, scalars,
};

type Seen = FxHashSet<StructId>;

/// The first place in `unit` that needs such a thing.
pub(crate) fn first_in(unit: &Unit) -> Option<Span> {
    if unit.environment != Environment::Vulkan {
        return None;
    }
    if unit.stage.needs_vulkan() {
        return Some(Span::default());
    }
    let seen = &mut Seen::default();
    let mut variables = unit.variables.iter().map(|(_, variable)| variable);
    if let Some(variable) = variables.find(|variable| !is_known_variable(unit, variable, seen)) {
        return Some(variable.span);
    }
    let unknown = unit.exprs.iter().find(|(_, expr)| match expr.kind {
        ExprKind::String(_) | ExprKind::Null => true,
        ExprKind::Call { callee: Callee::Device(_), .. } => true,
        ExprKind::Call { callee: Callee::Texture(it), .. } if it.is_sparse || it.is_clamped => true,
        _ => !is_known_type(unit, expr.ty, seen),
    });
    unknown.map(|(_, expr)| expr.span)
}

fn is_known_variable(unit: &Unit, variable: &Variable, seen: &mut Seen) -> bool {
    let is_resource = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
    let is_unsized = matches!(unit[variable.ty], Type::Array { length: None, .. });
    let is_shared_block =
        variable.storage == Storage::Shared && unit.types.block(variable.ty).is_some();
    !(variable.is_specialized()
        || variable.qualifiers.layout.packing == Some(Packing::Scalar)
        || variable.qualifiers.layout.input_attachment_index.is_some()
        || is_resource && is_unsized
        || is_shared_block)
        && is_known_type(unit, variable.ty, seen)
}

/// A struct is asked about once, since its members may be structs that repeat.
fn is_known_type(unit: &Unit, ty: TypeId, seen: &mut Seen) -> bool {
    use scalars::{BOOL, DOUBLE, FLOAT, INT, UINT};
    match unit[unit.types.innermost(ty)] {
        Type::Basic(basic) => matches!(basic.scalar, BOOL | INT | UINT | FLOAT | DOUBLE),
        Type::Image(image) => matches!(image.scalar, INT | UINT | FLOAT),
        Type::Struct(id) => {
            !seen.insert(id)
                || unit[id].fields.iter().all(|field| is_known_type(unit, field.ty, seen))
        }
        Type::Reference(_)
        | Type::CooperativeMatrix(_)
        | Type::AccelerationStructure
        | Type::RayQuery => false,
        Type::Void
        | Type::Array { .. }
        | Type::Sampler(_)
        | Type::Texture(_)
        | Type::SamplerState { .. }
        | Type::AtomicCounter
        | Type::Subroutine(_) => true,
    }
}
