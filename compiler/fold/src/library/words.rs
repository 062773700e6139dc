//! The builtins that a device has only for 32-bit integers, on integers of other widths.

use shakedown_ir::{Op, Scalar};
use shakedown_typed_tree::IntWidth;
use smallvec::SmallVec;

use crate::operations::Arithmetic;

/// `ldexp` or a bit function, whose integer operands may have any width.
pub fn on_words<A: Arithmetic>(arithmetic: &mut A, op: Op, operands: &[A::Value]) -> A::Value {
    let kind = arithmetic.shape(operands[0]).kind;
    let counts = matches!(op, Op::BitCount | Op::FindLsb | Op::FindMsb);
    let (result, width) = match kind {
        Scalar::Int(width) | Scalar::Uint(width) if counts => (Scalar::Int(width), width),
        Scalar::Int(width) | Scalar::Uint(width) => (kind, width),
        Scalar::Bool | Scalar::Float(_) => (kind, IntWidth::W32),
    };
    let mut operands = SmallVec::<[_; Op::MAX_ARITY]>::from_slice(operands);
    if op == Op::BitCount && width != IntWidth::W32 {
        // The copies of a sign bit must not count.
        operands[0] = arithmetic.convert(operands[0], Scalar::Uint(width));
    }
    let word = if width == IntWidth::W64 {
        on_halves(arithmetic, op, operands[0])
    } else {
        operands.iter_mut().for_each(|operand| *operand = widen(arithmetic, *operand));
        let word = arithmetic.broadcast(op, &operands);
        match op == Op::BitReverse && width != IntWidth::W32 {
            true => with_number(arithmetic, Op::ShiftRight, word, (32 - width.bits()).into()),
            false => word,
        }
    };
    arithmetic.convert(word, result)
}

fn widen<A: Arithmetic>(arithmetic: &mut A, value: A::Value) -> A::Value {
    match arithmetic.shape(value).kind {
        Scalar::Int(_) => arithmetic.convert(value, Scalar::INT),
        Scalar::Uint(_) => arithmetic.convert(value, Scalar::UINT),
        Scalar::Bool | Scalar::Float(_) => value,
    }
}

fn with_number<A: Arithmetic>(arithmetic: &mut A, op: Op, left: A::Value, right: i64) -> A::Value {
    let right = arithmetic.number(arithmetic.shape(left), right);
    arithmetic.apply(op, &[left, right])
}

/// `bitCount`, `findLSB` or `findMSB` of 64 bits, as an `int`.
fn on_halves<A: Arithmetic>(arithmetic: &mut A, op: Op, mut value: A::Value) -> A::Value {
    if op == Op::FindMsb && arithmetic.shape(value).kind == Scalar::INT64 {
        let sign = with_number(arithmetic, Op::ShiftRight, value, 63);
        value = arithmetic.apply(Op::BitXor, &[value, sign]);
    }
    let [low, high] = [value, with_number(arithmetic, Op::ShiftRight, value, 32)].map(|half| {
        let half = arithmetic.convert(half, Scalar::UINT);
        arithmetic.apply(op, &[half])
    });
    if op == Op::BitCount {
        return arithmetic.apply(Op::Add, &[low, high]);
    }
    // This adds 32 to a position, and keeps the -1 that stands for none.
    let high = with_number(arithmetic, Op::BitOr, high, 32);
    let (first, second) = if op == Op::FindLsb { (low, high) } else { (high, low) };
    let is_missing = with_number(arithmetic, Op::Less, first, 0);
    arithmetic.apply(Op::Select, &[is_missing, second, first])
}
