//! Finds accesses of different invocations that nothing puts in order.
//!
//! Time is counted in phases: one starts with each workgroup and after each barrier. `barrier()`
//! orders shared variables. A write to a buffer or image also has to be coherent and to be
//! followed by a memory barrier. Nothing orders two workgroups.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use crate::code::{Atomic, AtomicOp, Writes};

/// The invocation of accesses that several have made.
const SEVERAL: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
    Atomic,
}

impl Touch {
    pub(super) fn writes(self) -> bool {
        self != Self::Read
    }
}

/// Who accessed a cell, and when.
#[derive(Clone, Copy, Debug)]
struct Stamp {
    invocation: u32,
    phase: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct History {
    read: Option<Stamp>,
    write: Option<Stamp>,
    atomic: Option<Stamp>,
    write_was_coherent: bool,
}

/// The atomic updates of a cell that could happen in any order.
#[derive(Clone, Copy, Debug)]
struct Updates {
    group_start: u32,
    invocation: u32,
    /// `None` once there have been two kinds.
    kind: Option<Atomic>,
    result_was_used: bool,
}

/// A cell, with the phase if a barrier separates its updates from all others.
type Contest = (Cell, Option<u32>);

/// What earlier attempts at a dispatch have learnt about atomics.
#[derive(Debug, Default)]
pub(super) struct Contended {
    contests: FxHashSet<Contest>,
    /// Whether this attempt treated a result as known that turned out to depend on the order.
    pub(super) gave_wrong_result: bool,
}

/// What does not depend on the order of invocations after an atomic update.
pub(super) struct Fixed {
    pub(super) result: bool,
    pub(super) stored: bool,
}

#[derive(Debug)]
pub(super) struct Races {
    pub(super) is_parallel: bool,
    is_one_group: bool,
    phase: u32,
    group_start: u32,
    /// Coherent writes of this group from before these phases are visible to all of it.
    buffers_visible: u32,
    images_visible: u32,
    histories: FxHashMap<Cell, History>,
    updates: FxHashMap<Contest, Updates>,
    pub(super) contended: Contended,
}

impl Races {
    pub(super) fn new(is_parallel: bool, is_one_group: bool, contended: Contended) -> Self {
        Self {
            is_parallel,
            is_one_group,
            phase: 0,
            group_start: 0,
            buffers_visible: 0,
            images_visible: 0,
            histories: FxHashMap::default(),
            updates: FxHashMap::default(),
            contended,
        }
    }

    /// The number of records, for the memory cap.
    pub(super) fn len(&self) -> usize {
        self.histories.len() + self.updates.len()
    }

    pub(super) fn start_group(&mut self) {
        self.phase += 1;
        self.group_start = self.phase;
    }

    /// `pending` has, for each invocation, the writes that no memory barrier has followed.
    pub(super) fn pass_barrier(&mut self, mut pending: impl Iterator<Item = Writes> + Clone) {
        self.phase += 1;
        if !pending.clone().any(|writes| writes.buffers) {
            self.buffers_visible = self.phase;
        }
        if !pending.any(|writes| writes.images) {
            self.images_visible = self.phase;
        }
    }

    /// The phase from before which this group's coherent writes to `cell` are visible.
    fn visible(&self, cell: Cell) -> u32 {
        match cell {
            Cell::Variable(..) => self.phase,
            Cell::Bytes { .. } => self.buffers_visible,
            Cell::Texel { .. } => self.images_visible,
        }
    }

    /// Records an access, and says whether it races with an earlier one.
    pub(super) fn is_race(&mut self, cell: Cell, touch: Touch, by: u32, coherent: bool) -> bool {
        if !self.is_parallel {
            return false;
        }
        let (phase, group_start) = (self.phase, self.group_start);
        let (is_shared, visible) = (matches!(cell, Cell::Variable(..)), self.visible(cell));
        let coherent = coherent || is_shared || touch == Touch::Atomic;
        // Each workgroup has shared variables of its own.
        let precedes = |earlier: Option<Stamp>, horizon: u32| match earlier {
            None => true,
            Some(earlier) if earlier.phase < group_start => is_shared,
            Some(earlier) => earlier.invocation == by || earlier.phase < horizon,
        };
        let joined = |earlier: Option<Stamp>, horizon: u32| match earlier {
            _ if precedes(earlier, horizon) => Stamp { invocation: by, phase },
            Some(other_group) if other_group.phase < group_start => other_group,
            _ => Stamp { invocation: SEVERAL, phase },
        };
        let history = self.histories.entry(cell).or_default();
        let horizon = |write_was_coherent| if coherent && write_was_coherent { visible } else { 0 };
        let is_ordered = precedes(history.write, horizon(history.write_was_coherent))
            && (touch == Touch::Read || precedes(history.read, phase))
            && (touch == Touch::Atomic || precedes(history.atomic, horizon(true)));
        match touch {
            Touch::Read => history.read = Some(joined(history.read, phase)),
            Touch::Atomic => history.atomic = Some(joined(history.atomic, visible)),
            Touch::Write => {
                history.write = Some(Stamp { invocation: by, phase });
                history.write_was_coherent = coherent;
            }
        }
        !is_ordered
    }

    /// Records an atomic update by an invocation, which `may_repeat` all that it does.
    pub(super) fn update(
        &mut self,
        cell: Cell,
        atomic: Atomic,
        by: u32,
        used: bool,
        may_repeat: bool,
    ) -> Fixed {
        if !self.is_parallel {
            return Fixed { result: true, stored: true };
        }
        let barriers_order_it = self.is_one_group || matches!(cell, Cell::Variable(..));
        let contest = (cell, barriers_order_it.then(|| self.visible(cell)));
        let group_start = self.group_start;
        let first =
            Updates { group_start, invocation: by, kind: Some(atomic), result_was_used: false };
        let updates = self.updates.entry(contest).or_insert(first);
        updates.kind = updates.kind.filter(|&kind| kind == atomic);
        if (updates.group_start, updates.invocation) != (group_start, by) {
            updates.invocation = SEVERAL;
            let is_news = self.contended.contests.insert(contest);
            self.contended.gave_wrong_result |= is_news && updates.result_was_used;
        }
        updates.result_was_used |= used;
        let commutes = updates.kind.is_some()
            && !matches!(atomic.op, AtomicOp::Exchange | AtomicOp::CompareSwap);
        Fixed {
            result: !self.contended.contests.contains(&contest),
            stored: match atomic.op {
                _ if !may_repeat => commutes || updates.invocation != SEVERAL,
                AtomicOp::Min | AtomicOp::Max | AtomicOp::And | AtomicOp::Or => commutes,
                _ => false,
            },
        }
    }
}
