//! Finds the indices that have to be dynamically uniform, and are not plainly so.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_typed_tree::{
    Callee, DeviceFunction, ExprId, ExprKind, Modifiers, Storage, Type, TypeId, Unit, VariableId,
};

use super::place::{root, selections};
use crate::code::Uniformity;

/// The `Index` expressions that choose a uniform block, a buffer block, an opaque value or a push
/// constant, with an index on which invocations might disagree and may not.
pub(super) fn checked_indices(unit: &Unit) -> FxHashMap<ExprId, Uniformity> {
    // GLSL 1.10 and 1.20 put no limit on the index of a sampler.
    if !unit.version.at_least(130, 100) {
        return FxHashMap::default();
    }
    // Each with whether a `nonuniformEXT` in it reaches the operation that uses it.
    let mut resources = Vec::new();
    let mut indices = Vec::new();
    for (id, expr) in unit.exprs.iter() {
        let variable = || root(unit, id).map(|variable| &unit[variable]);
        match expr.kind {
            ExprKind::Index { .. } if unit.types.block(expr.ty).is_some() => {
                let is_bound = matches!(
                    variable().map(|it| it.storage),
                    Some(Storage::Uniform | Storage::Buffer)
                );
                resources.extend(is_bound.then_some((id, true)));
            }
            ExprKind::Index { base, .. }
                if matches!(unit.type_of(base), Type::Array { .. })
                    && variable().is_some_and(|it| it.qualifiers.layout.is_push_constant) =>
            {
                indices.push((id, Uniformity::PushConstant));
            }
            ExprKind::Call { callee: Callee::Device(DeviceFunction::NonUniform), .. } => {}
            // Only a call can use an opaque value. A struct's other members take any index.
            ExprKind::Call { callee, arguments } => {
                for (position, argument) in unit[arguments].iter().enumerate() {
                    let keeps_qualifier = match callee {
                        Callee::User(it) => is_nonuniform(unit, unit[it].parameters[position]),
                        _ => true,
                    };
                    let is_opaque = holds_opaque(unit, unit[argument.expr].ty);
                    resources.extend(is_opaque.then_some((argument.expr, keeps_qualifier)));
                }
            }
            _ => {}
        }
    }
    if resources.is_empty() && indices.is_empty() {
        return FxHashMap::default();
    }
    let is_qualified = qualified_nonuniform(unit);
    while let Some((id, keeps_qualifier)) = resources.pop() {
        if keeps_qualifier && is_qualified[id.index()] {
            continue;
        }
        for id in selections(unit, id) {
            match unit[id].kind {
                ExprKind::Construct(parts) => {
                    resources.extend(unit[parts].iter().map(|&it| (it, false)))
                }
                _ => indices.push((id, Uniformity::Resource)),
            }
        }
    }
    let is_uniform = plainly_uniform(unit);
    let may_vary = |&(id, _): &(ExprId, _)| match unit[id].kind {
        ExprKind::Index { index, .. } => !is_uniform[index.index()],
        _ => false,
    };
    indices.into_iter().filter(may_vary).collect()
}

fn is_nonuniform(unit: &Unit, variable: VariableId) -> bool {
    unit[variable].qualifiers.modifiers.contains(Modifiers::NONUNIFORM)
}

/// By expression: whether it has the qualifier `nonuniformEXT`, which operators and selections
/// hand on, and constructors and builtins do not.
fn qualified_nonuniform(unit: &Unit) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::with_capacity(unit.exprs.len());
    for (id, expr) in unit.exprs.iter() {
        all.push(match expr.kind {
            ExprKind::Variable(variable) => is_nonuniform(unit, variable),
            ExprKind::Call { callee: Callee::User(it), .. } => unit[it].returns_nonuniform,
            ExprKind::Call { callee, .. } => {
                matches!(callee, Callee::Device(DeviceFunction::NonUniform))
            }
            ExprKind::Construct(_) | ExprKind::Sequence(_) => false,
            ExprKind::Increment { target, .. } => all[target.index()],
            _ => unit.value_operands(id).iter().any(|operand| all[operand.index()]),
        });
    }
    all
}

fn holds_opaque(unit: &Unit, ty: TypeId) -> bool {
    if ty.basic().is_some() {
        return false;
    }
    // A struct may have many members of one type, at every depth.
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match unit[unit.types.innermost(ty)] {
            Type::Void | Type::Basic(_) | Type::Reference(_) => {}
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
            ExprKind::Field { base, .. } if matches!(unit.type_of(base), Type::Reference(_)) => {
                false
            }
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
