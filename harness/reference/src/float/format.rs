//! The formats of floats.

use crate::hazard::HazardCause;

/// The range and precision that arithmetic has at least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// `mediump` in GLSL ES.
    Medium,
    /// `float16_t`
    Half,
    Single,
    /// The range of a double. Its arithmetic need not be more precise than that of a float.
    Double,
}

impl Format {
    #[inline]
    pub(super) fn fraction_bits(self) -> i32 {
        match self {
            Self::Medium | Self::Half => 10,
            Self::Single | Self::Double => 23,
        }
    }

    /// Whether a variable holds more digits than arithmetic has to keep.
    #[inline]
    pub(crate) fn has_spare_digits(self) -> bool {
        match self {
            Self::Medium | Self::Half | Self::Single => false,
            Self::Double => true,
        }
    }

    #[inline]
    pub(crate) fn min_exponent(self) -> i32 {
        match self {
            Self::Medium | Self::Half => -14,
            Self::Single => -126,
            Self::Double => -1022,
        }
    }

    /// The largest ratio of one unit in the last place to its number.
    #[inline]
    pub(crate) fn epsilon(self) -> f64 {
        power_of_two(-self.fraction_bits())
    }

    #[inline]
    pub(crate) fn min_normal(self) -> f64 {
        power_of_two(self.min_exponent())
    }

    #[inline]
    pub(crate) fn max(self) -> f64 {
        match self {
            Self::Medium => 16376.0,
            Self::Half => 65504.0,
            Self::Single => f32::MAX.into(),
            Self::Double => f64::MAX,
        }
    }

    /// The hazard of a value beyond [`Self::max`].
    #[inline]
    pub(super) fn overflow(self) -> HazardCause {
        match self {
            Self::Medium => HazardCause::PrecisionRange,
            Self::Half | Self::Single | Self::Double => HazardCause::Overflow,
        }
    }

    /// The growth and the shrinkage of one factor, in a unit that lets them fit a byte.
    #[inline]
    pub(super) fn reach(self, magnitude: f64) -> [u8; 2] {
        let own = exponent(magnitude);
        let exponents = match self {
            // Ordinary numbers reach the ends of so small a range, so their significands count too.
            Self::Half => {
                let eighths = 8.0 * libm::log2(magnitude);
                [eighths, -eighths].map(|it| libm::ceil(it) as i32)
            }
            Self::Medium | Self::Single => [own, -own - 1],
            Self::Double => [own / 8, (-own - 1) / 8],
        };
        exponents.map(|exponent| exponent.clamp(0, 255) as u8)
    }

    /// The most growth that cannot overflow, and the least shrinkage that may be flushed.
    #[inline]
    pub(super) fn reach_limits(self) -> [u8; 2] {
        match self {
            Self::Medium => [15, 14],
            Self::Half => [16 * 8 - 1, 14 * 8],
            Self::Single => [127, 126],
            Self::Double => [128, 127],
        }
    }

    /// The greatest number with this format's significand that is not above `number`.
    fn round_down(self, number: f64) -> f64 {
        let dropped = (1 << (52 - self.fraction_bits())) - 1;
        let away_from_zero = if number < 0.0 { dropped } else { 0 };
        f64::from_bits((number.to_bits() + away_from_zero) & !dropped)
    }

    #[inline]
    pub(super) fn round_outward(self, (low, high): (f64, f64)) -> (f64, f64) {
        (self.round_down(low), -self.round_down(-high))
    }

    /// Widens bounds so that a subnormal may be flushed, or rounded to fewer bits.
    #[inline]
    pub(super) fn flush(self, (low, high): (f64, f64)) -> (f64, f64) {
        let least = self.min_normal();
        let lower = |bound: f64| match bound {
            _ if bound.abs() >= least => bound,
            _ if bound < 0.0 => -least,
            _ => 0.0,
        };
        (lower(low), 0.0 - lower(-high))
    }
}

/// Two to the `exponent`, which is at least -1022 and at most 1023.
#[inline]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The exponent of the highest set bit of a normal number.
#[inline]
pub(crate) fn exponent(number: f64) -> i32 {
    ((number.to_bits() >> 52) & 0x7ff) as i32 - 1023
}
