//! The builtin inputs of subgroups.

use super::code::LaneRange;
use super::subgroup::below;
use crate::{BuiltinVariable, Lane};

/// Where an invocation lies among the subgroups of its work group.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub(super) index: u32,
    pub(super) group_size: u32,
    pub(super) subgroup_size: u32,
}

impl Seat {
    /// Any seat has the same builtins.
    pub(super) const ANY: Self = Self { index: 0, group_size: 1, subgroup_size: 1 };

    /// The value of a builtin of subgroups, with its first word lowest.
    pub(super) fn builtin(self, variable: BuiltinVariable) -> Option<u128> {
        let (size, own) = (self.subgroup_size, self.index % self.subgroup_size);
        Some(match variable {
            BuiltinVariable::NumSubgroups => self.group_size.div_ceil(size).into(),
            BuiltinVariable::SubgroupId => (self.index / size).into(),
            BuiltinVariable::SubgroupSize => size.into(),
            BuiltinVariable::SubgroupInvocationId => own.into(),
            BuiltinVariable::SubgroupEqMask => 1 << own,
            BuiltinVariable::SubgroupGeMask => below(size) & !below(own),
            BuiltinVariable::SubgroupGtMask => below(size) & !below(own + 1),
            BuiltinVariable::SubgroupLeMask => below(own + 1),
            BuiltinVariable::SubgroupLtMask => below(own),
            _ => return None,
        })
    }

    pub(super) fn fill(self, inputs: &[(BuiltinVariable, LaneRange)], frame: &mut [Lane]) {
        for &(variable, span) in inputs {
            let value = self.builtin(variable);
            for (lane, at) in frame[span.range()].iter_mut().zip(0..4) {
                *lane = value.map(|it| (it >> (32 * at)) as u32).into();
            }
        }
    }
}
