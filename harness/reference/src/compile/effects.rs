//! Finds which expressions write to something.

use shakedown_typed_tree::{Builtin, Callee, ExprId, ExprKind, Passing, Storage, Unit};

use super::place::root;
use super::{call, counter, device};

/// Whether evaluating an expression writes to anything.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effects {
    None,
    /// It calls a function of the shader that writes on some path.
    Possible,
    Certain,
}

/// The effects of every expression.
pub(super) fn survey(unit: &Unit) -> Vec<Effects> {
    let impure = impure_functions(unit);
    let mut all: Vec<Effects> = Vec::with_capacity(unit.exprs.len());
    for (_, expr) in unit.exprs.iter() {
        let of = |id: ExprId| all[id.index()];
        let most = |ids: &[ExprId]| ids.iter().copied().map(of).fold(Effects::None, Ord::max);
        all.push(match expr.kind {
            ExprKind::Literal(_) | ExprKind::String(_) | ExprKind::Null | ExprKind::Variable(_) => {
                Effects::None
            }
            ExprKind::Assign { .. } | ExprKind::Increment { .. } => Effects::Certain,
            ExprKind::Field { base: operand, .. }
            | ExprKind::Swizzle { base: operand, .. }
            | ExprKind::Length(operand)
            | ExprKind::Convert(operand)
            | ExprKind::Unary { operand, .. } => of(operand),
            ExprKind::Index { base: left, index: right }
            | ExprKind::Binary { left, right, .. }
            | ExprKind::Logical { left, right, .. } => most(&[left, right]),
            ExprKind::Conditional { condition, then, otherwise } => {
                most(&[condition, then, otherwise])
            }
            ExprKind::Construct(operands) | ExprKind::Sequence(operands) => most(&unit[operands]),
            ExprKind::Call { callee, arguments } => {
                let own = match callee {
                    Callee::User(function) if impure[function.index()] => Effects::Possible,
                    Callee::Device(it) if !device::is_barrier(it) => Effects::None,
                    Callee::Subroutine(_) | Callee::Device(_) => Effects::Possible,
                    Callee::Builtin(builtin) if writes_memory(builtin) => Effects::Certain,
                    Callee::User(_) | Callee::Builtin(_) | Callee::Texture(_) => Effects::None,
                };
                let of_arguments = unit[arguments].iter().map(|argument| match argument.mode {
                    Passing::In => of(argument.expr),
                    Passing::Out | Passing::InOut => Effects::Certain,
                });
                of_arguments.fold(own, Ord::max)
            }
        });
    }
    all
}

fn writes_memory(builtin: Builtin) -> bool {
    call::writes_image(builtin)
        || builtin == Builtin::AtomicStore
        || counter::function(builtin).is_some()
}

/// By function: whether it, or one that it calls, changes more than its own variables.
fn impure_functions(unit: &Unit) -> Vec<bool> {
    let functions = unit.functions.iter();
    let mut bodies: Vec<_> =
        functions.filter_map(|(id, function)| Some((unit[function.body?].span, id))).collect();
    bodies.sort_unstable();
    let mut callers = vec![Vec::new(); unit.functions.len()];
    let undefined = unit.functions.iter().filter(|(_, function)| function.body.is_none());
    let mut pending: Vec<_> = undefined.map(|(id, _)| id).collect();
    for (_, expr) in unit.exprs.iter() {
        let callee = match expr.kind {
            ExprKind::Call { callee: Callee::User(callee), .. } => Some(callee),
            _ => None,
        };
        let is_impure = reaches_outside(unit, expr.kind);
        if callee.is_none() && !is_impure {
            continue;
        }
        // Bodies that come from one macro call have the same span, so there may be several.
        let earlier = &bodies[..bodies.partition_point(|(body, _)| body.start <= expr.span.start)];
        let around = earlier.iter().rev().take_while(|(body, _)| expr.span.end <= body.end);
        let around = around.map(|&(_, function)| function);
        if let Some(callee) = callee {
            callers[callee.index()].extend(around.clone());
        }
        if is_impure {
            pending.extend(around);
        }
    }
    let mut impure = vec![false; unit.functions.len()];
    while let Some(function) = pending.pop() {
        impure[function.index()] = true;
        pending.append(&mut callers[function.index()]);
    }
    impure
}

/// Whether this node itself changes what another function can see. A barrier lets others do so.
fn reaches_outside(unit: &Unit, kind: ExprKind) -> bool {
    match kind {
        ExprKind::Assign { target, .. } | ExprKind::Increment { target, .. } => {
            !is_local(unit, target)
        }
        ExprKind::Call {
            callee:
                Callee::Builtin(Builtin::Barrier | Builtin::EmitVertex | Builtin::EmitStreamVertex)
                | Callee::Subroutine(_),
            ..
        } => true,
        ExprKind::Call { callee: Callee::Device(it), .. } if device::is_barrier(it) => true,
        ExprKind::Call { callee: Callee::Builtin(builtin), .. } if writes_memory(builtin) => true,
        ExprKind::Call { arguments, .. } => {
            unit[arguments].iter().any(|it| it.mode != Passing::In && !is_local(unit, it.expr))
        }
        _ => false,
    }
}

fn is_local(unit: &Unit, place: ExprId) -> bool {
    let storage = root(unit, place).map(|variable| unit[variable].storage);
    matches!(storage, Some(Storage::Local | Storage::Parameter(_)))
}
