//! Atomic operations on shared variables, buffers and texels.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{Basic, BinaryOp, Builtin};

use super::cell::Cell;
use super::races::{Fixed, Touch};
use super::{Flow, Machine};
use crate::arithmetic::{Function, Operation};
use crate::code::{Address, Atomic, AtomicOp};
use crate::hazard::{Fault, Reason};
use crate::scope::Scope;
use crate::value::Value;

/// The operands of an atomic builtin after its memory. Those that it lacks are zero.
#[derive(Clone, Copy)]
pub(super) struct AtomicOperands {
    compare: Value,
    data: Value,
    pub(super) touch: Touch,
}

impl Machine<'_> {
    /// What an atomic leaves in place of `old`.
    fn apply(&mut self, atomic: Atomic, old: Value, operands: AtomicOperands, span: Span) -> Value {
        let (scalar, AtomicOperands { compare, data, .. }) = (Basic::scalar(atomic.kind), operands);
        let operation = |function| Operation::new(function, &[scalar; 2], scalar);
        let function = match atomic.op {
            AtomicOp::Add => Function::Binary(BinaryOp::Add),
            AtomicOp::Min => Function::Builtin(Builtin::Min),
            AtomicOp::Max => Function::Builtin(Builtin::Max),
            AtomicOp::And => Function::Binary(BinaryOp::BitAnd),
            AtomicOp::Or => Function::Binary(BinaryOp::BitOr),
            AtomicOp::Xor => Function::Binary(BinaryOp::BitXor),
            AtomicOp::Load => return old,
            AtomicOp::Exchange => return data,
            AtomicOp::CompareSwap => {
                let equal = operation(Function::Binary(BinaryOp::Equal));
                return match self.combine(&equal, old, compare, span) {
                    Value::Bits(0) => old,
                    Value::Bits(_) => data,
                    open => open,
                };
            }
        };
        self.combine(&operation(function), old, data, span)
    }

    pub(super) fn pop_atomic_operands(
        &mut self,
        atomic: Atomic,
        span: Span,
    ) -> Flow<AtomicOperands> {
        let scope =
            if atomic.has_scope { Scope::numbered(self.pop_word()?) } else { Scope::Device };
        if scope == Scope::Subgroup && self.stage == Stage::Compute {
            self.lanes(span)?;
        }
        let [data, compare] =
            [0, 1].map(|depth| if depth < atomic.op.operands() { self.pop() } else { Value::ZERO });
        let touch = if atomic.op == AtomicOp::Load { Touch::AtomicRead } else { Touch::Atomic };
        Ok(AtomicOperands { compare, data, touch: touch(scope) })
    }

    pub(super) fn memory_atomic(
        &mut self,
        address: &Address,
        atomic: Atomic,
        used: bool,
        span: Span,
    ) -> Flow {
        let operands = self.pop_atomic_operands(atomic, span)?;
        if let Some(cell) = self.cell(address.space, self.resolve(address)) {
            self.touch_scalar(cell, atomic.kind, operands.touch, address, span)?;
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
        let new = self.apply(atomic, old, operands, span);
        // Undefined is worse than unknown, so it stays.
        let mut unless_fixed = |is_fixed: bool, value: Value| match value {
            Value::Undefined(_) => value,
            _ if is_fixed => value,
            _ => self.journal.settle(Err(Fault::Open(Reason::InvocationOrder)), span),
        };
        let result = unless_fixed(fixed.result || !used, old);
        let stored = (atomic.op != AtomicOp::Load).then(|| unless_fixed(fixed.stored, new));
        self.current.stack.push(result);
        stored.map_or(Ok(()), |stored| self.write(cell, atomic.kind, stored, span))
    }
}
