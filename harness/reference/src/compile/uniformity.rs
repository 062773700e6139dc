//! Finds the indices that have to be dynamically uniform, and are not plainly so.

use rustc_hash::FxHashSet;
use shakedown_typed_tree::{ExprId, ExprKind, Storage, Type, TypeId, Unit};

use super::place::{root, selections};

/// The `Index` expressions that choose a uniform block, a buffer block or an opaque value, with an
/// index on which invocations might disagree.
pub(super) fn checked_indices(unit: &Unit) -> FxHashSet<ExprId> {
    // GLSL 1.10 and 1.20 put no limit on the index of a sampler.
    if !unit.version.at_least(130, 100) {
        return FxHashSet::default();
    }
    let mut resources = Vec::new();
    for (id, expr) in unit.exprs.iter() {
        match expr.kind {
            ExprKind::Index { .. } if unit.types.block(expr.ty).is_some() => {
                let storage = root(unit, id).map(|variable| unit[variable].storage);
                let is_bound = matches!(storage, Some(Storage::Uniform | Storage::Buffer));
                resources.extend(is_bound.then_some(id));
            }
            // Only a call can use an opaque value. A struct's other members take any index.
            ExprKind::Call { arguments, .. } => {
                let all = unit[arguments].iter().map(|argument| argument.expr);
                resources.extend(all.filter(|&it| holds_opaque(unit, unit[it].ty)));
            }
            _ => {}
        }
    }
    if resources.is_empty() {
        return FxHashSet::default();
    }
    let is_uniform = plainly_uniform(unit);
    let may_vary = |&id: &ExprId| match unit[id].kind {
        ExprKind::Index { index, .. } => !is_uniform[index.index()],
        _ => false,
    };
    resources.into_iter().flat_map(|id| selections(unit, id)).filter(may_vary).collect()
}

fn holds_opaque(unit: &Unit, ty: TypeId) -> bool {
    if ty.basic().is_some() {
        return false;
    }
    // A struct may have many members of one type, at every depth.
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match unit[unit.types.innermost(ty)] {
            Type::Void | Type::Basic(_) => {}
            Type::Struct(body) => {
                let members = unit[body].fields.iter().map(|field| field.ty);
                pending.extend(members.filter(|&member| seen.insert(member)));
            }
            _ => return true,
        }
    }
    false
}

/// By expression: whether it is made of nothing but constants, uniforms and operators.
fn plainly_uniform(unit: &Unit) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::with_capacity(unit.exprs.len());
    for (_, expr) in unit.exprs.iter() {
        let of = |id: ExprId| all[id.index()];
        all.push(match expr.kind {
            _ if expr.is_fixed() => true,
            ExprKind::Variable(variable) => unit[variable].storage == Storage::Uniform,
            ExprKind::Field { base: operand, .. }
            | ExprKind::Swizzle { base: operand, .. }
            | ExprKind::Convert(operand)
            | ExprKind::Unary { operand, .. } => of(operand),
            ExprKind::Index { base: left, index: right } | ExprKind::Binary { left, right, .. } => {
                of(left) && of(right)
            }
            _ => false,
        });
    }
    all
}
