//! Float intervals that hold however a compiler fuses, regroups or distributes `+`, `-` and `*`.
//!
//! Plain interval arithmetic is not enough: `(1e8 - 1e8) + 1.0` is exactly 1 as written and 0 when
//! regrouped. So a value remembers the polynomial that made it, in three numbers: the sum of its
//! terms' magnitudes, how many roundings there were, and a power of two that divides every term.
//! If the magnitude fits the significand at that grain, no order of evaluation rounds at all.
//! Otherwise each rounding moves the result by at most one unit in the magnitude's last place.

mod format;
mod operators;

use shakedown_syntax::Span;

use crate::hazard::{Doubt, Fault, HazardCause, Reason};
use crate::scalar::enclose;
pub(crate) use format::{Format, exponent, power_of_two};

/// The grain of an interval: finer than that of any number.
const NO_GRAIN: i16 = -4096;

/// A derivative went into it, where the language has none of a higher order.
const HOLDS_DERIVATIVE: u8 = 1;
/// No two of its terms have opposite signs, so no order of evaluation takes it across zero.
const IS_ONE_SIDED: u8 = 2;

/// The exponent of the lowest set bit of a normal number.
fn grain(number: f64) -> i32 {
    exponent(number) - 52 + number.to_bits().trailing_zeros().min(52) as i32
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Positive,
    Negative,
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
    /// The most that one term goes through: every addition, and its own multiplications.
    roundings: u16,
    /// At least so many of those are multiplications.
    products: u8,
    /// The exponent of the product of the large factors, and that of the small ones. A compiler
    /// may multiply either kind first.
    growth: u8,
    shrinkage: u8,
    format: Format,
    /// The parts of [`Float::origin`], which take less room apart. A long span is cut short.
    reason: Reason,
    start: u32,
    length: u16,
    /// These share a byte, since the size of a value decides how fast the machine is.
    marks: u8,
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
                let (low, high) = (self.low - error, self.high + error);
                self.format.flush(match self.side() {
                    Some(Side::Positive) => (low.max(0.0), high),
                    Some(Side::Negative) => (low, high.min(0.0)),
                    None => (low, high),
                })
            }
        }
    }

    /// The sign of all its terms that are not zero, if they have one.
    #[inline]
    fn side(&self) -> Option<Side> {
        match (self.low < 0.0, self.high > 0.0) {
            _ if self.marks & IS_ONE_SIDED == 0 => None,
            (false, true) => Some(Side::Positive),
            (true, false) => Some(Side::Negative),
            _ => None,
        }
    }

    #[inline]
    fn marked(self, mark: u8, applies: bool) -> Self {
        Self { marks: self.marks & !mark | if applies { mark } else { 0 }, ..self }
    }

    /// Marks a value whose terms differ in sign only if its bounds do.
    #[inline]
    fn one_sided(self, applies: bool) -> Self {
        self.marked(IS_ONE_SIDED, applies)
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
    #[inline]
    pub fn origin(&self) -> Doubt {
        Doubt {
            reason: self.reason,
            span: Span::new(self.start, self.start + u32::from(self.length)),
        }
    }

    #[inline]
    pub(crate) fn with_origin(self, Doubt { reason, span }: Doubt) -> Self {
        let length = (span.end - span.start).try_into().unwrap_or(u16::MAX);
        Self { reason, start: span.start, length, ..self }
    }

    pub(crate) fn holds_derivative(&self) -> bool {
        self.marks & HOLDS_DERIVATIVE != 0
    }

    pub(crate) fn with_derivative(self, holds_derivative: bool) -> Self {
        self.marked(HOLDS_DERIVATIVE, holds_derivative)
    }

    /// This, as what is left of `unrounded` in less room.
    pub(crate) fn standing_for(self, unrounded: Self) -> Self {
        self.with_origin(unrounded.origin()).with_derivative(unrounded.holds_derivative())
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
            products: 0,
            growth: 0,
            shrinkage: 0,
            format,
            reason: Self::NO_ORIGIN.reason,
            start: 0,
            length: 0,
            marks: IS_ONE_SIDED,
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
    #[inline]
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
        /// No two numbers of six digits have the same nearest float.
        const ALWAYS_SHORTEST: f64 = 1e6;
        // A number with few digits is taken to be what was written, unless fewer give it too.
        let (most_whole, most_digits) = match self.format {
            Format::Single => (power_of_two(24), 1e9),
            Format::Medium | Format::Half | Format::Double => return self,
        };
        if self.roundings != 0 || self.low != self.high || !self.low.is_normal() {
            return self;
        }
        let places = (-i32::from(self.grain)).clamp(0, 40);
        let digits = (0..places).fold(self.magnitude, |digits, _| digits * 10.0);
        let is_shortest = || (self.low as f32).to_string().parse() == Ok(self.low);
        let is_written = match places {
            0 => digits <= most_whole,
            _ => digits < ALWAYS_SHORTEST || (digits <= most_digits && is_shortest()),
        };
        if is_written {
            return self;
        }
        let slack = self.magnitude * self.format.epsilon() / 2.0;
        Self::rounded(self.low - slack, self.high + slack, self.format).unwrap_or(self)
    }

    #[inline]
    fn never_rounds(&self) -> bool {
        let grain = i32::from(self.grain);
        grain >= self.format.min_exponent()
            && exponent(self.magnitude.next_down()) <= grain + self.format.fraction_bits()
    }

    #[inline]
    fn into_one_factor(self) -> Self {
        let [growth, shrinkage] = self.format.reach(self.magnitude);
        Self { growth, shrinkage, ..self }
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

    /// The least interval around both values.
    pub(crate) fn hull(self, other: Self) -> Self {
        let ((low, high), (other_low, other_high)) = (self.bounds(), other.bounds());
        Self::between(low.min(other_low), high.max(other_high), self.format)
    }

    /// Whether the error may reach a 64th of the value, or of 1 for a smaller value. A generous
    /// bound starts close to that, so it may grow to an 8th, and a half to a 16th.
    #[inline]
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
