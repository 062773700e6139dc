//! The kernels of floats.

use half::f16;
use libm::Libm;

use super::{Computed, Kernel, comparison};
use crate::eval::lane::{Component, Lane, nearest_half};
use crate::{FloatWidth, Op};

pub(super) fn kernel(op: Op, width: FloatWidth) -> Option<&'static Kernel> {
    match width {
        FloatWidth::W16 => float16(op),
        FloatWidth::W32 => float::real(op).or_else(|| float::transcendental(op)),
        FloatWidth::W64 => double::real(op),
    }
}

/// `value` without its fraction, if a `T` can hold that.
#[inline]
fn truncate<T: TryFrom<i64> + TryFrom<u64>>(value: f64) -> Option<T> {
    // Both ends are powers of two, since the largest `u64` rounds up.
    if !(i64::MIN as f64..u64::MAX as f64).contains(&value) {
        return None;
    }
    if value < 0.0 { T::try_from(value as i64).ok() } else { T::try_from(value as u64).ok() }
}

macro_rules! real_kernels {
    ($module:ident, $ty:ty) => {
        mod $module {
            use super::*;

            type Math = Libm<$ty>;

            // `min` and `max` of the standard library may give either zero.
            fn min(a: $ty, b: $ty) -> $ty {
                if b < a || a.is_nan() { b } else { a }
            }

            fn max(a: $ty, b: $ty) -> $ty {
                if a < b || a.is_nan() { b } else { a }
            }

            fn ldexp(x: $ty, exponent: i32) -> Option<$ty> {
                let product = Math::ldexp(x, exponent);
                (exponent <= <$ty>::MAX_EXP && product.is_finite() == x.is_finite())
                    .then_some(product)
            }

            fn frexp(x: $ty) -> Option<($ty, i32)> {
                x.is_finite().then(|| Math::frexp(x))
            }

            pub(super) fn real(op: Op) -> Option<&'static Kernel> {
                Some(match op {
                    Op::Neg => lift!(|a: $ty| -a),
                    Op::Add => lift!(|a: $ty, b: $ty| a + b),
                    Op::Sub => lift!(|a: $ty, b: $ty| a - b),
                    Op::Mul => lift!(|a: $ty, b: $ty| a * b),
                    Op::Div => lift!(|a: $ty, b: $ty| a / b),
                    Op::Fma => lift!(|a, b, c: $ty| Math::fma(a, b, c)),
                    Op::IsNan => lift!(|a: $ty| a.is_nan()),
                    Op::IsInf => lift!(|a: $ty| a.is_infinite()),
                    Op::ToInt8 => lift!(|a: $ty| truncate::<i8>(a.into())),
                    Op::ToInt16 => lift!(|a: $ty| truncate::<i16>(a.into())),
                    Op::ToInt => lift!(|a: $ty| truncate::<i32>(a.into())),
                    Op::ToInt64 => lift!(|a: $ty| truncate::<i64>(a.into())),
                    Op::ToUint8 => lift!(|a: $ty| truncate::<u8>(a.into())),
                    Op::ToUint16 => lift!(|a: $ty| truncate::<u16>(a.into())),
                    Op::ToUint => lift!(|a: $ty| truncate::<u32>(a.into())),
                    Op::ToUint64 => lift!(|a: $ty| truncate::<u64>(a.into())),
                    Op::ToFloat16 => lift!(|a: $ty| nearest_half(a.into())),
                    Op::ToFloat => lift!(|a: $ty| a as f32),
                    Op::ToDouble => lift!(|a: $ty| f64::from(a)),
                    Op::Min => lift!(|a: $ty, b: $ty| min(a, b)),
                    Op::Max => lift!(|a: $ty, b: $ty| max(a, b)),
                    Op::Clamp => {
                        lift!(|x, low, high: $ty| unless(low > high, min(max(x, low), high)))
                    }
                    Op::Abs => lift!(|a: $ty| a.abs()),
                    Op::Sign => lift!(|a: $ty| <$ty>::from(a > 0.0) - <$ty>::from(a < 0.0)),
                    Op::Floor => lift!(|a: $ty| Math::floor(a)),
                    Op::Ceil => lift!(|a: $ty| Math::ceil(a)),
                    Op::Trunc => lift!(|a: $ty| Math::trunc(a)),
                    Op::Round | Op::RoundEven => lift!(|a: $ty| Math::rint(a)),
                    Op::Fract => lift!(|a: $ty| a - Math::floor(a)),
                    Op::Ldexp => lift!(|a: $ty, exponent: i32| ldexp(a, exponent)),
                    Op::FrexpSignificand => lift!(|a: $ty| frexp(a).map(|parts| parts.0)),
                    Op::FrexpExponent => lift!(|a: $ty| frexp(a).map(|parts| parts.1)),
                    Op::Sqrt => lift!(|a: $ty| unless(a < 0.0, Math::sqrt(a))),
                    Op::InverseSqrt => lift!(|a: $ty| unless(a <= 0.0, 1.0 / Math::sqrt(a))),
                    _ => return comparison::<$ty>(op),
                })
            }

            pub(super) fn transcendental(op: Op) -> Option<&'static Kernel> {
                Some(match op {
                    Op::Exp => lift!(|a: $ty| Math::exp(a)),
                    Op::Exp2 => lift!(|a: $ty| Math::exp2(a)),
                    Op::Log => lift!(|a: $ty| unless(a <= 0.0, Math::log(a))),
                    Op::Log2 => lift!(|a: $ty| unless(a <= 0.0, Math::log2(a))),
                    Op::Pow => lift!(|x: $ty, y: $ty| {
                        unless(x < 0.0 || (x == 0.0 && y <= 0.0), Math::pow(x, y))
                    }),
                    Op::Sin => lift!(|a: $ty| Math::sin(a)),
                    Op::Cos => lift!(|a: $ty| Math::cos(a)),
                    Op::Tan => lift!(|a: $ty| Math::tan(a)),
                    Op::Asin => lift!(|a: $ty| unless(a.abs() > 1.0, Math::asin(a))),
                    Op::Acos => lift!(|a: $ty| unless(a.abs() > 1.0, Math::acos(a))),
                    Op::Atan => lift!(|a: $ty| Math::atan(a)),
                    Op::Atan2 => {
                        lift!(|y: $ty, x: $ty| unless(x == 0.0 && y == 0.0, Math::atan2(y, x)))
                    }
                    Op::Sinh => lift!(|a: $ty| Math::sinh(a)),
                    Op::Cosh => lift!(|a: $ty| Math::cosh(a)),
                    Op::Tanh => lift!(|a: $ty| Math::tanh(a)),
                    Op::Asinh => lift!(|a: $ty| Math::asinh(a)),
                    Op::Acosh => lift!(|a: $ty| unless(a < 1.0, Math::acosh(a))),
                    Op::Atanh => lift!(|a: $ty| unless(a.abs() >= 1.0, Math::atanh(a))),
                    _ => return None,
                })
            }
        }
    };
}

real_kernels!(float, f32);
real_kernels!(double, f64);

fn unless<T>(undefined: bool, value: T) -> Option<T> {
    (!undefined).then_some(value)
}

/// What `op` gives for doubles of the values of these halves.
fn widened<const ARITY: usize>(op: Op, halves: [Lane; ARITY]) -> Lane {
    let [a, b, c] =
        [0, 1, 2].map(|at| halves.get(at).and_then(|it| it.real(FloatWidth::W16)).into());
    let kernel = double::real(op).or_else(|| double::transcendental(op));
    kernel.map_or(Lane::POISON, |kernel| (kernel.apply)(a, b, c))
}

/// A double has so many more bits that rounding to it first changes no result of `+`, `-`, `*`,
/// `/`, `sqrt` or `fma`.
fn rounded(double: Lane) -> Lane {
    f64::read(double).map(nearest_half).into_lane()
}

fn half_ldexp(x: f16, exponent: i32) -> Option<f16> {
    let product = nearest_half(libm::ldexp(x.into(), exponent));
    (exponent <= f16::MAX_EXP && product.is_finite() == x.is_finite()).then_some(product)
}

fn float16(op: Op) -> Option<&'static Kernel> {
    macro_rules! by_doubles {
        ($($finish:ident $operands:tt: $($op:ident)*;)*) => {
            match op {
                $($(Op::$op => by_doubles!(@one $finish $op $operands),)*)*
                Op::Ldexp => lift!(|a: f16, exponent: i32| half_ldexp(a, exponent)),
                _ => return comparison::<f16>(op),
            }
        };
        (@one $finish:ident $op:ident ($($operand:ident),+)) => {
            on_lanes!(|$($operand),+| $finish(widened(Op::$op, [$($operand),+])))
        };
    }

    use std::convert::identity;
    Some(by_doubles! {
        rounded(a): Neg Abs Sign Floor Ceil Trunc Round RoundEven Fract FrexpSignificand Sqrt
            InverseSqrt Exp Exp2 Log Log2 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh;
        rounded(a, b): Add Sub Mul Div Min Max Pow Atan2;
        rounded(a, b, c): Fma Clamp;
        identity(a): IsNan IsInf FrexpExponent ToInt8 ToInt16 ToInt ToInt64 ToUint8 ToUint16 ToUint
            ToUint64 ToFloat16 ToFloat ToDouble;
    })
}
