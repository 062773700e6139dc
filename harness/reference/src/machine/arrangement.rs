//! Which invocation of a workgroup is in which subgroup and lane, and the builtins that say so.
//!
//! Vulkan leaves that open. A dispatch fills subgroups in the order of local indices. If it could
//! tell, it runs again in another arrangement, and only what both runs agree on is known.

use shakedown_syntax::Span;
use shakedown_typed_tree::BuiltinVariable;

use super::ballots::{below, words};
use super::journal::Journal;
use super::{Flow, Machine};
use crate::code::MAX_CELLS;
use crate::descriptors::Subgroups;
use crate::hazard::{Doubt, Fault, Reason};
use crate::program::Program;
use crate::resources::Resources;
use crate::run::Ending;
use crate::value::Value;

/// How the indices of invocations are cut into subgroups.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes {
    /// `gl_SubgroupSize`
    pub(super) size: u32,
    /// How many of those lanes are used. It is a power of two as well.
    pub(super) width: u32,
}

impl Lanes {
    pub(super) const QUAD: Self = Self { size: 4, width: 4 };

    pub(super) fn subgroup(self, index: u32) -> u32 {
        index >> self.width.ilog2()
    }

    pub(super) fn lane(self, index: u32) -> u32 {
        index & (self.width - 1)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Arrangement {
    /// Absent if the size is not known.
    pub(super) lanes: Option<Lanes>,
    /// By invocation: its local index. It is empty if that is the invocation's own.
    locals: Vec<u32>,
    /// The first places that have looked at subgroups, and at a local index.
    pub(super) first_use: Option<Span>,
    first_local_id: Option<Span>,
}

impl Arrangement {
    pub(super) fn in_order(program: &Program) -> Self {
        let lanes = program.subgroups.map(|Subgroups { size, .. }| Lanes { size, width: size });
        Self { lanes, ..Self::default() }
    }

    /// Another one that an implementation may choose, if the run in this one could tell them apart,
    /// and the place that is to blame for that.
    pub(super) fn alternative(&self, program: &Program) -> Option<(Self, Span)> {
        let (Subgroups { size, are_full }, first_use) = (program.subgroups?, self.first_use?);
        let span = self.first_local_id.or((!are_full).then_some(first_use))?;
        let width = if are_full { size } else { (size / 2).max(1) };
        // Sattolo's shuffle, which leaves nothing in its place.
        let (mut locals, mut random) =
            (Vec::from_iter(0..program.invocations().min(MAX_CELLS)), 1_u32);
        for end in (1..locals.len()).rev() {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            locals.swap(end, (random >> 8) as usize % end);
        }
        Some((Self { lanes: Some(Lanes { size, width }), locals, ..Self::default() }, span))
    }
}

/// Takes from `resources` what differs in `other`, which a run in another arrangement has left.
pub(super) fn keep_common(
    resources: &mut Resources,
    other: Flow<&Resources>,
    journal: &mut Journal,
    span: Span,
) -> Flow {
    let open = Value::from_fault(Fault::Open(Reason::SubgroupOrder), span);
    let other = match other {
        Ok(other) => other,
        Err(Ending::Inconclusive(Doubt {
            reason: reason @ (Reason::Fuel | Reason::Memory),
            span,
        })) => {
            return Err(journal.give_up(reason, span));
        }
        Err(_) => return journal.decide(open).map(drop),
    };
    for (own, theirs) in resources.buffers.values_mut().zip(other.buffers.values()) {
        own.keep_common(theirs, || journal.record(open));
    }
    for (own, theirs) in resources.images.values_mut().zip(other.images.values()) {
        let channels = own.texels.as_flattened_mut().iter_mut().zip(theirs.texels.as_flattened());
        channels
            .filter(|(own, theirs)| !own.covers(theirs))
            .for_each(|it| *it.0 = journal.record(open));
    }
    Ok(())
}

impl Machine<'_> {
    /// Notes that the run depends on subgroups from `span` on.
    pub(super) fn lanes(&mut self, span: Span) -> Flow<Lanes> {
        self.arrangement.first_use.get_or_insert(span);
        self.arrangement.lanes.ok_or_else(|| self.journal.give_up(Reason::SubgroupSize, span))
    }

    /// Pushes a builtin input of a compute shader.
    pub(super) fn input(&mut self, builtin: BuiltinVariable, span: Span) -> Flow {
        use BuiltinVariable::{GlobalInvocationId, LocalInvocationId, LocalInvocationIndex};
        let (own, size) = (self.current.index, self.program.local_size);
        let index = self.arrangement.locals.get(own as usize).copied().unwrap_or(own);
        let local = [index % size[0], index / size[0] % size[1], index / size[0] / size[1]];
        let global =
            |axis: usize| self.group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]);
        let components: &[u32] = match builtin {
            BuiltinVariable::NumWorkGroups => &self.groups,
            BuiltinVariable::WorkGroupId => &self.group,
            LocalInvocationId => &local,
            GlobalInvocationId => &[0, 1, 2].map(global),
            LocalInvocationIndex => &[index],
            BuiltinVariable::DeviceIndex => &[0],
            _ => return self.subgroup_input(builtin, span),
        };
        self.current.stack.extend(components.iter().copied().map(Value::from_uint));
        if matches!(builtin, LocalInvocationId | GlobalInvocationId | LocalInvocationIndex) {
            self.arrangement.first_local_id.get_or_insert(span);
        }
        Ok(())
    }

    fn subgroup_input(&mut self, builtin: BuiltinVariable, span: Span) -> Flow {
        let (lanes, index) = (self.lanes(span)?, self.current.index);
        let (lane, all) = (lanes.lane(index), below(lanes.size));
        let components: &[u32] = match builtin {
            BuiltinVariable::NumSubgroups => &[self.program.invocations().div_ceil(lanes.width)],
            BuiltinVariable::SubgroupId => &[lanes.subgroup(index)],
            BuiltinVariable::SubgroupSize => &[lanes.size],
            BuiltinVariable::SubgroupInvocationId => &[lane],
            BuiltinVariable::SubgroupEqMask => &words(1 << lane),
            BuiltinVariable::SubgroupGeMask => &words(all & !below(lane)),
            BuiltinVariable::SubgroupGtMask => &words(all & !below(lane + 1)),
            BuiltinVariable::SubgroupLeMask => &words(below(lane + 1)),
            BuiltinVariable::SubgroupLtMask => &words(below(lane)),
            _ => return Err(self.journal.give_up(Reason::Unsupported, span)),
        };
        self.current.stack.extend(components.iter().copied().map(Value::from_uint));
        Ok(())
    }
}
