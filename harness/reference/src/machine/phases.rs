//! Which accesses of different invocations barriers put in order.
//!
//! Time is counted in phases: one starts with each workgroup and after each barrier. `barrier()`
//! orders shared variables. A write to a buffer or image also has to be coherent and to be
//! followed by a memory barrier. A subgroup's barrier orders only those that reach it together.
//! Nothing orders two workgroups.

use super::cell::Cell;
use crate::scope::{Scope, Writes};

/// The invocation of accesses that several have made.
pub(super) const SEVERAL: u32 = u32::MAX;
/// With the number of a subgroup, the same for several of that subgroup.
const OF_SUBGROUP: u32 = 1 << 31;

/// Who accessed a cell, and when. Phase 0 is never.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stamp {
    pub(super) invocation: u32,
    pub(super) phase: u32,
}

/// The phases from before which some invocations see each other's accesses.
#[derive(Clone, Copy, Debug, Default)]
struct Horizons([u32; 4]);

/// What each of the [`Horizons`] is for: reads, and the coherent writes to each kind of memory.
const KINDS: [Writes; 4] = [Writes::NONE, Writes::SHARED, Writes::BUFFERS, Writes::IMAGES];
pub(super) const READS: Option<usize> = Some(0);

impl Horizons {
    fn advanced(mut self, phase: u32, pending: Writes) -> Self {
        for (horizon, _) in self.0.iter_mut().zip(KINDS).filter(|it| !pending.has(it.1)) {
            *horizon = phase;
        }
        self
    }
}

/// The position among the [`Horizons`] of the writes to a cell.
pub(super) fn writes_to(cell: Cell) -> usize {
    KINDS.iter().position(|&kind| kind == cell.kind()).unwrap_or(0)
}

/// What barriers have put in order in the current workgroup.
#[derive(Debug, Default)]
pub(super) struct Order {
    pub(super) phase: u32,
    pub(super) group_start: u32,
    of_group: Horizons,
    /// An invocation's subgroup is its index without this many bits.
    lane_bits: u32,
    /// By subgroup: from the barriers that all of it has reached together.
    of_subgroups: Vec<Horizons>,
    /// By invocation: from its last barrier with only some lanes, and those lanes.
    of_tangles: Vec<(Horizons, u128)>,
}

impl Order {
    /// Says that subgroups are runs of this many invocations, which is a power of two.
    pub(super) fn set_subgroup_width(&mut self, width: u32) {
        self.lane_bits = width.ilog2();
    }

    pub(super) fn start_group(&mut self) {
        self.phase += 1;
        self.group_start = self.phase;
        self.of_group = Horizons([self.phase; 4]);
    }

    /// `pending` has the writes of any invocation that no memory barrier has followed.
    pub(super) fn pass_barrier(&mut self, pending: Writes) {
        self.phase += 1;
        self.of_group = self.of_group.advanced(self.phase, pending);
    }

    /// Likewise for some `invocations` of one subgroup, in rising order, which may be all of it.
    pub(super) fn pass_subgroup_barrier(
        &mut self,
        invocations: &[u32],
        is_whole: bool,
        pending: Writes,
    ) {
        let Some(&last) = invocations.last() else { return };
        self.phase += 1;
        if is_whole {
            let subgroup = (last >> self.lane_bits) as usize;
            self.of_subgroups
                .resize(self.of_subgroups.len().max(subgroup + 1), Horizons::default());
            self.of_subgroups[subgroup] = self.of_subgroups[subgroup].advanced(self.phase, pending);
            return;
        }
        let lane_mask = (1 << self.lane_bits) - 1;
        let lanes = invocations.iter().fold(0, |lanes, index| lanes | 1 << (index & lane_mask));
        let met = (Horizons::default().advanced(self.phase, pending), lanes);
        self.of_tangles.resize(self.of_tangles.len().max(last as usize + 1), Default::default());
        invocations.iter().for_each(|&index| self.of_tangles[index as usize] = met);
    }

    /// The phase from before which the whole workgroup sees its coherent writes to `cell`.
    pub(super) fn visible(&self, cell: Cell) -> u32 {
        self.of_group.0[writes_to(cell)]
    }

    /// The subgroup of all who made an access, if that is one.
    fn subgroup(&self, invocation: u32) -> Option<u32> {
        match invocation {
            SEVERAL => None,
            OF_SUBGROUP.. => Some(invocation - OF_SUBGROUP),
            _ => Some(invocation >> self.lane_bits),
        }
    }

    /// Whether an access to memory that may be `shared` comes before one `by` an invocation now.
    /// `kind` is the position of its horizon, if barriers help at all.
    #[inline]
    pub(super) fn precedes(
        &self,
        earlier: Stamp,
        by: u32,
        kind: Option<usize>,
        is_shared: bool,
    ) -> bool {
        if earlier.phase < self.group_start {
            // Each workgroup has shared variables of its own.
            return is_shared || earlier.phase == 0;
        }
        earlier.invocation == by
            || kind.is_some_and(|kind| {
                earlier.phase < self.of_group.0[kind] || self.has_met(earlier, by, kind)
            })
    }

    fn has_met(&self, Stamp { invocation, phase }: Stamp, by: u32, kind: usize) -> bool {
        let subgroup = by >> self.lane_bits;
        let with_some = |&(horizons, lanes): &(Horizons, u128)| {
            let lane = invocation & ((1 << self.lane_bits) - 1);
            invocation < OF_SUBGROUP && phase < horizons.0[kind] && lanes >> lane & 1 == 1
        };
        self.subgroup(invocation) == Some(subgroup)
            && (self.of_subgroups.get(subgroup as usize).is_some_and(|it| phase < it.0[kind])
                || self.of_tangles.get(by as usize).is_some_and(with_some))
    }

    /// Whether two atomics of this scope are atomic to each other.
    pub(super) fn is_within(&self, earlier: Stamp, by: u32, scope: Scope) -> bool {
        match scope {
            Scope::Device => true,
            _ if earlier.phase < self.group_start => false,
            Scope::Workgroup => true,
            Scope::Subgroup => self.subgroup(earlier.invocation) == self.subgroup(by),
            Scope::Invocation => false,
        }
    }

    /// One stamp for an `earlier` access and one `by` an invocation now.
    #[inline]
    pub(super) fn joined(
        &self,
        earlier: Stamp,
        by: u32,
        kind: Option<usize>,
        is_shared: bool,
    ) -> Stamp {
        let invocation = match self.subgroup(earlier.invocation) {
            _ if self.precedes(earlier, by, kind, is_shared) => by,
            _ if earlier.phase < self.group_start => return earlier,
            Some(subgroup) if subgroup == by >> self.lane_bits => OF_SUBGROUP + subgroup,
            _ => SEVERAL,
        };
        Stamp { invocation, phase: self.phase }
    }
}
