//! Atomic updates of shared variables, buffers and texels.

use shakedown_syntax::{Span, Stage};

use super::cell::Cell;
use super::races::{Fixed, Touch};
use super::{Flow, Machine};
use crate::code::{Address, Atomic, AtomicOp};
use crate::hazard::{Fault, Reason};
use crate::scalar::Integer;
use crate::value::Value;

/// The operands of an atomic builtin after its memory.
#[derive(Clone, Copy)]
pub(super) struct AtomicOperands {
    /// Zero unless the operation compares.
    compare: Value,
    data: Value,
}

impl Atomic {
    fn apply(self, old: Value, AtomicOperands { compare, data }: AtomicOperands) -> Value {
        if self.op == AtomicOp::Exchange {
            return data;
        }
        let (old, compare, data) = match (old, compare, data) {
            (Value::Bits(old), Value::Bits(compare), Value::Bits(data)) => (old, compare, data),
            (Value::Bits(_), Value::Bits(_), open) | (Value::Bits(_), open, _) | (open, ..) => {
                return open;
            }
        };
        let integer = Integer::of(self.kind);
        let [old, compare, data] = [old, compare, data].map(|bits| integer.number(bits));
        Value::Bits(integer.wrap(match self.op {
            AtomicOp::Add => old + data,
            AtomicOp::Min => old.min(data),
            AtomicOp::Max => old.max(data),
            AtomicOp::And => old & data,
            AtomicOp::Or => old | data,
            AtomicOp::Xor => old ^ data,
            AtomicOp::CompareSwap if old != compare => old,
            AtomicOp::CompareSwap | AtomicOp::Exchange => data,
        }))
    }
}

impl Machine<'_> {
    pub(super) fn pop_atomic_operands(&mut self, atomic: Atomic) -> AtomicOperands {
        let data = self.pop();
        let compare = if atomic.op == AtomicOp::CompareSwap { self.pop() } else { Value::ZERO };
        AtomicOperands { compare, data }
    }

    pub(super) fn memory_atomic(
        &mut self,
        address: &Address,
        atomic: Atomic,
        used: bool,
        span: Span,
    ) -> Flow {
        let operands = self.pop_atomic_operands(atomic);
        if let Some(cell) = self.cell(address.space, self.resolve(address)) {
            self.touch_scalar(cell, atomic.kind, Touch::Atomic, address, span)?;
            return self.update(cell, atomic, operands, used, span);
        }
        self.lack_buffer(span)?;
        self.current.stack.push(Value::ZERO);
        Ok(())
    }

    /// Updates the scalar that starts with a cell, and pushes what it held.
    pub(super) fn update(
        &mut self,
        cell: Cell,
        atomic: Atomic,
        operands: AtomicOperands,
        used: bool,
        span: Span,
    ) -> Flow {
        // A draw is not repeated to learn who competes, and a vertex may be shaded more than once.
        let may_repeat = !matches!(self.stage, Stage::Compute | Stage::Fragment);
        let mut fixed = Fixed { result: self.stage == Stage::Compute, stored: true };
        // A helper changes nothing, so it competes with no one.
        for cell in self.cells(cell, atomic.kind).filter(|_| !self.current.is_helper) {
            let own = self.races.update(cell, atomic, self.current.index, used, may_repeat);
            fixed.result &= own.result;
            fixed.stored &= own.stored;
        }
        let needs_old = used || atomic.op != AtomicOp::Exchange;
        let old = if needs_old { self.read(cell, atomic.kind, span) } else { Value::ZERO };
        // Undefined is worse than unknown, so it stays.
        let mut unless_fixed = |is_fixed: bool, value: Value| match value {
            Value::Undefined(_) => value,
            _ if is_fixed => value,
            _ => self.journal.settle(Err(Fault::Open(Reason::InvocationOrder)), span),
        };
        let result = unless_fixed(fixed.result || !used, old);
        let stored = unless_fixed(fixed.stored, atomic.apply(old, operands));
        self.current.stack.push(result);
        self.write(cell, atomic.kind, stored, span)
    }
}
