//! Finds accesses of different invocations that nothing puts in order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::phases::{Order, READS, SEVERAL, Stamp, writes_to};
use crate::code::{Atomic, AtomicOp};
use crate::scope::{Scope, Writes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
    Atomic(Scope),
    AtomicRead(Scope),
}

impl Touch {
    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic(_))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct History {
    read: Stamp,
    write: Stamp,
    atomic: Stamp,
    atomic_read: Stamp,
    write_was_coherent: bool,
    /// The narrowest scope of the atomics.
    scope: Scope,
}

/// The atomic updates of a cell that could happen in any order.
#[derive(Clone, Copy, Debug)]
struct Updates {
    group_start: u32,
    invocation: u32,
    /// The first that was no load.
    first_write: Option<Atomic>,
    has_other_writes: bool,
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
    /// Whether a barrier has only acquired or only released, which this check does not follow.
    pub(super) may_miss_order: bool,
    is_one_group: bool,
    pub(super) order: Order,
    histories: FxHashMap<Cell, History>,
    updates: FxHashMap<Contest, Updates>,
    pub(super) contended: Contended,
}

impl Races {
    pub(super) fn new(is_parallel: bool, is_one_group: bool, contended: Contended) -> Self {
        let (histories, updates) = (FxHashMap::default(), FxHashMap::default());
        Self {
            is_parallel,
            may_miss_order: false,
            is_one_group,
            order: Order::default(),
            histories,
            updates,
            contended,
        }
    }

    /// The number of records, for the memory cap.
    pub(super) fn len(&self) -> usize {
        self.histories.len() + self.updates.len()
    }

    /// Records an access, and says whether it races with an earlier one.
    pub(super) fn is_race(&mut self, cell: Cell, touch: Touch, by: u32, coherent: bool) -> bool {
        if !self.is_parallel {
            return false;
        }
        let (order, history) = (&self.order, self.histories.entry(cell).or_default());
        let (is_shared, writes) = (cell.kind() == Writes::SHARED, Some(writes_to(cell)));
        let scope = match touch {
            Touch::Atomic(scope) | Touch::AtomicRead(scope) => Some(scope),
            Touch::Read | Touch::Write => None,
        };
        let coherent = coherent || is_shared || scope.is_some();
        let precedes = |earlier, kind| order.precedes(earlier, by, kind, is_shared);
        let follows_atomic = |earlier, kind| {
            precedes(earlier, kind)
                || scope.is_some_and(|it| order.is_within(earlier, by, it.min(history.scope)))
        };
        let is_ordered =
            precedes(history.write, writes.filter(|_| coherent && history.write_was_coherent))
                && follows_atomic(history.atomic, writes.filter(|_| coherent))
                && (!touch.writes()
                    || precedes(history.read, READS) && follows_atomic(history.atomic_read, READS));
        if let Some(scope) = scope {
            let is_first = precedes(history.atomic, writes) && precedes(history.atomic_read, READS);
            history.scope = if is_first { scope } else { scope.min(history.scope) };
        }
        let joined = |earlier, kind| order.joined(earlier, by, kind, is_shared);
        match touch {
            Touch::Read => history.read = joined(history.read, READS),
            Touch::AtomicRead(_) => history.atomic_read = joined(history.atomic_read, READS),
            Touch::Atomic(_) => history.atomic = joined(history.atomic, writes),
            Touch::Write => {
                history.write = Stamp { invocation: by, phase: order.phase };
                history.write_was_coherent = coherent;
            }
        }
        !is_ordered
    }

    /// Records an atomic operation by an invocation, which `may_repeat` all that it does.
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
        let barriers_order_it = self.is_one_group || cell.kind() == Writes::SHARED;
        let group_start = self.order.group_start;
        let contest = (cell, barriers_order_it.then(|| self.order.visible(cell)));
        let updates = self.updates.entry(contest).or_insert(Updates {
            group_start,
            invocation: by,
            first_write: None,
            has_other_writes: false,
            result_was_used: false,
        });
        if atomic.op != AtomicOp::Load {
            let first = updates.first_write.get_or_insert(atomic);
            updates.has_other_writes |= (first.op, first.kind) != (atomic.op, atomic.kind);
        }
        if (updates.group_start, updates.invocation) != (group_start, by) {
            updates.invocation = SEVERAL;
        }
        if updates.invocation == SEVERAL && updates.first_write.is_some() {
            let is_news = self.contended.contests.insert(contest);
            self.contended.gave_wrong_result |= is_news && updates.result_was_used;
        }
        updates.result_was_used |= used;
        let commutes = !updates.has_other_writes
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
