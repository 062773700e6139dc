//! What can be computed from the address of a buffer without knowing it.

use shakedown_typed_tree::{BinaryOp, Builtin};

use super::{Function, Operands};
use crate::pointer::{BUFFER_ALIGNMENT, Piece, Pointer, equal, join};
use crate::scalar::{Integer, ScalarType, size_of_scalar};
use crate::value::Value;

/// The bits of an address that are known.
const KNOWN: u64 = BUFFER_ALIGNMENT as u64 - 1;

impl Operands<'_> {
    /// A component of the result of an operation on an address, unless it depends on its number.
    pub(super) fn on_address(self, result: usize, index: usize) -> Option<Value> {
        let (from, to) = (self.operation.kind, self.operation.result_kind);
        match (self.operation.function, self.value(0, index)) {
            (Function::Binary(op), left) => self.address_binary(op, left, self.value(1, index)),
            (Function::Convert(ScalarType::Bool), value) => {
                equal(value, Value::ZERO).map(|is_null| Value::from_bool(!is_null))
            }
            _ if to.is_floating() => None,
            (Function::Convert(_), Value::Pointer(pointer)) => {
                match (size_of_scalar(from), size_of_scalar(to)) {
                    (8, 4) => Some(pointer.half(false)),
                    (from, to) => (from == to).then_some(Value::Pointer(pointer)),
                }
            }
            (Function::Builtin(Builtin::UaddCarry), first) => match (first, self.value(1, index)) {
                (Value::Pointer(low), Value::Bits(bytes))
                | (Value::Bits(bytes), Value::Pointer(low))
                    if low.piece == Piece::Low =>
                {
                    Some(match result {
                        0 => Value::Pointer(low.moved(bytes.cast_signed())),
                        _ => low.with(Piece::Carry(bytes as u32)),
                    })
                }
                _ => None,
            },
            (Function::Builtin(builtin), _) if builtin.is_reinterpretation() => {
                match (size_of_scalar(from), size_of_scalar(to), self.value(0, index / 2)) {
                    (8, 4, Value::Pointer(pointer)) => Some(pointer.half(index % 2 == 1)),
                    (4, 8, _) => join(self.value(0, 2 * index), self.value(0, 2 * index + 1)).ok(),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn address_binary(self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::{Add, BitAnd, Equal, NotEqual};
        match (op, left, right) {
            (Equal | NotEqual, ..) => {
                equal(left, right).map(|it| Value::from_bool(it == (op == Equal)))
            }
            (_, Value::Pointer(left), Value::Pointer(right)) => self.on_two(op, left, right),
            (_, Value::Pointer(pointer), Value::Bits(bits))
            | (Add | BitAnd, Value::Bits(bits), Value::Pointer(pointer)) => {
                self.on_one(op, pointer, bits)
            }
            _ => None,
        }
    }

    fn on_one(self, op: BinaryOp, pointer: Pointer, bits: u64) -> Option<Value> {
        let integer = Integer::of(self.operation.kind);
        let known = pointer.offset.cast_unsigned() & KNOWN;
        let cleared = integer.wrap(!i128::from(bits));
        let moved = |bytes: i64| Some(Value::Pointer(pointer.moved(bytes)));
        match op {
            BinaryOp::Add | BinaryOp::Subtract if bits == 0 => moved(0),
            _ if !matches!(pointer.piece, Piece::Whole | Piece::Low) => None,
            BinaryOp::Add => moved(bits.cast_signed()),
            BinaryOp::Subtract => moved(bits.cast_signed().wrapping_neg()),
            BinaryOp::BitAnd if bits <= KNOWN => Some(Value::Bits(known & bits)),
            BinaryOp::BitAnd if cleared <= KNOWN => moved(-(known & cleared).cast_signed()),
            BinaryOp::Remainder if !integer.is_signed && (KNOWN + 1).is_multiple_of(bits) => {
                Some(Value::Bits(known % bits))
            }
            _ => None,
        }
    }

    fn on_two(self, op: BinaryOp, left: Pointer, right: Pointer) -> Option<Value> {
        use BinaryOp::{Add, Greater, GreaterEqual, Less, LessEqual, Subtract};
        let integer = Integer::of(self.operation.kind);
        match (op, left.piece, right.piece) {
            _ if left.buffer != right.buffer => None,
            (Subtract, Piece::Whole, Piece::Whole) | (Subtract, Piece::Low, Piece::Low) => {
                Some(self.wrapped(i128::from(left.offset) - i128::from(right.offset)))
            }
            (Less | LessEqual | Greater | GreaterEqual, Piece::Whole, Piece::Whole)
                if !integer.is_signed && left.is_inside() && right.is_inside() =>
            {
                let [left, right] = [left, right].map(|it| it.offset.cast_unsigned());
                self.operation.on_bits(op, left, right).ok().map(Value::Bits)
            }
            (Add, Piece::High, Piece::Carry(bytes)) if left.is_beside(right) => {
                Some(right.moved(bytes.into()).half(true))
            }
            (Add, Piece::Carry(_), Piece::High) => self.on_two(op, right, left),
            _ => None,
        }
    }
}

/// Whether the first half of `values` equals the second, where some are addresses.
pub(super) fn all_equal(values: &[Value]) -> Option<bool> {
    match *values {
        [left, right] => equal(left, right),
        [low, high, other_low, other_high] => {
            equal(join(low, high).ok()?, join(other_low, other_high).ok()?)
        }
        _ => None,
    }
}
