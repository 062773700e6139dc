//! Negates conditions that kept much of a program from running. Code that never runs tests only
//! that it compiles.

use std::ops::Range;

use crate::ast::{Binary, Expr, ExprId, Op, Program, Unary};
use crate::print::{Branch, Listing};

/// A listing with the statements that never ran, which do not overlap and are in order.
struct Coverage<'a> {
    text: &'a str,
    idle: Vec<Range<usize>>,
}

impl Coverage<'_> {
    /// The length of the idle text from `start` up to the next statement that ran.
    fn idle_from(&self, start: usize) -> usize {
        let mut end = start;
        for statement in self.idle.iter().filter(|statement| statement.start >= start) {
            let between = self.text[end..statement.start]
                .split(|c: char| c.is_whitespace() || "{}".contains(c));
            if between.into_iter().any(|word| !matches!(word, "" | "else")) {
                break;
            }
            end = statement.end;
        }
        end - start
    }

    /// Whether more would run if the branch went the other way, given that it always went one way.
    fn favours_negating(&self, Branch { start, then, otherwise, then_jumps, .. }: &Branch) -> bool {
        if self.idle.iter().any(|statement| statement.contains(start)) {
            return false;
        }
        if self.idle_from(then.start) > 0 {
            return !then_jumps && then.len() > otherwise.len();
        }
        // This is the `else` and, if the first arm jumps, what follows it.
        self.idle_from(then.end) > then.len()
    }
}

impl Program {
    /// Given the bytes of the statements of `listing` that did not run, negates the conditions that
    /// cost most of them, each only once. Returns whether the program changed.
    pub fn revive(
        &mut self,
        listing: &Listing,
        never_ran: impl Iterator<Item = Range<usize>>,
    ) -> bool {
        let mut idle: Vec<_> = never_ran.collect();
        idle.sort_unstable_by_key(|statement| statement.start);
        idle.dedup_by(|inner, outer| inner.start < outer.end);
        let coverage = Coverage { text: &listing.text, idle };
        let free_before = self.free_conditions.len();
        for branch in listing.branches.iter().filter(|branch| coverage.favours_negating(branch)) {
            // A loop's own test may have joined the free condition.
            let parts = &self[branch.condition].operands;
            let is_free = |id: &ExprId| *id == branch.condition || parts.contains(id);
            if let Some(position) = self.free_conditions.iter().position(is_free) {
                let condition = self.free_conditions.swap_remove(position);
                self.negate(condition);
            }
        }
        self.free_conditions.len() < free_before
    }

    fn negate(&mut self, id: ExprId) {
        match self[id].op {
            Op::Binary(
                op @ (Binary::Equal
                | Binary::NotEqual
                | Binary::Less
                | Binary::Greater
                | Binary::LessOrEqual
                | Binary::GreaterOrEqual),
            ) => {
                self[id].op = Op::Binary(op.negated());
            }
            _ => {
                let Expr { op, ty, operands, .. } = self[id].clone();
                let inner = self.add(op, ty, operands);
                (self[id].op, self[id].operands) = (Op::Unary(Unary::Not), vec![inner]);
            }
        }
    }
}
