//! The `bool`s whose values follow from the ifs on the way to a point.

use shakedown_ir::{Function, Op, Opcode, Operand, Value};

/// How far a condition is taken apart. A switch makes chains of `or` as long as itself.
const MAX_DEPTH: u32 = 3;

/// A fact holds until the end of the list in which it was learnt.
#[derive(Default)]
pub(super) struct Facts {
    by_value: Vec<Option<bool>>,
    learnt: Vec<Value>,
    /// For each open list, how much was learnt outside it.
    outside: Vec<usize>,
}

impl Facts {
    pub(super) fn is_empty(&self) -> bool {
        self.learnt.is_empty()
    }

    pub(super) fn get(&self, operand: Operand) -> Option<bool> {
        *self.by_value.get(operand.value()?.index())?
    }

    pub(super) fn open_list(&mut self) {
        self.outside.push(self.learnt.len());
    }

    pub(super) fn close_list(&mut self) {
        let outside = self.outside.pop().expect("a list is opened before it is closed");
        for value in self.learnt.drain(outside..) {
            self.by_value[value.index()] = None;
        }
    }

    pub(super) fn learn(&mut self, function: &Function, condition: Operand, holds: bool) {
        self.by_value.resize(function.value_arena().slot_count(), None);
        self.learn_parts(function, condition, holds, MAX_DEPTH);
    }

    fn learn_parts(&mut self, function: &Function, condition: Operand, holds: bool, depth: u32) {
        let Some(value) = condition.value().filter(|_| self.get(condition).is_none()) else {
            return;
        };
        self.by_value[value.index()] = Some(holds);
        self.learnt.push(value);
        let parts_hold = match (function[value].opcode(), holds) {
            _ if depth == 0 => return,
            (Opcode::Op(Op::LogicalNot), _) => !holds,
            (Opcode::Op(Op::LogicalAnd), true) | (Opcode::Op(Op::LogicalOr), false) => holds,
            _ => return,
        };
        for &part in function[value].operands() {
            self.learn_parts(function, part, parts_hold, depth - 1);
        }
    }
}
