//! Exponential and trigonometric functions. `docs/reference.md` gives the source of each bound.

use std::f64::consts::{FRAC_PI_2, LOG2_E, PI, TAU};

use shakedown_front::tree::{BinaryOp, Builtin};

use super::common::require;
use super::{Operands, Outcome};
use crate::float::{Float, Format, power_of_two};
use crate::hazard::{Cause, Fault, Reason};

/// Nothing is assumed of `sin` and `cos` beyond this angle.
const MAX_ANGLE: f64 = 65536.0;

impl Operands<'_> {
    pub(super) fn elementary(self, builtin: Builtin, index: usize) -> Outcome<Option<Float>> {
        let x = self.number(0, index)?;
        x.finite_bounds()?;
        let (one, half) = (x.constant(1.0), x.constant(0.5));
        Ok(Some(match builtin {
            Builtin::Radians => x.times_real(PI / 180.0)?,
            Builtin::Degrees => x.times_real(180.0 / PI)?,
            Builtin::Sin => x.wave(libm::sin, FRAC_PI_2)?,
            Builtin::Cos => x.wave(libm::cos, 0.0)?,
            Builtin::Tan => x.wave(libm::sin, FRAC_PI_2)?.over(x.wave(libm::cos, 0.0)?)?,
            Builtin::Asin => arc_tangent(x, x.other_leg()?)?.with_cancellation()?,
            Builtin::Acos => arc_tangent(x.other_leg()?, x)?.with_cancellation()?,
            Builtin::Atan if self.size(1) == 0 => arc_tangent(x, one)?,
            Builtin::Atan => arc_tangent(x, self.number(1, index)?)?,
            Builtin::Sinh => x.exp()?.minus(x.negate().exp()?)?.times(half)?,
            Builtin::Cosh => x.exp()?.plus(x.negate().exp()?)?.times(half)?,
            Builtin::Tanh => {
                let (rising, falling) = (x.exp()?, x.negate().exp()?);
                rising.minus(falling)?.over(rising.plus(falling)?)?
            }
            Builtin::Asinh => x.plus(x.square()?.plus(one)?.sqrt()?)?.logarithm(libm::log)?,
            Builtin::Acosh => {
                require(BinaryOp::GreaterEqual, x, one, Cause::Domain)?;
                x.plus(x.square()?.minus(one)?.root_of_positive()?)?.logarithm(libm::log)?
            }
            Builtin::Atanh => {
                require(BinaryOp::Less, x.abs(), one, Cause::Domain)?;
                one.plus(x)?.over(one.minus(x)?)?.logarithm(libm::log)?.times(half)?
            }
            Builtin::Pow => x.power(self.number(1, index)?)?,
            Builtin::Exp => x.exp()?,
            Builtin::Exp2 => x.exp2()?,
            Builtin::Log => x.logarithm(libm::log)?,
            Builtin::Log2 => x.logarithm(libm::log2)?,
            Builtin::Sqrt => x.sqrt()?,
            Builtin::InverseSqrt => {
                require(BinaryOp::Greater, x, x.constant(0.0), Cause::Domain)?;
                let (low, high) = x.bounds();
                x.approximately(1.0 / libm::sqrt(high), 1.0 / libm::sqrt(low), 2.0, 0.0)?
            }
            _ => return Ok(None),
        }))
    }
}

/// The absolute error of `sin` and `cos`, and the relative error of `atan`.
fn trigonometric_error(format: Format) -> f64 {
    power_of_two(if format == Format::Medium { -7 } else { -11 })
}

/// The absolute error of a result that is the difference of two numbers near 1.
fn cancellation_error(format: Format) -> f64 {
    power_of_two(if format == Format::Medium { -7 } else { -21 })
}

fn arc_tangent(y: Float, x: Float) -> Result<Float, Fault> {
    let ((y_low, y_high), (x_low, x_high)) = (y.finite_bounds()?, x.finite_bounds()?);
    let ((y_least, y_greatest), (x_least, x_greatest)) = (y.absolute_bounds(), x.absolute_bounds());
    let greatest = y_greatest.max(x_greatest);
    Fault::check(Cause::Domain, greatest == 0.0, y_least.max(x_least) == 0.0)?;
    if greatest > 1.0 / x.format().min_normal() {
        return Err(Fault::Open(Reason::NoPrecision));
    }
    let corners = [(y_low, x_low), (y_low, x_high), (y_high, x_low), (y_high, x_high)]
        .map(|(y, x)| libm::atan2(y, x));
    // On the negative axis the sign of a zero picks the side.
    let (low, high) = if y_least == 0.0 && x_low < 0.0 {
        (-PI, PI)
    } else {
        (corners.into_iter().fold(PI, f64::min), corners.into_iter().fold(-PI, f64::max))
    };
    x.approximately(low, high, trigonometric_error(x.format()) / x.format().epsilon(), 0.0)
}

impl Float {
    /// The product with a constant that has to be rounded first.
    fn times_real(self, factor: f64) -> Result<Self, Fault> {
        self.times(Self::rounded(factor, factor, self.format())?)
    }

    pub(super) fn square(self) -> Result<Self, Fault> {
        let size = self.abs();
        size.times(size)
    }

    pub(super) fn sqrt(self) -> Result<Self, Fault> {
        require(BinaryOp::GreaterEqual, self, self.constant(0.0), Cause::Domain)?;
        self.root_of_positive()
    }

    /// The root of a value that is known not to be negative, whatever its interval says.
    pub(super) fn root_of_positive(self) -> Result<Self, Fault> {
        let (low, high) = self.finite_bounds()?;
        // A division, 2.5 ULP, of an `inversesqrt`, 2 ULP, and their product.
        self.approximately(libm::sqrt(low.max(0.0)), libm::sqrt(high.max(0.0)), 4.6, 0.0)
    }

    /// `sqrt(1 - x * x)`
    fn other_leg(self) -> Result<Self, Fault> {
        let one = self.constant(1.0);
        require(BinaryOp::LessEqual, self.abs(), one, Cause::Domain)?;
        one.minus(self.square()?)?.root_of_positive()
    }

    fn with_cancellation(self) -> Result<Self, Fault> {
        let (low, high) = self.bounds();
        self.approximately(low, high, 0.0, cancellation_error(self.format()))
    }

    /// `sin` or `cos`, which has a maximum at `peak`.
    fn wave(self, function: fn(f64) -> f64, peak: f64) -> Result<Self, Fault> {
        let (low, high) = self.bounds();
        let size = high.max(-low);
        if size > MAX_ANGLE {
            return Err(Fault::Open(Reason::NoPrecision));
        }
        let passes = |angle: f64| libm::ceil((low - angle) / TAU) <= (high - angle) / TAU;
        let (first, last) = (function(low), function(high));
        let least = if passes(peak + PI) { -1.0 } else { first.min(last) };
        let greatest = if passes(peak) { 1.0 } else { first.max(last) };
        let reduction = if size > PI { 4.0 * self.format().epsilon() * size } else { 0.0 };
        self.approximately(least, greatest, 0.0, trigonometric_error(self.format()) + reduction)
    }

    fn exp2(self) -> Result<Self, Fault> {
        let (low, high) = self.finite_bounds()?;
        let (least, greatest) = (libm::exp2(low), libm::exp2(high));
        let power = self.approximately(least, greatest, 3.0 + 2.0 * high.max(-low), 0.0)?;
        Ok(power.max(self.constant(0.0)))
    }

    fn exp(self) -> Result<Self, Fault> {
        self.times_real(LOG2_E)?.exp2()
    }

    fn logarithm(self, function: fn(f64) -> f64) -> Result<Self, Fault> {
        require(BinaryOp::Greater, self, self.constant(0.0), Cause::Domain)?;
        let (low, high) = self.finite_bounds()?;
        let near_one = low <= 2.0 && high >= 0.5;
        let absolute = if near_one { cancellation_error(self.format()) } else { 0.0 };
        self.approximately(function(low), function(high), 3.0, absolute)
    }

    fn power(self, exponent: Self) -> Result<Self, Fault> {
        exponent.finite_bounds()?;
        if self.point() == Some(0.0) {
            require(BinaryOp::Greater, exponent, self, Cause::Domain)?;
            return Ok(self.constant(0.0));
        }
        exponent.times(self.logarithm(libm::log2)?)?.exp2()
    }
}
