//! Finds those parts of Vulkan's extensions that the reference does not run.

use rustc_hash::FxHashSet;
use shakedown_syntax::{Environment, Span, Stage};
use shakedown_typed_tree::{
    Argument, Builtin, Callee, ExprKind, Memory, Modifiers, Qualifiers, Storage, StructId, Type,
    TypeId, Unit, Variable, scalars,
};

use crate::code::AtomicOp;
use crate::compile::{atomic_op, derivative, is_known_function};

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
        ExprKind::Call { callee: Callee::Builtin(it), arguments } => {
            is_unknown_atomic(unit, it, &unit[arguments])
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
    !(layout.input_attachment_index.is_some() || lacks_binding || is_shared_block)
        && is_known_memory(variable.qualifiers)
        && is_known_type(unit, variable.ty, seen)
}

/// The check for races knows memory that is coherent in a whole workgroup, and private memory.
fn is_known_memory(qualifiers: Qualifiers) -> bool {
    !qualifiers.memory.intersects(Memory::SUBGROUP_COHERENT | Memory::NONPRIVATE)
}

/// Whether it is an atomic with a scope, or one that computes with floats.
fn is_unknown_atomic(unit: &Unit, builtin: Builtin, arguments: &[Argument]) -> bool {
    use Builtin::{AtomicLoad, AtomicStore, ImageAtomicLoad, ImageAtomicStore};
    let Some(op) = atomic_op(builtin) else {
        return matches!(builtin, AtomicLoad | AtomicStore | ImageAtomicLoad | ImageAtomicStore);
    };
    // A scope adds three arguments or more. Without one, a compare-and-swap has the most.
    let (scalar, most_arguments) = match unit.type_of(arguments[0].expr) {
        Type::Image(image) => (image.scalar, 5),
        Type::Basic(basic) => (basic.scalar, 3),
        _ => return true,
    };
    arguments.len() > most_arguments || scalar.is_floating() && op != AtomicOp::Exchange
}

fn is_known_type(unit: &Unit, ty: TypeId, seen: &mut Seen) -> bool {
    use scalars::{FLOAT, INT, UINT};
    match unit[unit.types.innermost(ty)] {
        Type::Image(it) | Type::Sampler(it) | Type::Texture(it) => {
            matches!(it.scalar, INT | UINT | FLOAT)
        }
        Type::Struct(id) => {
            !seen.insert(id)
                || (unit[id].fields.iter())
                    .all(|it| is_known_memory(it.qualifiers) && is_known_type(unit, it.ty, seen))
        }
        Type::Reference(_)
        | Type::CooperativeMatrix(_)
        | Type::AccelerationStructure
        | Type::RayQuery => false,
        Type::Void
        | Type::Basic(_)
        | Type::Array { .. }
        | Type::SamplerState { .. }
        | Type::AtomicCounter
        | Type::Subroutine(_) => true,
    }
}
