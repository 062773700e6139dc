//! The kernels of integers.

use super::{Computed, Kernel, comparison};
use crate::eval::lane::{Component, Lane, nearest_half};
use crate::{IntWidth, Op};

pub(super) fn signed(op: Op, width: IntWidth) -> Option<&'static Kernel> {
    match width {
        IntWidth::W8 => int8::integer(op),
        IntWidth::W16 => int16::integer(op),
        IntWidth::W32 => only_int(op).or_else(|| int::integer(op)),
        IntWidth::W64 => int64::integer(op),
    }
}

pub(super) fn unsigned(op: Op, width: IntWidth) -> Option<&'static Kernel> {
    match width {
        IntWidth::W8 => uint8::integer(op),
        IntWidth::W16 => uint16::integer(op),
        IntWidth::W32 => only_uint(op).or_else(|| uint::integer(op)),
        IntWidth::W64 => uint64::integer(op),
    }
}

/// The index of the highest set bit, or -1.
fn highest_bit(bits: u32) -> i32 {
    31 - bits.leading_zeros() as i32
}

fn only_int(op: Op) -> Option<&'static Kernel> {
    Some(match op {
        Op::MulHigh => lift!(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        Op::FindMsb => lift!(|a: i32| highest_bit((a ^ (a >> 31)) as u32)),
        _ => return on_word(op),
    })
}

fn only_uint(op: Op) -> Option<&'static Kernel> {
    Some(match op {
        Op::MulHigh => lift!(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        Op::FindMsb => lift!(|a: u32| highest_bit(a)),
        _ => return on_word(op),
    })
}

/// What `int` and `uint` do alike, and no other type does.
fn on_word(op: Op) -> Option<&'static Kernel> {
    Some(match op {
        Op::BitReverse => lift!(|a: u32| a.reverse_bits()),
        Op::BitCount => lift!(|a: u32| a.count_ones()),
        Op::FindLsb => lift!(|a: u32| highest_bit(a & a.wrapping_neg())),
        _ => return None,
    })
}

/// The count is read whole and unsigned, whatever its type, so a negative one is too large.
#[inline]
fn shift<T: Component + Computed>(
    value: Lane,
    count: Lane,
    by: impl Fn(T, u32) -> Option<T>,
) -> Lane {
    let shifted = || by(T::read(value)?, count.bits()?.try_into().ok()?);
    shifted().into_lane()
}

macro_rules! integer_kernels {
    ($module:ident, $ty:ty, $($op:ident => $kernel:expr,)*) => {
        mod $module {
            use super::*;

            pub(super) fn integer(op: Op) -> Option<&'static Kernel> {
                Some(match op {
                    Op::Neg => lift!(|a: $ty| a.wrapping_neg()),
                    Op::Add => lift!(|a: $ty, b: $ty| a.wrapping_add(b)),
                    Op::Sub => lift!(|a: $ty, b: $ty| a.wrapping_sub(b)),
                    Op::Mul => lift!(|a: $ty, b: $ty| a.wrapping_mul(b)),
                    Op::Div => lift!(|a: $ty, b: $ty| a.checked_div(b)),
                    Op::BitNot => lift!(|a: $ty| !a),
                    Op::BitAnd => lift!(|a: $ty, b: $ty| a & b),
                    Op::BitOr => lift!(|a: $ty, b: $ty| a | b),
                    Op::BitXor => lift!(|a: $ty, b: $ty| a ^ b),
                    Op::ShiftLeft => on_lanes!(|a, count| shift(a, count, <$ty>::checked_shl)),
                    Op::ShiftRight => on_lanes!(|a, count| shift(a, count, <$ty>::checked_shr)),
                    Op::ToInt | Op::ToUint => lift!(|a: $ty| a as u32),
                    Op::ToInt8 | Op::ToUint8 => lift!(|a: $ty| a as u8),
                    Op::ToInt16 | Op::ToUint16 => lift!(|a: $ty| a as u16),
                    Op::ToInt64 | Op::ToUint64 => lift!(|a: $ty| a as u64),
                    Op::ToFloat16 => lift!(|a: $ty| nearest_half(a as f64)),
                    Op::ToFloat => lift!(|a: $ty| a as f32),
                    Op::ToDouble => lift!(|a: $ty| a as f64),
                    Op::Min => lift!(|a: $ty, b: $ty| a.min(b)),
                    Op::Max => lift!(|a: $ty, b: $ty| a.max(b)),
                    Op::Clamp => {
                        lift!(|x, low, high: $ty| (low <= high).then(|| x.clamp(low, high)))
                    }
                    $(Op::$op => $kernel,)*
                    _ => return comparison::<$ty>(op),
                })
            }
        }
    };
}

macro_rules! signed_kernels {
    ($module:ident, $ty:ty) => {
        integer_kernels!($module, $ty,
            Rem => lift!(|a: $ty, b: $ty| (a >= 0 && b > 0).then(|| a % b)),
            Abs => lift!(|a: $ty| a.wrapping_abs()),
            Sign => lift!(|a: $ty| a.signum()),
        );
    };
}

macro_rules! unsigned_kernels {
    ($module:ident, $ty:ty) => {
        integer_kernels!($module, $ty, Rem => lift!(|a: $ty, b: $ty| a.checked_rem(b)),);
    };
}

signed_kernels!(int8, i8);
unsigned_kernels!(uint8, u8);
signed_kernels!(int16, i16);
unsigned_kernels!(uint16, u16);
signed_kernels!(int, i32);
unsigned_kernels!(uint, u32);
signed_kernels!(int64, i64);
unsigned_kernels!(uint64, u64);
