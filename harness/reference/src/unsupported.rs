//! Finds those parts of Vulkan's extensions that the reference does not run.

use rustc_hash::FxHashSet;
use shakedown_syntax::{Environment, Span, Stage};
use shakedown_typed_tree::{
    Argument, Builtin, Callee, ExprKind, Storage, StructId, Type, TypeId, Unit, Variable, scalars,
};

use crate::code::AtomicOp;
use crate::compile::{atomic_op, derivative, integer_dot};

/// The structs that have been asked about, since the members of one may be structs that repeat.
type Seen = FxHashSet<(StructId, Use)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    /// An input, an output or a derivative. The pipeline carries none of the types that name their width.
    Port,
    Other,
}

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
        ExprKind::Call { callee: Callee::Device(it), .. } => integer_dot(it).is_none(),
        ExprKind::Call { callee: Callee::Builtin(it), .. } if derivative(it).is_some() => {
            unit.stage == Stage::Compute || !is_known_type(unit, expr.ty, Use::Port, seen)
        }
        ExprKind::Call { callee: Callee::Builtin(it), arguments } => {
            is_unknown_atomic(unit, it, &unit[arguments])
        }
        ExprKind::Call { callee: Callee::Texture(it), .. } if it.is_sparse || it.is_clamped => true,
        _ => !is_known_type(unit, expr.ty, Use::Other, seen),
    });
    unknown.map(|(_, expr)| expr.span)
}

fn is_known_variable(unit: &Unit, variable: &Variable, seen: &mut Seen) -> bool {
    let is_resource = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
    let is_unsized = matches!(unit[variable.ty], Type::Array { length: None, .. });
    let is_shared_block =
        variable.storage == Storage::Shared && unit.types.block(variable.ty).is_some();
    let is_port = matches!(variable.storage, Storage::In | Storage::Out);
    !(variable.qualifiers.layout.input_attachment_index.is_some()
        || is_resource && is_unsized
        || is_shared_block)
        && is_known_type(unit, variable.ty, if is_port { Use::Port } else { Use::Other }, seen)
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

fn is_known_type(unit: &Unit, ty: TypeId, usage: Use, seen: &mut Seen) -> bool {
    use scalars::{BOOL, DOUBLE, FLOAT, INT, UINT};
    match unit[unit.types.innermost(ty)] {
        Type::Basic(basic) => {
            usage == Use::Other || matches!(basic.scalar, BOOL | INT | UINT | FLOAT | DOUBLE)
        }
        Type::Image(it) | Type::Sampler(it) | Type::Texture(it) => {
            matches!(it.scalar, INT | UINT | FLOAT)
        }
        Type::Struct(id) => {
            !seen.insert((id, usage))
                || unit[id].fields.iter().all(|field| is_known_type(unit, field.ty, usage, seen))
        }
        Type::Reference(_)
        | Type::CooperativeMatrix(_)
        | Type::AccelerationStructure
        | Type::RayQuery => false,
        Type::Void
        | Type::Array { .. }
        | Type::SamplerState { .. }
        | Type::AtomicCounter
        | Type::Subroutine(_) => true,
    }
}
