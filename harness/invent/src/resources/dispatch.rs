//! The size of a dispatch.

use shakedown_typed_tree::{BuiltinVariable, ExprId, ExprKind, Unit};

use super::count;
use crate::inputs::Inputs;

/// Shaders are written for any number of groups, so the first is one.
const GROUPS: [[u32; 3]; 6] = [[1, 1, 1], [2, 1, 1], [2, 2, 1], [3, 2, 2], [8, 1, 1], [4, 4, 1]];
/// Only one or two groups may have more.
const MAX_INVOCATIONS: u32 = 256;

/// The axes along which a shader tells groups apart. Along another they would all do the same, and
/// race.
fn axes(unit: &Unit) -> [bool; 3] {
    use BuiltinVariable::{GlobalInvocationId, WorkGroupId};
    let is_id = |id: ExprId| {
        matches!(unit[id].kind, ExprKind::Variable(it)
            if matches!(unit[it].builtin, Some(GlobalInvocationId | WorkGroupId)))
    };
    let (mut axes, mut whole_uses) = ([false; 3], 0_isize);
    for (id, expr) in unit.exprs.iter() {
        match expr.kind {
            ExprKind::Swizzle { base, swizzle } if is_id(base) => {
                swizzle.components().iter().for_each(|&it| axes[usize::from(it)] = true);
                whole_uses -= 1;
            }
            _ => whole_uses += isize::from(is_id(id)),
        }
    }
    axes.map(|it| it || whole_uses > 0)
}

pub(super) fn groups(units: &[Unit], local: [u32; 3], inputs: &mut Inputs) -> [u32; 3] {
    let used: Vec<_> = units.iter().map(axes).collect();
    let chosen = GROUPS[inputs.choice("gl_NumWorkGroups", GROUPS.len() as u32) as usize];
    let groups = [0, 1, 2].map(|at| if used.iter().any(|it| it[at]) { chosen[at] } else { 1 });
    let fits = count(groups).saturating_mul(count(local)) <= MAX_INVOCATIONS;
    if fits || chosen == GROUPS[1] { groups } else { GROUPS[0] }
}
