//! Finds operators whose result depends on which operand is evaluated first.

use super::cell::Cell;
use crate::code::Space;

/// A pair of operands that is being evaluated.
#[derive(Clone, Copy, Debug)]
struct Pair {
    /// Where the accesses of each operand start in the log.
    first: usize,
    second: usize,
    /// The number of active calls, which tells whose locals the operands can name.
    depth: usize,
}

/// The cells that the open operands have used, and whether each access was a write.
#[derive(Clone, Debug, Default)]
pub(super) struct OperandLog {
    pairs: Vec<Pair>,
    accesses: Vec<(Cell, bool)>,
}

impl OperandLog {
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
        self.accesses.clear();
    }

    pub(super) fn is_open(&self) -> bool {
        !self.pairs.is_empty()
    }

    /// The number of accesses that [`Self::end`] has to look at.
    pub(super) fn open_entries(&self) -> usize {
        self.pairs.last().map_or(0, |pair| self.accesses.len() - pair.first)
    }

    pub(super) fn begin(&mut self, depth: usize) {
        self.pairs.push(Pair { first: self.accesses.len(), second: self.accesses.len(), depth });
    }

    pub(super) fn switch(&mut self) {
        if let Some(pair) = self.pairs.last_mut() {
            pair.second = self.accesses.len();
        }
    }

    pub(super) fn log(&mut self, cell: Cell, writes: bool, depth: usize) {
        let Some(pair) = self.pairs.last() else { return };
        let matters = match cell {
            Cell::Variable(Space::Temporary | Space::Constant, _) => false,
            Cell::Variable(Space::Local, _) => depth == pair.depth,
            _ => true,
        };
        if !matters {
            return;
        }
        // A loop in a called function repeats its accesses: drop those before the log grows.
        if self.accesses.len() == self.accesses.capacity() {
            let start = pair.second;
            self.compact(start, true);
            self.accesses.reserve(self.accesses.len());
        }
        self.accesses.push((cell, writes));
    }

    /// Closes the innermost pair, and says whether one operand wrote a cell that the other used.
    pub(super) fn end(&mut self) -> bool {
        let Some(pair) = self.pairs.pop() else { return false };
        let (first, second) = self.accesses[pair.first..].split_at_mut(pair.second - pair.first);
        first.sort_unstable();
        let conflicts = second.iter().any(|&(cell, writes)| {
            first.binary_search(&(cell, true)).is_ok()
                || writes && first.binary_search(&(cell, false)).is_ok()
        });
        match self.pairs.last() {
            Some(outer) => self.compact(pair.first, outer.depth == pair.depth),
            None => self.accesses.clear(),
        }
        conflicts
    }

    /// Removes repeated accesses from `start` on, and those of locals unless they are to be kept.
    fn compact(&mut self, start: usize, keep_locals: bool) {
        self.accesses[start..].sort_unstable();
        let mut end = start;
        for index in start..self.accesses.len() {
            let access = self.accesses[index];
            let is_new = end == start || self.accesses[end - 1] != access;
            if is_new && (keep_locals || !matches!(access.0, Cell::Variable(Space::Local, _))) {
                self.accesses[end] = access;
                end += 1;
            }
        }
        self.accesses.truncate(end);
    }
}
