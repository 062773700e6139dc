//! Trigonometric and inverse hyperbolic functions. Only Vulkan states their precision, so elsewhere its
//! bounds are the start of a generous one.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use shakedown_typed_tree::{BinaryOp, Builtin};

use super::common::require;
use super::elementary::cancellation_error;
use super::{Operands, Outcome};
use crate::float::{Float, Format, power_of_two};
use crate::hazard::{Fault, HazardCause, Reason};

/// What reducing a large angle may cost, in units in its last place.
const REDUCTION_ULPS: f64 = 16.0;

/// The absolute error of `sin` and `cos`.
fn wave_error(format: Format) -> f64 {
    power_of_two(match format {
        Format::Half => -7,
        Format::Medium | Format::Single | Format::Double => -11,
    })
}

/// The error of `atan`, in units in the last place. `mediump` has the relative error of a `float`.
fn arc_tangent_ulps(format: Format) -> f64 {
    match format {
        Format::Medium => 0.5,
        Format::Half => 5.0,
        Format::Single | Format::Double => 4096.0,
    }
}

impl Operands<'_> {
    pub(super) fn trigonometric(
        self,
        builtin: Builtin,
        x: Float,
        index: usize,
    ) -> Outcome<Option<Float>> {
        let (one, half) = (x.constant(1.0), x.constant(0.5));
        let (sin, cos) = (|| self.wave(x, libm::sin, FRAC_PI_2), || self.wave(x, libm::cos, 0.0));
        let (stated, limit) = match builtin {
            Builtin::Sin => return Ok(Some(sin()?)),
            Builtin::Cos => return Ok(Some(cos()?)),
            Builtin::Tan => {
                let sin = sin()?;
                return Ok(Some(sin.over(cos()?)?.with_origin(sin.origin())));
            }
            Builtin::Asin => (arc_tangent(x, x.other_leg()?)?.with_cancellation()?, FRAC_PI_2),
            Builtin::Acos => (arc_tangent(x.other_leg()?, x)?.with_cancellation()?, PI),
            Builtin::Atan if self.size(1) == 0 => (arc_tangent(x, one)?, FRAC_PI_2),
            Builtin::Atan => (arc_tangent(x, self.number(1, index)?)?, PI),
            Builtin::Asinh => {
                (x.plus(x.square()?.plus(one)?.sqrt()?)?.logarithm(libm::log)?, f64::INFINITY)
            }
            Builtin::Acosh => {
                require(BinaryOp::GreaterEqual, x, one, HazardCause::Domain)?;
                let root = x.square()?.minus(one)?.root_of_positive()?;
                (x.plus(root)?.logarithm(libm::log)?, f64::INFINITY)
            }
            Builtin::Atanh => {
                require(BinaryOp::Less, x.abs(), one, HazardCause::Domain)?;
                let ratio = one.plus(x)?.over(one.minus(x)?)?;
                (ratio.logarithm(libm::log)?.times(half)?, f64::INFINITY)
            }
            _ => return Ok(None),
        };
        let is_stated = self.model.states_trigonometry(x.format());
        Ok(Some(if is_stated { stated } else { self.model.unstated(stated, limit)? }))
    }

    /// `sin` or `cos`, which has a maximum at `peak`. Vulkan's bound ends at π.
    fn wave(self, angle: Float, function: fn(f64) -> f64, peak: f64) -> Result<Float, Fault> {
        let (low, high) = angle.bounds();
        let size = high.max(-low);
        let is_reduced = size > PI;
        let slip = if is_reduced { REDUCTION_ULPS * angle.format().epsilon() * size } else { 0.0 };
        let passes = |angle: f64| libm::ceil((low - angle) / TAU) <= (high - angle) / TAU;
        let (first, last) = (function(low), function(high));
        let least = if passes(peak + PI) { -1.0 } else { (first.min(last) - slip).max(-1.0) };
        let greatest = if passes(peak) { 1.0 } else { (first.max(last) + slip).min(1.0) };
        let stated = angle.approximately(least, greatest, 0.0, wave_error(angle.format()))?;
        let is_stated = self.model.states_trigonometry(angle.format()) && !is_reduced;
        if is_stated { Ok(stated) } else { self.model.unstated(stated, 1.0) }
    }
}

fn arc_tangent(y: Float, x: Float) -> Result<Float, Fault> {
    let ((y_low, y_high), (x_low, x_high)) = (y.finite_bounds()?, x.finite_bounds()?);
    let ((y_least, y_greatest), (x_least, x_greatest)) = (y.absolute_bounds(), x.absolute_bounds());
    let greatest = y_greatest.max(x_greatest);
    Fault::check(HazardCause::Domain, greatest == 0.0, y_least.max(x_least) == 0.0)?;
    let corners = [(y_low, x_low), (y_low, x_high), (y_high, x_low), (y_high, x_high)]
        .map(|(y, x)| libm::atan2(y, x));
    // The quotient has no precision with a huge divisor.
    let is_huge = greatest > 1.0 / x.format().min_normal();
    // On the negative axis the sign of a zero picks the side.
    let (low, high) = if is_huge || y_least == 0.0 && x_low < 0.0 {
        (-PI, PI)
    } else {
        (corners.into_iter().fold(PI, f64::min), corners.into_iter().fold(-PI, f64::max))
    };
    let angle = x.approximately(low, high, arc_tangent_ulps(x.format()), 0.0)?;
    Ok(if is_huge { angle.because(Reason::NoPrecision) } else { angle })
}

impl Float {
    /// `sqrt(1 - x * x)`
    fn other_leg(self) -> Result<Self, Fault> {
        let one = self.constant(1.0);
        require(BinaryOp::LessEqual, self.abs(), one, HazardCause::Domain)?;
        one.minus(self.square()?)?.root_of_positive()
    }

    fn with_cancellation(self) -> Result<Self, Fault> {
        let (low, high) = self.bounds();
        self.approximately(low, high, 0.0, cancellation_error(self.format()))
    }
}
