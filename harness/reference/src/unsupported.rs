//! Finds those parts of Vulkan's extensions that the reference does not run.

use rustc_hash::FxHashSet;
use shakedown_syntax::{Environment, Span, Stage};
use shakedown_typed_tree::{
    Callee, ExprKind, Memory, Modifiers, Qualifiers, Storage, StructId, Type, TypeId, Unit,
    Variable, scalars,
};

use crate::compile::{derivative, is_known_function};

/// The structs that have been asked about, since the members of one may be structs that repeat.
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
        ExprKind::String(_) => true,
        ExprKind::Call { callee: Callee::Device(it), .. } => !is_known_function(it),
        ExprKind::Call { callee: Callee::Builtin(it), .. } if derivative(it).is_some() => {
            unit.stage == Stage::Compute
        }
        ExprKind::Call { callee: Callee::Texture(it), .. } if it.is_sparse || it.is_clamped => true,
        _ => !is_known_type(unit, expr.ty, seen),
    });
    unknown.map(|(_, expr)| expr.span)
}

fn is_known_variable(unit: &Unit, variable: &Variable, seen: &mut Seen) -> bool {
    let Qualifiers { layout, modifiers, .. } = variable.qualifiers;
    // Compilers differ in the binding that they give it.
    let lacks_binding = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        && modifiers.contains(Modifiers::USED)
        && layout.binding.is_none()
        && !layout.is_push_constant;
    let is_shared_block =
        variable.storage == Storage::Shared && unit.types.block(variable.ty).is_some();
    let is_plain = variable.initializer.is_none() && matches!(unit[variable.ty], Type::Struct(_));
    !(lacks_binding || is_shared_block && !is_plain)
        && is_known_memory(variable.qualifiers)
        && is_known_type(unit, variable.ty, seen)
}

/// The check for races knows memory that is coherent in a whole workgroup, and private memory.
fn is_known_memory(qualifiers: Qualifiers) -> bool {
    !qualifiers.memory.intersects(Memory::SUBGROUP_COHERENT | Memory::NONPRIVATE)
}

fn is_known_type(unit: &Unit, ty: TypeId, seen: &mut Seen) -> bool {
    use scalars::{FLOAT, INT, UINT};
    match unit[unit.types.innermost(ty)] {
        Type::Image(it) | Type::Sampler(it) | Type::Texture(it) => {
            matches!(it.scalar, INT | UINT | FLOAT)
        }
        Type::Struct(id) | Type::Reference(id) => {
            !seen.insert(id)
                || (unit[id].fields.iter())
                    .all(|it| is_known_memory(it.qualifiers) && is_known_type(unit, it.ty, seen))
        }
        Type::CooperativeMatrix(_) | Type::AccelerationStructure | Type::RayQuery => false,
        Type::Void
        | Type::Basic(_)
        | Type::Array { .. }
        | Type::SamplerState { .. }
        | Type::AtomicCounter
        | Type::Subroutine(_) => true,
    }
}
