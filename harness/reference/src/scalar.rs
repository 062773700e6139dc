//! The size, the range and the format of each scalar type.
//!
//! The compiler has its own answers, which the reference is there to check. So these are the only
//! facts on widths that it uses, and it takes nothing from the typed tree but a width's name.

use half::f16;
pub use shakedown_typed_tree::Scalar as ScalarType;
use shakedown_typed_tree::{FloatWidth, IntWidth};

use crate::float::Format;

/// The bytes that a scalar takes in a buffer, where a `bool` is stored as a `uint`.
#[inline]
pub(crate) fn size_of_scalar(ty: ScalarType) -> u32 {
    match ty {
        ScalarType::Bool => 4,
        ScalarType::Int(width) | ScalarType::Uint(width) => match width {
            IntWidth::W8 => 1,
            IntWidth::W16 => 2,
            IntWidth::W32 => 4,
            IntWidth::W64 => 8,
        },
        ScalarType::Float(FloatWidth::W16) => 2,
        ScalarType::Float(FloatWidth::W32) => 4,
        ScalarType::Float(FloatWidth::W64) => 8,
    }
}

/// Whether `mediump` and `lowp` mean anything for it. A type that names its width keeps that.
#[inline]
pub(crate) fn takes_precision(ty: ScalarType) -> bool {
    matches!(ty, ScalarType::INT | ScalarType::UINT | ScalarType::FLOAT)
}

/// The format of a floating-point type at full precision.
#[inline]
pub(crate) fn format_of(width: FloatWidth) -> Format {
    match width {
        FloatWidth::W16 => Format::Half,
        FloatWidth::W32 => Format::Single,
        FloatWidth::W64 => Format::Double,
    }
}

/// The number that `bits` encode.
pub(crate) fn decode(bits: u64, width: FloatWidth) -> f64 {
    match width {
        FloatWidth::W16 => f16::from_bits(bits as u16).to_f64(),
        FloatWidth::W32 => f32::from_bits(bits as u32).into(),
        FloatWidth::W64 => f64::from_bits(bits),
    }
}

/// The bits of a `number` of `format`, as they are stored.
pub(crate) fn encode(number: f64, format: Format) -> u64 {
    match format {
        Format::Half => f16::from_f64(number).to_bits().into(),
        Format::Medium | Format::Single => (number as f32).to_bits().into(),
        Format::Double => number.to_bits(),
    }
}

/// How the bits of an integer or a Boolean stand for a number. Any bits above its width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    /// From 1 to 64.
    pub(crate) width: u32,
    pub(crate) is_signed: bool,
}

impl Integer {
    #[inline]
    pub(crate) fn of(ty: ScalarType) -> Self {
        Self { width: 8 * size_of_scalar(ty), is_signed: matches!(ty, ScalarType::Int(_)) }
    }

    /// The number that `bits` stand for.
    #[inline]
    pub(crate) fn number(self, bits: u64) -> i128 {
        let above = u64::BITS - self.width;
        if self.is_signed { ((bits << above).cast_signed() >> above).into() } else { bits.into() }
    }

    /// The bits of `number`, which wraps around.
    #[inline]
    pub(crate) fn wrap(self, number: i128) -> u64 {
        number as u64 & u64::MAX >> (u64::BITS - self.width)
    }

    pub(crate) fn min(self) -> i128 {
        if self.is_signed { -1 << (self.width - 1) } else { 0 }
    }

    pub(crate) fn max(self) -> i128 {
        self.min() + (1 << self.width) - 1
    }

    #[inline]
    pub(crate) fn holds(self, number: i128) -> bool {
        self.number(self.wrap(number)) == number
    }
}

/// The doubles next to an integer on both sides, which are the same if one equals it.
pub(crate) fn enclose(number: i128) -> (f64, f64) {
    if let Ok(small) = i32::try_from(number) {
        return (small.into(), small.into());
    }
    let nearest = number as f64;
    match (nearest as i128).cmp(&number) {
        std::cmp::Ordering::Less => (nearest, nearest.next_up()),
        std::cmp::Ordering::Equal => (nearest, nearest),
        std::cmp::Ordering::Greater => (nearest.next_down(), nearest),
    }
}

#[cfg(test)]
mod tests {
    use super::{Integer, enclose};

    #[test]
    fn integers_of_any_width_keep_their_ends_and_wrap_beyond_them() {
        for (width, is_signed, min, max) in [
            (8, true, i8::MIN.into(), i8::MAX.into()),
            (16, false, 0, u16::MAX.into()),
            (32, true, i32::MIN.into(), i32::MAX.into()),
            (64, true, i64::MIN.into(), i64::MAX.into()),
            (64, false, 0, u64::MAX.into()),
        ] {
            let integer = Integer { width, is_signed };
            assert_eq!((integer.min(), integer.max()), (min, max));
            let wrapped = [min - 1, min, max, max + 1].map(|it| integer.number(integer.wrap(it)));
            assert_eq!(wrapped, [max, min, max, min]);
        }
    }

    #[test]
    fn an_integer_that_is_no_double_lies_between_two() {
        let limit = 2_f64.powi(53);
        assert_eq!(enclose(1 << 53), (limit, limit));
        assert_eq!(enclose((1 << 53) + 1), (limit, limit + 2.0));
        assert_eq!(enclose((1 << 53) + 3), (limit + 2.0, limit + 4.0));
    }
}
