//! The arithmetic of component-wise operations: one small function per operation and kind.

use half::f16;

use super::lane::{Component, Lane};
use crate::{Op, Scalar};

/// The NaNs that arithmetic gives. Processors disagree on their sign and payload.
const HALF_NAN: u64 = 0x7E00;
const FLOAT_NAN: u64 = 0x7FC0_0000;
const DOUBLE_NAN: u64 = 0x7FF8_0000_0000_0000;

/// One operation on one scalar type. Operands past the operation's arity are ignored.
pub(crate) struct Kernel {
    /// Computes one component.
    pub(crate) apply: fn(Lane, Lane, Lane) -> Lane,
    /// Computes a whole value in place, which saves the interpreter a call for each component.
    pub(crate) apply_in: fn(&mut [Lane], &Positions),
}

/// Where the first components of a result and of its operands are, in one array of lanes.
#[derive(Clone, Copy)]
pub(crate) struct Positions {
    pub(crate) result: u32,
    pub(crate) operands: [u32; 3],
    /// The number of components.
    pub(crate) count: u32,
}

impl Positions {
    #[inline(always)]
    fn each<const ARITY: usize>(
        &self,
        lanes: &mut [Lane],
        compute: impl Fn([Lane; ARITY]) -> Lane,
    ) {
        let mut apply = |component: usize| {
            let operand = |index: usize| lanes[self.operands[index] as usize + component];
            lanes[self.result as usize + component] = compute(std::array::from_fn(operand));
        };
        // Most values are scalars, which should not pay for setting up a loop.
        if self.count == 1 { apply(0) } else { (0..self.count as usize).for_each(apply) }
    }
}

/// A computed value, as opposed to a copied one: its NaNs are the same on every machine.
pub(super) trait Computed {
    fn into_lane(self) -> Lane;
}

macro_rules! computed {
    ($($ty:ty: |$value:ident| $lane:expr;)*) => {$(
        impl Computed for $ty {
            #[inline]
            fn into_lane(self) -> Lane {
                let $value = self;
                $lane
            }
        }
    )*};
}

computed! {
    bool: |value| value.into();
    i8: |value| value.into();
    u8: |value| value.into();
    i16: |value| value.into();
    u16: |value| value.into();
    i32: |value| value.into();
    u32: |value| value.into();
    i64: |value| value.into();
    u64: |value| value.into();
    f16: |value| if value.is_nan() { Lane::from_bits(HALF_NAN) } else { value.into() };
    f32: |value| if value.is_nan() { Lane::from_bits(FLOAT_NAN) } else { value.into() };
    f64: |value| if value.is_nan() { Lane::from_bits(DOUBLE_NAN) } else { value.into() };
}

impl<T: Computed> Computed for Option<T> {
    #[inline]
    fn into_lane(self) -> Lane {
        self.map_or(Lane::POISON, T::into_lane)
    }
}

/// A [`Kernel`] from a closure on lanes.
macro_rules! on_lanes {
    (|$($operand:ident),+| $body:expr) => {
        &const {
            Kernel {
                apply: |a, b, c| {
                    let [$($operand,)+ ..] = [a, b, c];
                    $body
                },
                apply_in: |lanes, at| at.each(lanes, |[$($operand),+]| $body),
            }
        }
    };
}

/// A [`Kernel`] from a closure on Rust numbers. A poison operand, or `None`, gives poison.
macro_rules! lift {
    (|$a:ident, $b:ident, $c:ident: $ty:ty| $body:expr) => {
        lift!(|$a: $ty, $b: $ty, $c: $ty| $body)
    };
    (|$($operand:ident: $ty:ty),+| $body:expr) => {
        on_lanes!(|$($operand),+| match ($(<$ty>::read($operand),)+) {
            ($(Some($operand),)+) => $body.into_lane(),
            _ => Lane::POISON,
        })
    };
}

// After the macros, which they use.
mod integer;
mod real;

/// The kernel of `op` on operands of `kind`, if `op` is component-wise and takes that kind.
pub(crate) fn kernel(op: Op, kind: Scalar) -> Option<&'static Kernel> {
    match op {
        Op::Select => Some(on_lanes!(|condition, a, b| match bool::read(condition) {
            Some(true) => a,
            Some(false) => b,
            None => Lane::POISON,
        })),
        Op::BitcastToInt | Op::BitcastToUint | Op::BitcastToFloat => Some(on_lanes!(|a| a)),
        _ => match kind {
            Scalar::BOOL => boolean(op),
            Scalar::Int(width) => integer::signed(op, width),
            Scalar::Uint(width) => integer::unsigned(op, width),
            Scalar::Float(width) => real::kernel(op, width),
        },
    }
}

fn boolean(op: Op) -> Option<&'static Kernel> {
    Some(match op {
        Op::LogicalNot => lift!(|a: bool| !a),
        Op::LogicalAnd => lift!(|a: bool, b: bool| a & b),
        Op::LogicalOr => lift!(|a: bool, b: bool| a | b),
        Op::LogicalXor | Op::NotEqual => lift!(|a: bool, b: bool| a != b),
        Op::Equal => lift!(|a: bool, b: bool| a == b),
        Op::ToInt8
        | Op::ToUint8
        | Op::ToInt16
        | Op::ToUint16
        | Op::ToInt
        | Op::ToUint
        | Op::ToInt64
        | Op::ToUint64 => lift!(|a: bool| u32::from(a)),
        Op::ToFloat16 => lift!(|a: bool| f16::from(u8::from(a))),
        Op::ToFloat => lift!(|a: bool| f32::from(a)),
        Op::ToDouble => lift!(|a: bool| f64::from(a)),
        _ => return None,
    })
}

fn comparison<T: Component + PartialOrd + Default>(op: Op) -> Option<&'static Kernel> {
    Some(match op {
        Op::Equal => lift!(|a: T, b: T| a == b),
        Op::NotEqual => lift!(|a: T, b: T| a != b),
        Op::Less => lift!(|a: T, b: T| a < b),
        Op::LessEqual => lift!(|a: T, b: T| a <= b),
        Op::Greater => lift!(|a: T, b: T| a > b),
        Op::GreaterEqual => lift!(|a: T, b: T| a >= b),
        Op::ToBool => lift!(|a: T| a != T::default()),
        _ => return None,
    })
}
