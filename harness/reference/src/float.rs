//! Float intervals that hold however a compiler fuses, regroups or distributes `+`, `-` and `*`.
//!
//! Plain interval arithmetic is not enough: `(1e8 - 1e8) + 1.0` is exactly 1 as written and 0 when
//! regrouped. So a value remembers the polynomial that made it, in three numbers: the sum of its
//! terms' magnitudes, how many roundings there were, and a power of two that divides every term.
//! If the magnitude fits the significand at that grain, no order of evaluation rounds at all.
//! Otherwise each rounding moves the result by at most one unit in the magnitude's last place.

use shakedown_syntax::Span;

use crate::hazard::{Doubt, Fault, HazardCause, Reason};
use crate::scalar::enclose;

/// A history is cut off after this many roundings, which keeps long loops from losing all digits.
const MAX_ROUNDINGS: u16 = 256;
/// The grain of an interval: finer than that of any number.
const NO_GRAIN: i16 = -4096;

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
    fn fraction_bits(self) -> i32 {
        match self {
            Self::Medium | Self::Half => 10,
            Self::Single | Self::Double => 23,
        }
    }

    /// Whether a variable holds more digits than arithmetic has to keep.
    pub(crate) fn has_spare_digits(self) -> bool {
        match self {
            Self::Medium | Self::Half | Self::Single => false,
            Self::Double => true,
        }
    }

    pub(crate) fn min_exponent(self) -> i32 {
        match self {
            Self::Medium | Self::Half => -14,
            Self::Single => -126,
            Self::Double => -1022,
        }
    }

    /// The largest ratio of one unit in the last place to its number.
    pub(crate) fn epsilon(self) -> f64 {
        power_of_two(-self.fraction_bits())
    }

    pub(crate) fn min_normal(self) -> f64 {
        power_of_two(self.min_exponent())
    }

    pub(crate) fn max(self) -> f64 {
        match self {
            Self::Medium => 16376.0,
            Self::Half => 65504.0,
            Self::Single => f32::MAX.into(),
            Self::Double => f64::MAX,
        }
    }

    /// The hazard of a value beyond [`Self::max`].
    fn overflow(self) -> HazardCause {
        match self {
            Self::Medium => HazardCause::PrecisionRange,
            Self::Half | Self::Single | Self::Double => HazardCause::Overflow,
        }
    }

    /// The [`Float::growth`] and the shrinkage of one factor, in a unit that lets them fit a byte.
    fn reach(self, magnitude: f64) -> [u8; 2] {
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
    fn reach_limits(self) -> [u8; 2] {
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

    fn round_outward(self, (low, high): (f64, f64)) -> (f64, f64) {
        (self.round_down(low), -self.round_down(-high))
    }

    /// Widens bounds so that a subnormal may be flushed, or rounded to fewer bits.
    fn flush(self, (low, high): (f64, f64)) -> (f64, f64) {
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
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The exponent of the highest set bit of a normal number.
pub(crate) fn exponent(number: f64) -> i32 {
    ((number.to_bits() >> 52) & 0x7ff) as i32 - 1023
}

/// The exponent of the lowest set bit of a normal number.
fn grain(number: f64) -> i32 {
    exponent(number) - 52 + number.to_bits().trailing_zeros().min(52) as i32
}

/// `left + right`, rounded towards minus infinity.
fn sum_down(left: f64, right: f64) -> f64 {
    let sum = left + right;
    let right_part = sum - left;
    let lost = (left - (sum - right_part)) + (right - right_part);
    if lost < 0.0 { sum.next_down() } else { sum }
}

/// Every value that a conforming implementation may have for a floating-point number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Float {
    /// The bounds of the polynomial if it is evaluated without rounding.
    low: f64,
    high: f64,
    /// The sum of the magnitudes of its terms.
    magnitude: f64,
    /// Every term is a multiple of two to this power.
    grain: i16,
    roundings: u16,
    /// The exponent of the product of the large factors, and that of the small ones. A compiler
    /// may multiply either kind first.
    growth: u8,
    shrinkage: u8,
    format: Format,
    /// The parts of [`Float::origin`], which take less room apart. A long span is cut short.
    reason: Reason,
    start: u32,
    length: u16,
    /// Whether a derivative went into it, where the language has none of a higher order.
    holds_derivative: bool,
}

impl Float {
    pub(crate) const NO_ORIGIN: Doubt = Doubt { reason: Reason::Inexact, span: Span::new(0, 0) };

    /// The least and the greatest value, both included. Neither is NaN.
    #[inline]
    pub fn bounds(&self) -> (f64, f64) {
        let ideal = (self.low, self.high);
        match self.roundings {
            0 => ideal,
            1 => self.format.flush(self.format.round_outward(ideal)),
            _ if self.never_rounds() => ideal,
            roundings => {
                let relative = f64::from(roundings) * self.format.epsilon();
                // The second factor covers errors of errors, and those of the host.
                let error = relative * (1.0 + relative) * self.magnitude;
                self.format.flush((self.low - error, self.high + error))
            }
        }
    }

    /// The value, if there is only one. A zero may have either sign.
    pub fn point(&self) -> Option<f64> {
        let (low, high) = self.bounds();
        (low == high).then_some(low)
    }

    pub fn contains(&self, number: f64) -> bool {
        let (low, high) = self.bounds();
        low <= number && number <= high
    }

    /// The expression that did the most to make this an interval, and how.
    pub fn origin(&self) -> Doubt {
        Doubt {
            reason: self.reason,
            span: Span::new(self.start, self.start + u32::from(self.length)),
        }
    }

    pub(crate) fn with_origin(self, Doubt { reason, span }: Doubt) -> Self {
        let length = (span.end - span.start).try_into().unwrap_or(u16::MAX);
        Self { reason, start: span.start, length, ..self }
    }

    pub(crate) fn holds_derivative(&self) -> bool {
        self.holds_derivative
    }

    pub(crate) fn with_derivative(self, holds_derivative: bool) -> Self {
        Self { holds_derivative, ..self }
    }

    /// This, as what is left of `unrounded` in less room.
    pub(crate) fn standing_for(self, unrounded: Self) -> Self {
        self.with_origin(unrounded.origin()).with_derivative(unrounded.holds_derivative)
    }

    /// Marks the result of an operation that is an interval for a reason of its own.
    pub(crate) fn because(self, reason: Reason) -> Self {
        self.with_origin(Doubt { reason, ..Self::NO_ORIGIN })
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// The sum of the magnitudes of its terms.
    pub(crate) fn magnitude(&self) -> f64 {
        self.magnitude
    }

    /// The most that rounding has done to it, and will do in so many `more` steps.
    pub(crate) fn rounding_error(&self, more: u16) -> f64 {
        f64::from(self.roundings + more) * self.format.epsilon() * self.magnitude
    }

    /// Cuts off what lies beyond the range of the function that gave it. A formula that uses a
    /// wide operand twice overshoots that range.
    pub(crate) fn within(self, least: f64, greatest: f64) -> Self {
        let (low, high) = self.bounds();
        let (least, greatest) = self.format.round_outward((least, greatest));
        if least <= low && high <= greatest {
            return self;
        }
        Self::between(low.clamp(least, greatest), high.clamp(least, greatest), self.format)
    }

    pub(crate) fn exact(number: f64, format: Format) -> Self {
        Self::between(number, number, format)
    }

    /// A value with no history.
    pub(crate) fn between(low: f64, high: f64, format: Format) -> Self {
        let (low, high) = format.flush((low, high));
        let magnitude = high.max(-low);
        let grain = if low == high { grain(low) as i16 } else { NO_GRAIN };
        let plain = Self {
            low,
            high,
            magnitude,
            grain,
            roundings: 0,
            growth: 0,
            shrinkage: 0,
            format,
            reason: Self::NO_ORIGIN.reason,
            start: 0,
            length: 0,
            holds_derivative: false,
        };
        plain.into_one_factor()
    }

    /// What a real number between these bounds may be rounded to.
    pub(crate) fn rounded(low: f64, high: f64, format: Format) -> Result<Self, Fault> {
        let max = format.max();
        let certain = low > max || high < -max;
        Fault::check(format.overflow(), certain, high > max || low < -max)?;
        let (low, high) = format.round_outward((low, high));
        Ok(Self::between(low.max(-max), high.min(max), format))
    }

    /// A literal such as `0.1hf`, which a compiler may round either way, or fold unrounded.
    pub(crate) fn half_literal(number: f64) -> Self {
        const NEARER_TO_INFINITY: f64 = 65520.0;
        if number >= NEARER_TO_INFINITY {
            return Self::exact(f64::INFINITY, Format::Half);
        }
        let (low, high) = Format::Half.round_outward((number, number));
        Self::between(low, high.min(Format::Half.max()), Format::Half)
    }

    /// What an integer between these bounds is converted to.
    pub(crate) fn from_integers(
        least: i128,
        greatest: i128,
        format: Format,
    ) -> Result<Self, Fault> {
        let (low, high) = (enclose(least).0, enclose(greatest).1);
        if least == greatest && format.has_spare_digits() {
            return Ok(Self::between(low, high, format));
        }
        Self::rounded(low, high, format)
    }

    /// The exact `number` in the format of `self`.
    pub(crate) fn constant(&self, number: f64) -> Self {
        Self::exact(number, self.format)
    }

    /// The bounds of an operand of arithmetic.
    pub(crate) fn finite_bounds(&self) -> Result<(f64, f64), Fault> {
        Fault::when(HazardCause::InfiniteOperand, self.magnitude.is_infinite())?;
        Ok(self.bounds())
    }

    /// The least and the greatest absolute value.
    pub(crate) fn absolute_bounds(&self) -> (f64, f64) {
        let (low, high) = self.bounds();
        (low.max(-high).max(0.0), high.max(-low))
    }

    /// The value in another format.
    pub(crate) fn convert(self, format: Format) -> Result<Self, Fault> {
        if self.format == format {
            return Ok(self);
        }
        let (low, high) = self.bounds();
        if self.magnitude.is_infinite() {
            return Ok(Self::between(low, high, format));
        }
        let relabelled = Self { format, ..self };
        if self.never_rounds() && relabelled.never_rounds() && self.magnitude <= format.max() {
            return Ok(relabelled.into_one_factor());
        }
        Ok(Self::rounded(low, high, format)?.standing_for(self))
    }

    /// The value as a compiler that folds constants in double precision may see it: a decimal
    /// literal such as 0.1 is then not rounded to a float first.
    pub(crate) fn into_decimal_literal(self) -> Self {
        // A number with few digits is taken to be what was written.
        let (most_whole, most_digits) = match self.format {
            Format::Single => (power_of_two(24), 1e9),
            Format::Medium | Format::Half | Format::Double => return self,
        };
        if self.roundings != 0 || self.low != self.high || !self.low.is_normal() {
            return self;
        }
        let places = (-i32::from(self.grain)).clamp(0, 40);
        let digits = (0..places).fold(self.magnitude, |digits, _| digits * 10.0);
        if digits <= if places == 0 { most_whole } else { most_digits } {
            return self;
        }
        let slack = self.magnitude * self.format.epsilon() / 2.0;
        Self::rounded(self.low - slack, self.high + slack, self.format).unwrap_or(self)
    }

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
        let sum = Self {
            low: sum_down(left.low, right.low),
            high: 0.0 - sum_down(-left.high, -right.high),
            magnitude: left.magnitude + right.magnitude,
            grain: left.grain.min(right.grain),
            roundings: left.roundings + right.roundings + 1,
            ..left
        };
        sum.into_one_factor().checked()
    }

    pub(crate) fn minus(self, other: Self) -> Result<Self, Fault> {
        self.plus(other.negate())
    }

    /// Either factor may be distributed over the terms of the other, but not both at once.
    pub(crate) fn times(self, other: Self) -> Result<Self, Fault> {
        let (left, right) = (self.operand()?, other.operand()?);
        let (left_size, right_size) = (left.absolute_bounds().1, right.absolute_bounds().1);
        let both_cancel = left_size == 0.0 && right_size == 0.0;
        let growth = left.growth.saturating_add(right.growth);
        if left.magnitude == 0.0 || right.magnitude == 0.0 || both_cancel {
            // The other factors may still overflow first, and make it a NaN.
            return Self { growth, shrinkage: 0, ..left.constant(0.0) }.checked_factors();
        }
        let corners = [
            left.low * right.low,
            left.low * right.high,
            left.high * right.low,
            left.high * right.high,
        ];
        let scales_only = left.is_power_of_two() || right.is_power_of_two();
        let grain = (left.grain + right.grain).max(NO_GRAIN);
        let magnitude = (left_size * right.magnitude).max(right_size * left.magnitude);
        let least = corners.into_iter().fold(f64::INFINITY, |least, x| least.min(x.abs()));
        let rounds = !scales_only || least < left.format.min_normal();
        let product = Self {
            low: corners.into_iter().fold(f64::INFINITY, f64::min),
            high: corners.into_iter().fold(f64::NEG_INFINITY, f64::max),
            magnitude,
            grain,
            roundings: left.roundings + right.roundings + u16::from(rounds),
            growth,
            shrinkage: left.shrinkage.saturating_add(right.shrinkage),
            ..left
        };
        product.checked()?.checked_factors()
    }

    /// Allows for a partial product that leaves the format's range.
    fn checked_factors(self) -> Result<Self, Fault> {
        let [most_growth, flushed] = self.format.reach_limits();
        Fault::check(HazardCause::Overflow, false, self.growth > most_growth)?;
        if self.shrinkage < flushed {
            return Ok(self);
        }
        let (low, high) = self.bounds();
        let least = self.format.min_normal();
        let low = if low >= 0.0 && self.low > 0.0 { 0.0 } else { 2.0 * low - least };
        let high = if high <= 0.0 && self.high < 0.0 { 0.0 } else { 2.0 * high + least };
        Self::rounded(low, high, self.format)
    }

    fn is_power_of_two(&self) -> bool {
        self.roundings == 0 && i32::from(self.grain) == exponent(self.magnitude)
    }

    fn never_rounds(&self) -> bool {
        let grain = i32::from(self.grain);
        grain >= self.format.min_exponent()
            && exponent(self.magnitude.next_down()) <= grain + self.format.fraction_bits()
    }

    fn into_one_factor(self) -> Self {
        let [growth, shrinkage] = self.format.reach(self.magnitude);
        Self { growth, shrinkage, ..self }
    }

    /// The value as arithmetic sees it: finite, and no more precise than the arithmetic.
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
    fn checked(mut self) -> Result<Self, Fault> {
        let format = self.format;
        if self.roundings > 0 && i32::from(self.grain) < format.min_exponent() {
            // At this magnitude one rounding covers a flush to zero.
            self.magnitude = self.magnitude.max(format.min_normal() / format.epsilon());
        }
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

    /// A result between `low` and `high` in the format of `self`, with a relative error of `ulps`
    /// units in the last place and an `absolute` error.
    pub(crate) fn approximately(
        &self,
        low: f64,
        high: f64,
        ulps: f64,
        absolute: f64,
    ) -> Result<Self, Fault> {
        Fault::when(HazardCause::Overflow, low == f64::INFINITY || high == f64::NEG_INFINITY)?;
        let relative = ulps * self.format.epsilon();
        let error = |bound: f64| bound.abs() * relative + absolute;
        Self::rounded(low - error(low), high + error(high), self.format)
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

    /// The least interval around both values.
    pub(crate) fn hull(self, other: Self) -> Self {
        let ((low, high), (other_low, other_high)) = (self.bounds(), other.bounds());
        Self::between(low.min(other_low), high.max(other_high), self.format)
    }

    /// Whether the error may reach a 64th of the value, or of 1 for a smaller value. A generous
    /// bound starts close to that, so it may grow to an 8th, and a half to a 16th.
    pub(crate) fn is_wide(&self) -> bool {
        let (low, high) = self.bounds();
        let parts = match (self.reason, self.format) {
            (Reason::GenerousBound, _) => 8.0,
            (_, Format::Half) => 16.0,
            _ => 64.0,
        };
        (high - low) / 2.0 * parts > high.max(-low).max(1.0)
    }
}
