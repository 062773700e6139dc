//! Exponential functions, and those that GLSL defines by them. `docs/reference/precision.md` gives the source of each bound.

use std::f64::consts::{LOG2_E, PI};

use shakedown_typed_tree::{BinaryOp, Builtin};

use super::common::require;
use super::{Operands, Outcome, compare};
use crate::float::{Float, Format, power_of_two};
use crate::hazard::{Fault, HazardCause};
use crate::model::Model;

/// Beyond the range of every format that has `exp2`, and with an error that is still below 100%.
const FAR_EXPONENT: f64 = 256.0;

impl Operands<'_> {
    pub(super) fn elementary(self, builtin: Builtin, index: usize) -> Outcome<Option<Float>> {
        let x = self.number(0, index)?;
        x.finite_bounds()?;
        Ok(Some(match builtin {
            Builtin::Radians => x.times_real(PI / 180.0)?,
            Builtin::Degrees => x.times_real(180.0 / PI)?,
            Builtin::Sinh => x.exp()?.minus(x.negate().exp()?)?.times(x.constant(0.5))?,
            Builtin::Cosh => x.exp()?.plus(x.negate().exp()?)?.times(x.constant(0.5))?,
            Builtin::Tanh => x.tanh()?,
            Builtin::Pow => x.power(self.number(1, index)?, self.model)?,
            Builtin::Exp => x.exp()?,
            Builtin::Exp2 => x.exp2()?,
            Builtin::Log => x.logarithm(libm::log)?,
            Builtin::Log2 => x.logarithm(libm::log2)?,
            Builtin::Sqrt => x.sqrt()?,
            Builtin::InverseSqrt => {
                require(BinaryOp::Greater, x, x.constant(0.0), HazardCause::Domain)?;
                let (low, high) = x.bounds();
                x.approximately(1.0 / libm::sqrt(high), 1.0 / libm::sqrt(low), 2.0, 0.0)?
            }
            _ => return self.trigonometric(builtin, x, index),
        }))
    }
}

/// The absolute error of a result that is the difference of two numbers near 1.
pub(super) fn cancellation_error(format: Format) -> f64 {
    power_of_two(match format {
        Format::Medium | Format::Half => -7,
        Format::Single | Format::Double => -21,
    })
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
        require(BinaryOp::GreaterEqual, self, self.constant(0.0), HazardCause::Domain)?;
        self.root_of_positive()
    }

    /// The root of a value that is known not to be negative, whatever its interval says.
    pub(super) fn root_of_positive(self) -> Result<Self, Fault> {
        let (low, high) = self.finite_bounds()?;
        // A division, 2.5 ULP, of an `inversesqrt`, 2 ULP, and their product.
        self.approximately(libm::sqrt(low.max(0.0)), libm::sqrt(high.max(0.0)), 4.6, 0.0)
    }

    fn exp2(self) -> Result<Self, Fault> {
        let (low, high) = self.finite_bounds()?;
        let ulps = match self.format() {
            Format::Half => 1.0,
            Format::Medium | Format::Single | Format::Double => 3.0,
        };
        // Either bound of the result grows with the exponent, so each end has its own error.
        let end = |x: f64, side: f64| {
            let x = x.clamp(-FAR_EXPONENT, FAR_EXPONENT);
            libm::exp2(x) * (1.0 + side * (ulps + 2.0 * x.abs()) * self.format().epsilon())
        };
        Self::rounded(end(low, -1.0), end(high, 1.0), self.format())
    }

    fn exp(self) -> Result<Self, Fault> {
        self.times_real(LOG2_E)?.exp2()
    }

    /// It never decreases, so the formula is applied to each end of the interval alone.
    fn tanh(self) -> Result<Self, Fault> {
        let formula = |x: Self| {
            let (rising, falling) = (x.exp()?, x.negate().exp()?);
            rising.minus(falling)?.over(rising.plus(falling)?)
        };
        let (low, high) = self.bounds();
        let ends = formula(self.constant(low))?.hull(formula(self.constant(high))?);
        let (least, greatest) = ends.bounds();
        // Between the ends, the exponentials may be as far off as at the larger one.
        let error = (16.0 + 8.0 * high.max(-low)) * self.format().epsilon();
        Ok(formula(self)?.within(least - error, greatest + error))
    }

    pub(super) fn logarithm(self, function: fn(f64) -> f64) -> Result<Self, Fault> {
        require(BinaryOp::Greater, self, self.constant(0.0), HazardCause::Domain)?;
        let (low, high) = self.finite_bounds()?;
        let near_one = low <= 2.0 && high >= 0.5;
        let absolute = if near_one { cancellation_error(self.format()) } else { 0.0 };
        self.approximately(function(low), function(high), 3.0, absolute)
    }

    fn power(self, exponent: Self, model: Model) -> Result<Self, Fault> {
        exponent.finite_bounds()?;
        let formula = |base: Self| exponent.times(base.logarithm(libm::log2)?)?.exp2();
        let ((low, high), zero) = (self.bounds(), self.constant(0.0));
        if low > 0.0 || high < 0.0 {
            return formula(self);
        }
        let is_positive = compare(BinaryOp::Greater, exponent, zero);
        let is_outside = high == 0.0 && is_positive == Ok(false);
        Fault::check(HazardCause::Domain, is_outside, low < 0.0 || is_positive != Ok(true))?;
        // With no infinity for `log2(0)`, zero may stand for any number below the normal ones.
        if high == 0.0 && (model.has_infinities() || exponent.bounds().0 >= 1.0) {
            return Ok(zero);
        }
        // Zero is in the domain, and the power grows from there. The error of `log2` changes its
        // rule at 2, so the greatest result may come from a little below the greatest base.
        let least = self.format().min_normal();
        let top = Self::between((high / 2.0).max(least), high.max(least), self.format());
        // A lesser base need not overflow.
        Ok(zero.hull(formula(top).map_err(Fault::in_part)?))
    }
}
