//! The operators, which add to the history of a float.

use super::{Float, Format, NO_GRAIN, Side, exponent};
use crate::hazard::{Fault, HazardCause, Reason};

/// A history is cut off after this many roundings, which keeps long loops from losing all digits.
const MAX_ROUNDINGS: u16 = 256;

/// `left + right`, rounded towards minus infinity.
#[inline]
fn sum_down(left: f64, right: f64) -> f64 {
    let sum = left + right;
    let right_part = sum - left;
    let lost = (left - (sum - right_part)) + (right - right_part);
    if lost < 0.0 { sum.next_down() } else { sum }
}

impl Float {
    pub(crate) fn negate(self) -> Self {
        Self { low: 0.0 - self.high, high: 0.0 - self.low, ..self }
    }

    pub(crate) fn plus(self, other: Self) -> Result<Self, Fault> {
        let (left, right) = (self.operand()?, other.operand()?);
        if left.magnitude == 0.0 {
            return Ok(right);
        }
        if right.magnitude == 0.0 {
            return Ok(left);
        }
        // However the sum is grouped, a term is not rounded by the multiplications of another.
        let (fewer, more) = (left.products.min(right.products), left.products.max(right.products));
        let sum = Self {
            low: sum_down(left.low, right.low),
            high: 0.0 - sum_down(-left.high, -right.high),
            magnitude: left.magnitude + right.magnitude,
            grain: left.grain.min(right.grain),
            roundings: left.roundings + right.roundings + 1 - u16::from(fewer),
            products: more,
            ..left
        };
        let is_one_sided = left.side().is_some() && left.side() == right.side();
        sum.one_sided(is_one_sided).into_one_factor().checked()
    }

    pub(crate) fn minus(self, other: Self) -> Result<Self, Fault> {
        self.plus(other.negate())
    }

    /// Either factor may be distributed over the terms of the other, but not both at once.
    pub(crate) fn times(self, other: Self) -> Result<Self, Fault> {
        self.product(other, false)
    }

    /// `x * x`. If `x` is a sum that is distributed over, rounding can still make it negative.
    pub(crate) fn times_itself(self) -> Result<Self, Fault> {
        self.product(self, true)
    }

    #[inline]
    fn product(self, other: Self, is_square: bool) -> Result<Self, Fault> {
        let (left, right) = (self.operand()?, other.operand()?);
        let (left_size, right_size) = (left.absolute_bounds().1, right.absolute_bounds().1);
        let both_cancel = left_size == 0.0 && right_size == 0.0;
        let growth = left.growth.saturating_add(right.growth);
        if left.magnitude == 0.0 || right.magnitude == 0.0 || both_cancel {
            // The other factors may still overflow first, and make it a NaN.
            return Self { growth, shrinkage: 0, ..left.constant(0.0) }.checked_factors();
        }
        let (a, b) = (left.low * right.low, left.low * right.high);
        let (c, d) = (left.high * right.low, left.high * right.high);
        let low = a.min(b).min(c.min(d));
        let scales_only = left.is_power_of_two() || right.is_power_of_two();
        let grain = (left.grain + right.grain).max(NO_GRAIN);
        let magnitude = (left_size * right.magnitude).max(right_size * left.magnitude);
        let least = a.abs().min(b.abs()).min(c.abs().min(d.abs()));
        let rounds = !scales_only || least < left.format.min_normal();
        let product = Self {
            low: if is_square { low.max(0.0) } else { low },
            high: a.max(b).max(c.max(d)),
            magnitude,
            grain,
            roundings: left.roundings + right.roundings + u16::from(rounds),
            products: left.products.saturating_add(right.products).saturating_add(rounds.into()),
            growth,
            shrinkage: left.shrinkage.saturating_add(right.shrinkage),
            ..left
        };
        let is_one_sided =
            left.side().is_some() && right.side().is_some() || is_square && left.roundings == 0;
        product.one_sided(is_one_sided).checked()?.checked_factors()
    }

    /// Allows for a partial product that leaves the format's range.
    #[inline]
    fn checked_factors(self) -> Result<Self, Fault> {
        let [most_growth, flushed] = self.format.reach_limits();
        Fault::check(HazardCause::Overflow, false, self.growth > most_growth)?;
        if self.shrinkage < flushed { Ok(self) } else { self.partly_flushed() }
    }

    #[cold]
    fn partly_flushed(self) -> Result<Self, Fault> {
        let (low, high) = self.bounds();
        let least = self.format.min_normal();
        let is_positive = self.side() == Some(Side::Positive) || low >= 0.0 && self.low > 0.0;
        let is_negative = self.side() == Some(Side::Negative) || high <= 0.0 && self.high < 0.0;
        let low = if is_positive { 0.0 } else { 2.0 * low - least };
        let high = if is_negative { 0.0 } else { 2.0 * high + least };
        Self::rounded(low, high, self.format)
    }

    #[inline]
    fn is_power_of_two(&self) -> bool {
        self.roundings == 0 && i32::from(self.grain) == exponent(self.magnitude)
    }

    /// The value as arithmetic sees it: finite, and no more precise than the arithmetic.
    #[inline(always)]
    fn operand(self) -> Result<Self, Fault> {
        Fault::when(HazardCause::InfiniteOperand, self.magnitude.is_infinite())?;
        if self.format.has_spare_digits() && self.roundings == 0 {
            let bounds = (self.low, self.high);
            if self.format.round_outward(bounds) != bounds {
                return Self::rounded(self.low, self.high, self.format);
            }
        }
        Ok(self)
    }

    /// Finishes a sum or product.
    #[inline(always)]
    fn checked(mut self) -> Result<Self, Fault> {
        let format = self.format;
        if self.roundings > 0 && i32::from(self.grain) < format.min_exponent() {
            // At this magnitude one rounding covers a flush to zero.
            self.magnitude = self.magnitude.max(format.min_normal() / format.epsilon());
        }
        let is_ordinary = self.magnitude <= format.max() / 2.0 && self.roundings <= MAX_ROUNDINGS;
        if is_ordinary { Ok(self) } else { self.at_a_limit() }
    }

    #[cold]
    fn at_a_limit(self) -> Result<Self, Fault> {
        let format = self.format;
        if self.magnitude > format.max() / 2.0 {
            let certain = self.low > format.max() || self.high < -format.max();
            let possible = self.magnitude > format.max() || self.absolute_bounds().1 > format.max();
            Fault::check(format.overflow(), certain, possible)?;
        }
        if self.roundings <= MAX_ROUNDINGS {
            return Ok(self);
        }
        let (low, high) = self.bounds();
        Self::rounded(low, high, format)
    }

    /// The quotient, which may be computed as a product with a reciprocal.
    pub(crate) fn over(self, divisor: Self) -> Result<Self, Fault> {
        let (low, high) = divisor.finite_bounds()?;
        let (least, greatest) = divisor.absolute_bounds();
        Fault::check(HazardCause::DivisionByZero, greatest == 0.0, least == 0.0)?;
        // A double's divisor has no wider range of known precision than a float's.
        let tiny = divisor.format.min_normal().max(Format::Single.min_normal());
        let is_tiny_double = divisor.format.has_spare_digits() && least < tiny;
        if (greatest > 1.0 / tiny || is_tiny_double) && self.magnitude != 0.0 {
            return Err(Fault::Open(Reason::NoPrecision));
        }
        self.times(divisor.approximately(1.0 / high, 1.0 / low, 2.5, 0.0)?)
    }

    /// Bounds of `self` and of `other` to compare. A compiler may move a term of either to the
    /// other side, so where there are terms, these are the bounds of the difference and of zero.
    pub(crate) fn comparands(self, other: Self) -> [(f64, f64); 2] {
        let has_terms = self.roundings + other.roundings > 0 && self.format == other.format;
        match has_terms.then(|| self.minus(other)) {
            Some(Ok(difference)) => [difference.bounds(), (0.0, 0.0)],
            _ => [self.bounds(), other.bounds()],
        }
    }

    /// The value that is one of the two. It keeps what both histories allow, since a compiler may
    /// move later operations to where either was made.
    pub(crate) fn either(self, other: Self) -> Self {
        let is_plain = |it: &Self| it.roundings == 0 || it.magnitude == 0.0;
        if is_plain(&self) && is_plain(&other) || self.format != other.format {
            return if self.format == Format::Medium { other.hull(self) } else { self.hull(other) };
        }
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        let is_signed = |it: &Self| it.magnitude == 0.0 || it.side().is_some();
        let grain = |it: &Self| if it.magnitude == 0.0 { i16::MAX } else { it.grain };
        let both = Self {
            low,
            high,
            magnitude: self.magnitude.max(other.magnitude),
            grain: grain(&self).min(grain(&other)),
            roundings: self.roundings.max(other.roundings),
            products: self.products.min(other.products),
            growth: self.growth.max(other.growth),
            shrinkage: self.shrinkage.max(other.shrinkage),
            ..self
        };
        both.one_sided(is_signed(&self) && is_signed(&other))
    }
}
