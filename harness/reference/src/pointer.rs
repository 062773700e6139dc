//! The address of a byte of a buffer, whose number only the device knows.
//!
//! A buffer starts at a multiple of 16 that is not 0. Whatever follows from that is known: the low
//! four bits of an address, its distance from another in its buffer, and that it is not null.

use crate::hazard::{Fault, Reason};
use crate::value::Value;

/// What the address of every buffer is a multiple of.
pub(crate) const BUFFER_ALIGNMENT: u32 = 16;

pub(crate) const OPEN: Fault = Fault::Open(Reason::Address);

/// An address, or a half of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// The number of the buffer, and its bytes.
    pub(crate) buffer: u32,
    size: u32,
    /// Which of the addresses that a script has written it is computed from.
    pub(crate) origin: u32,
    /// From the start of the buffer. Arithmetic may take it outside.
    pub(crate) offset: i64,
    pub(crate) piece: Piece,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Whole,
    Low,
    High,
    /// What adding this many bytes carries into the high half.
    Carry(u32),
}

impl Pointer {
    pub(crate) fn new(buffer: u32, size: u32, offset: u32, origin: u32) -> Self {
        Self { buffer, size, origin, offset: offset.into(), piece: Piece::Whole }
    }

    pub(crate) fn is_inside(self) -> bool {
        (0..self.size.into()).contains(&self.offset)
    }

    pub(crate) fn moved(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub(crate) fn with(self, piece: Piece) -> Value {
        Value::Pointer(Self { piece, ..self })
    }

    /// The low or the high half of a whole address.
    pub(crate) fn half(self, is_high: bool) -> Value {
        self.with(if is_high { Piece::High } else { Piece::Low })
    }

    /// Whether both are in one aligned piece of a buffer, and so have the same high half.
    pub(crate) fn is_beside(self, other: Self) -> bool {
        let piece = |it: Self| it.offset.div_euclid(BUFFER_ALIGNMENT.into());
        self.buffer == other.buffer && piece(self) == piece(other)
    }
}

/// The number of 64 bits that has these halves.
pub(crate) fn join(low: Value, high: Value) -> Result<Value, Fault> {
    match (low, high) {
        (Value::Bits(low), Value::Bits(high)) => Ok(Value::Bits(high << 32 | low)),
        (Value::Pointer(low), Value::Pointer(high))
            if (low.piece, high.piece) == (Piece::Low, Piece::High) && low.is_beside(high) =>
        {
            Ok(low.with(Piece::Whole))
        }
        (open @ (Value::Unknown(_) | Value::Undefined(_)), _)
        | (_, open @ (Value::Unknown(_) | Value::Undefined(_))) => Ok(open),
        _ => Err(OPEN),
    }
}

/// Whether two numbers are equal, of which one at least is an address or a half of one.
pub(crate) fn equal(left: Value, right: Value) -> Option<bool> {
    match (left, right) {
        (Value::Pointer(left), Value::Pointer(right)) if left.piece == right.piece => {
            let distance = left.offset.wrapping_sub(right.offset);
            match (left.piece, left.buffer == right.buffer) {
                (Piece::Whole, true) => Some(distance == 0),
                (Piece::Whole, false) => (left.is_inside() && right.is_inside()).then_some(false),
                (Piece::Low, true) => Some(distance as u32 == 0),
                (Piece::High, _) => left.is_beside(right).then_some(true),
                _ => None,
            }
        }
        (Value::Pointer(pointer), Value::Bits(0)) | (Value::Bits(0), Value::Pointer(pointer)) => {
            (pointer.piece == Piece::Whole && pointer.is_inside()).then_some(false)
        }
        (Value::Bits(left), Value::Bits(right)) => Some(left == right),
        _ => None,
    }
}
