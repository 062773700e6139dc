//! Atomic counters, which are `uint`s in buffers of their own.

use shakedown_typed_tree::{Argument, BinaryOp, Builtin, Expr, Type, TypeId, UnaryOp};

use super::Compiler;
use crate::arithmetic::{Function, Operation};
use crate::code::{Atomic, AtomicOp, Instruction};
use crate::scalar::ScalarType;
use crate::value::Value;

/// Each function: its operation, and the operand that it implies.
const FUNCTIONS: [(Builtin, AtomicOp, Option<i32>); 12] = [
    (Builtin::AtomicCounter, AtomicOp::Add, Some(0)),
    (Builtin::AtomicCounterIncrement, AtomicOp::Add, Some(1)),
    (Builtin::AtomicCounterDecrement, AtomicOp::Add, Some(-1)),
    (Builtin::AtomicCounterAdd, AtomicOp::Add, None),
    (Builtin::AtomicCounterSubtract, AtomicOp::Add, None),
    (Builtin::AtomicCounterMin, AtomicOp::Min, None),
    (Builtin::AtomicCounterMax, AtomicOp::Max, None),
    (Builtin::AtomicCounterAnd, AtomicOp::And, None),
    (Builtin::AtomicCounterOr, AtomicOp::Or, None),
    (Builtin::AtomicCounterXor, AtomicOp::Xor, None),
    (Builtin::AtomicCounterExchange, AtomicOp::Exchange, None),
    (Builtin::AtomicCounterCompSwap, AtomicOp::CompareSwap, None),
];

/// The operation of a function on a counter, and the operand that it implies.
pub(super) fn function(builtin: Builtin) -> Option<(AtomicOp, Option<i32>)> {
    FUNCTIONS.iter().find(|entry| entry.0 == builtin).map(|&(_, op, implied)| (op, implied))
}

impl Compiler<'_> {
    /// Whether `ty` is a counter or an array of them.
    pub(super) fn is_counter(&self, ty: TypeId) -> bool {
        self.unit[self.unit.types.innermost(ty)] == Type::AtomicCounter
    }

    pub(super) fn counter_call(
        &mut self,
        call: &Expr,
        builtin: Builtin,
        (op, implied): (AtomicOp, Option<i32>),
        arguments: &[Argument],
        used: bool,
    ) {
        let (span, uint) = (call.span, super::expr::basic(call.ty));
        let place = self.place(arguments[0].expr);
        arguments[1..].iter().for_each(|argument| self.value(argument.expr));
        if let Some(operand) = implied {
            self.emit(Instruction::Push(Value::from_int(operand)), span);
        } else if builtin == Builtin::AtomicCounterSubtract {
            let negate = Operation::new(Function::Unary(UnaryOp::Negate), &[uint], uint);
            self.emit(Instruction::Compute(negate), span);
        }
        self.code.uses_atomic_results |= used;
        let (address, atomic) =
            (self.scalar_address(place), Atomic { op, kind: ScalarType::UINT, has_scope: false });
        self.emit(Instruction::Atomic { address, atomic, used }, span);
        // Only this function gives the new value.
        if builtin == Builtin::AtomicCounterDecrement {
            let subtract = Operation::new(Function::Binary(BinaryOp::Subtract), &[uint; 2], uint);
            self.emit(Instruction::Push(Value::from_int(1)), span);
            self.emit(Instruction::Compute(subtract), span);
        }
    }
}
