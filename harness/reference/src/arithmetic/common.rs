//! The specification's "common functions" on floating-point numbers.

use shakedown_typed_tree::{BinaryOp, Builtin};

use super::{Operands, Outcome, compare};
use crate::float::{Float, exponent};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::model::Model;
use crate::scalar::Integer;
use crate::value::Value;

impl Operands<'_> {
    pub(super) fn common(
        self,
        builtin: Builtin,
        result: usize,
        index: usize,
    ) -> Outcome<Option<Value>> {
        let exact = |operand| self.float(operand, index);
        let number = |operand| self.number(operand, index);
        let float = match builtin {
            Builtin::Abs => exact(0)?.abs(),
            Builtin::Sign => exact(0)?.stepped(|x| f64::from(x > 0.0) - f64::from(x < 0.0)),
            Builtin::Floor => exact(0)?.whole(libm::floor)?,
            Builtin::Ceil => exact(0)?.whole(libm::ceil)?,
            Builtin::Trunc => exact(0)?.whole(libm::trunc)?,
            Builtin::RoundEven => exact(0)?.whole(libm::roundeven)?,
            Builtin::Round => exact(0)?.round()?,
            Builtin::Fract => number(0)?.fraction(libm::floor, 0.0)?,
            Builtin::Modf if result == 0 => number(0)?.fraction(libm::trunc, -1.0)?,
            Builtin::Modf => exact(0)?.whole(libm::trunc)?,
            Builtin::Mod => modulo(number(0)?, number(1)?, self.model)?,
            Builtin::Min => exact(0)?.min(exact(1)?),
            Builtin::Max => exact(0)?.max(exact(1)?),
            Builtin::Clamp => {
                let (least, greatest) = (exact(1)?, exact(2)?);
                require(BinaryOp::LessEqual, least, greatest, HazardCause::CrossedBounds)?;
                exact(0)?.max(least).min(greatest)
            }
            Builtin::Mix => mix(number(0)?, number(1)?, number(2)?)?,
            Builtin::Step => {
                let (edge, x) = (exact(0)?, exact(1)?);
                match compare(BinaryOp::GreaterEqual, x, edge) {
                    Ok(reached) => x.constant(reached.into()),
                    Err(_) => Float::between(0.0, 1.0, x.format()),
                }
            }
            Builtin::SmoothStep => smoothstep(number(0)?, number(1)?, number(2)?)?,
            Builtin::Fma => number(0)?.times(number(1)?)?.plus(number(2)?)?,
            Builtin::Ldexp => exact(0)?.scale(self.second_integer(index)? as i32)?,
            Builtin::Frexp => {
                let (significand, exponent) = exact(0)?.split()?;
                if result == 1 {
                    let integer = Integer::of(self.operation.second_kind);
                    return Ok(Some(Value::Bits(integer.wrap(exponent.into()))));
                }
                significand
            }
            // A NaN is undefined from the moment it is made or loaded.
            Builtin::IsNan => return exact(0).map(|_| Some(Value::from_bool(false))),
            Builtin::IsInf => {
                return Ok(Some(Value::from_bool(exact(0)?.finite_bounds().is_err())));
            }
            _ => return Ok(None),
        };
        Ok(Some(Value::Float(float)))
    }
}

/// Fails with `cause` unless `left op right` certainly holds.
pub(super) fn require(
    op: BinaryOp,
    left: Float,
    right: Float,
    cause: HazardCause,
) -> Result<(), Fault> {
    let holds = compare(op, left, right);
    Fault::check(cause, holds == Ok(false), holds.is_err())
}

fn modulo(x: Float, y: Float, model: Model) -> Result<Float, Fault> {
    let whole = x.over(y)?.whole(libm::floor)?;
    let rest = x.minus(y.times(whole)?)?;
    if whole.point().is_some() {
        return Ok(rest);
    }
    let (low, high) = y.bounds();
    // The quotient may be rounded across a whole number, or flushed to zero.
    let rounded = x.rounding_error(8) + y.rounding_error(8) / y.magnitude() * x.magnitude();
    let error = rounded + y.magnitude() * x.format().min_normal();
    let rest = rest.within(low.min(0.0) - error, high.max(0.0) + error);
    let (least, greatest) = rest.bounds();
    let mirrored = if model.mirrors_errors(x.format()) { greatest - least } else { 0.0 };
    rest.approximately(least, greatest, 0.0, mirrored)
}

fn mix(x: Float, y: Float, weight: Float) -> Result<Float, Fault> {
    // The formula may be `x + (y - x) * weight`, whose difference must not overflow.
    y.minus(x)?;
    let formula = |weight| x.times(x.constant(1.0).minus(weight)?)?.plus(y.times(weight)?);
    let mixed = formula(weight)?;
    if !weight.is_wide() {
        return Ok(mixed);
    }
    let (first, last) = weight.bounds();
    let (low, high) = formula(x.constant(first))?.hull(formula(x.constant(last))?).bounds();
    let error = mixed.rounding_error(4);
    Ok(mixed.within(low - error, high + error))
}

fn smoothstep(start: Float, end: Float, x: Float) -> Result<Float, Fault> {
    require(BinaryOp::Less, start, end, HazardCause::CrossedBounds)?;
    let t = x.minus(start)?.over(end.minus(start)?)?.clamp(0.0, 1.0);
    let smooth = t.times(t)?.times(x.constant(3.0).minus(x.constant(2.0).times(t)?)?)?;
    if !t.is_wide() {
        return Ok(smooth);
    }
    // The formula never decreases from 0 to 1.
    let (ideal, error) = (|t: f64| t * t * (3.0 - 2.0 * t), smooth.rounding_error(4));
    let (first, last) = t.bounds();
    Ok(smooth.within((ideal(first) - error).max(0.0), ideal(last) + error))
}

// Where these return an operand, they keep its history: a compiler that sees through the call
// may regroup across it.
impl Float {
    pub(crate) fn abs(self) -> Self {
        match self.bounds() {
            (low, _) if low >= 0.0 => self,
            (_, high) if high <= 0.0 => self.negate(),
            (low, high) => Self::between(0.0, high.max(-low), self.format()),
        }
    }

    fn min(self, other: Self) -> Self {
        let ((low, high), (other_low, other_high)) = (self.bounds(), other.bounds());
        if high <= other_low {
            self
        } else if other_high <= low {
            other
        } else {
            Self::between(low.min(other_low), high.min(other_high), self.format())
        }
    }

    pub(super) fn max(self, other: Self) -> Self {
        self.negate().min(other.negate()).negate()
    }

    pub(super) fn clamp(self, least: f64, greatest: f64) -> Self {
        self.max(self.constant(least)).min(self.constant(greatest))
    }

    /// Applies an exact function that never decreases.
    fn stepped(self, function: fn(f64) -> f64) -> Self {
        let (low, high) = self.bounds();
        Self::between(function(low), function(high), self.format())
    }

    fn whole(self, round: fn(f64) -> f64) -> Result<Self, Fault> {
        let (low, high) = self.finite_bounds()?;
        Ok(if low == high && round(low) == low { self } else { self.stepped(round) })
    }

    /// The nearest integer, where a tie may go either way.
    pub(super) fn round(self) -> Result<Self, Fault> {
        let (low, high) = self.finite_bounds()?;
        let is_tie = |x: f64| x - libm::floor(x) == 0.5;
        if !is_tie(low) && !is_tie(high) {
            return self.whole(libm::round);
        }
        Ok(Self::between(libm::ceil(low - 0.5), libm::floor(high + 0.5), self.format()))
    }

    /// What `round` takes away, which is between `least` and 1.
    fn fraction(self, round: fn(f64) -> f64, least: f64) -> Result<Self, Fault> {
        self.finite_bounds()?;
        let whole = self.stepped(round);
        match whole.point() {
            Some(_) => Ok(self.minus(whole)?.within(least, 1.0)),
            None => Ok(Self::between(least, 1.0, self.format())),
        }
    }

    fn scale(self, exponent: i32) -> Result<Self, Fault> {
        let format = self.format();
        let (low, high) = self.finite_bounds()?;
        Fault::when(HazardCause::Overflow, exponent > 2 - format.min_exponent())?;
        let scaled =
            Self::between(libm::scalbn(low, exponent), libm::scalbn(high, exponent), format);
        let (least, greatest) = scaled.absolute_bounds();
        Fault::check(HazardCause::Overflow, least > format.max(), greatest > format.max())?;
        Ok(if exponent < format.min_exponent() { scaled.hull(self.constant(0.0)) } else { scaled })
    }

    /// The significand and exponent of `frexp`.
    fn split(self) -> Result<(Self, i32), Fault> {
        let (low, high) = self.finite_bounds()?;
        let (least, greatest) = self.absolute_bounds();
        if greatest == 0.0 {
            return Ok((self, 0));
        }
        if exponent(least) != exponent(greatest) {
            return Err(Fault::Open(Reason::Rounding));
        }
        let ((low, exponent), (high, _)) = (libm::frexp(low), libm::frexp(high));
        Ok((Self::between(low, high, self.format()), exponent))
    }
}
