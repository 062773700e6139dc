//! The pipeline's own intervals. They are of doubles, whose rounding is far below what it allows for.

use std::ops::{Add, Mul, Sub};

use crate::Number;

/// The numbers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Bounds {
    pub(crate) const ZERO: Self = Self { low: 0.0, high: 0.0 };
    pub(crate) const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub(crate) fn exact(value: impl Into<f64>) -> Self {
        let value = value.into();
        Self { low: value, high: value }
    }

    /// Gives the number back if it has no bounds.
    pub(crate) fn of<N: Number>(number: N) -> Result<Self, N> {
        number.bounds().map(|(low, high)| Self { low, high }).ok_or(number)
    }

    /// The same for the first `COUNT` numbers.
    pub(crate) fn of_each<N: Number, const COUNT: usize>(
        numbers: &[N],
    ) -> Result<[Self; COUNT], N> {
        let mut all = [Self::ZERO; COUNT];
        for (bounds, &number) in all.iter_mut().zip(numbers) {
            *bounds = Self::of(number)?;
        }
        Ok(all)
    }

    pub(crate) fn to_number<N: Number>(self) -> N {
        let fits = |bound: f64| bound.abs() <= f32::MAX.into();
        if N::IS_RANGE && !(fits(self.low) && fits(self.high)) {
            return N::unknown();
        }
        N::between(self.low, self.high)
    }

    pub(crate) fn middle(self) -> f64 {
        if self.low == self.high { self.low } else { self.low.midpoint(self.high) }
    }

    pub(crate) fn radius(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    pub(crate) fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub(crate) fn least_magnitude(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    /// The quotient by positive numbers.
    pub(crate) fn over(self, divisor: Self) -> Self {
        (self * divisor.low.recip()).hull(self * divisor.high.recip())
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Allows for an error that implementations may make, if `N` has to.
    pub(crate) fn widened<N: Number>(self, error: f64) -> Self {
        if N::IS_RANGE { Self { low: self.low - error, high: self.high + error } } else { self }
    }

    /// Applies a function that never decreases.
    pub(crate) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self { low: function(self.low), high: function(self.high) }
    }

    /// Clamps to the range from 0 to 1. NaN gives 0.
    pub(crate) fn saturated(self) -> Self {
        self.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 })
    }

    /// What a normalised integer of this many bits stores: either neighbour, at best the nearer.
    pub(crate) fn quantized<N: Number>(self, bits: u32) -> Self {
        let (steps, Self { low, high }) = (f64::from((1_u32 << bits) - 1), self.saturated());
        if N::IS_RANGE {
            Self { low: (low * steps).floor() / steps, high: (high * steps).ceil() / steps }
        } else {
            Self::exact((low * steps).round_ties_even() / steps)
        }
    }
}

impl Add for Bounds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl Sub for Bounds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { low: self.low - other.high, high: self.high - other.low }
    }
}

impl Mul<f64> for Bounds {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        let (low, high) = (self.low * factor, self.high * factor);
        if factor < 0.0 { Self { low: high, high: low } } else { Self { low, high } }
    }
}

/// The sum of the values, each times its weight.
pub(crate) fn weighted<const COUNT: usize>(
    values: [Bounds; COUNT],
    weights: [f64; COUNT],
) -> Bounds {
    values.into_iter().zip(weights).fold(Bounds::ZERO, |sum, (value, weight)| sum + value * weight)
}
