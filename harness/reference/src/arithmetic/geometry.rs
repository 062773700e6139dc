//! Geometric and matrix functions, each with the precision of its defining formula.

use std::cell::Cell;

use shakedown_typed_tree::{BinaryOp, Builtin};

use super::{Operands, Outcome, compare};
use crate::float::Float;
use crate::hazard::{Fault, HazardCause, Reason};

/// The most that rounding adds to a component of a unit vector: in the squares and their sum, the
/// root, and the quotient.
const NORMALIZE_ULPS: f64 = 16.0;

/// The sum of `count` terms, of which there is at least one.
fn sum(count: usize, term: impl Fn(usize) -> Outcome<Float>) -> Outcome<Float> {
    let mut total = term(0)?;
    for index in 1..count {
        total = total.plus(term(index)?)?;
    }
    Ok(total)
}

fn length(count: usize, component: impl Fn(usize) -> Outcome<Float>) -> Outcome<Float> {
    // Squares of whole differences, as no compiler multiplies `(a - b) * (a - b)` out.
    let least = Cell::new(0.0);
    let square = |index| {
        let component = component(index)?;
        component.finite_bounds()?;
        let (low, high) = component.absolute_bounds();
        let square = Float::between(low, high, component.format()).square()?;
        least.set(square.bounds().0.max(least.get()));
        Ok(square)
    };
    let total = sum(count, square)?;
    // Nothing cancels here, so the rounding of a wide square does not drown a small one.
    Ok(total.within(least.get(), f64::INFINITY).root_of_positive()?)
}

/// The quotient, where a zero `divisor` is outside the domain of the calling function.
fn divide(dividend: Float, divisor: Float) -> Result<Float, Fault> {
    let (least, greatest) = divisor.absolute_bounds();
    Fault::check(HazardCause::Domain, greatest == 0.0, least == 0.0)?;
    dividend.over(divisor)
}

impl Operands<'_> {
    pub(super) fn geometric(self, builtin: Builtin, index: usize) -> Outcome<Option<Float>> {
        let (size, rows) = (self.size(0), usize::from(self.operation.rows));
        let first = |index| self.number(0, index);
        let second = |index| self.number(1, index);
        Ok(Some(match builtin {
            Builtin::Dot => self.dot(0, 1)?,
            Builtin::Length => length(size, first)?,
            Builtin::Distance => length(size, |index| Ok(first(index)?.minus(second(index)?)?))?,
            Builtin::Normalize => {
                let unit = divide(first(index)?, self.once(|| length(size, first))?)?;
                let limit = 1.0 + NORMALIZE_ULPS * unit.format().epsilon();
                unit.within(-limit, limit)
            }
            Builtin::Cross => {
                let (next, last) = ((index + 1) % 3, (index + 2) % 3);
                first(next)?.times(second(last)?)?.minus(second(next)?.times(first(last)?)?)?
            }
            Builtin::FaceForward => {
                let (normal, facing) = (self.float(0, index)?, self.once(|| self.dot(2, 1))?);
                match compare(BinaryOp::Less, facing, facing.constant(0.0)) {
                    Ok(true) => normal,
                    Ok(false) => normal.negate(),
                    Err(_) => normal.hull(normal.negate()).because(Reason::Comparison),
                }
            }
            Builtin::Reflect => {
                let along = self.once(|| self.dot(1, 0))?;
                first(index)?.minus(along.constant(2.0).times(along)?.times(second(index)?)?)?
            }
            Builtin::Refract => self.refract(index)?,
            Builtin::OuterProduct => first(index % size)?.times(second(index / size)?)?,
            Builtin::Determinant => self.model.unstated(self.minor(0, 0)?, f64::INFINITY)?,
            Builtin::Inverse => {
                let (column, row) = (index / rows, index % rows);
                let minor = self.minor(1 << row, 1 << column)?;
                let cofactor = if (column + row) % 2 == 0 { minor } else { minor.negate() };
                let determinant = self.once(|| self.minor(0, 0))?;
                self.model.unstated(divide(cofactor, determinant)?, f64::INFINITY)?
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn matrix_product(self, index: usize) -> Outcome<Float> {
        let rows = usize::from(self.operation.rows);
        let (column, row, inner) = (index / rows, index % rows, self.size(0) / rows);
        sum(inner, |step| {
            Ok(self.number(0, step * rows + row)?.times(self.number(1, column * inner + step)?)?)
        })
    }

    fn dot(self, left: usize, right: usize) -> Outcome<Float> {
        sum(self.size(left), |index| {
            Ok(self.number(left, index)?.times(self.number(right, index)?)?)
        })
    }

    /// `dot(x, x)`. Its formula takes the components as they are, so no term is negative.
    pub(super) fn squared_length(self) -> Outcome<Float> {
        let total = sum(self.size(0), |index| Ok(self.number(0, index)?.square()?))?;
        Ok(total.within(0.0, f64::INFINITY))
    }

    fn refract(self, index: usize) -> Outcome<Float> {
        let (ratio, along) = (self.number(2, 0)?, self.once(|| self.dot(1, 0))?);
        let (zero, one) = (ratio.constant(0.0), ratio.constant(1.0));
        let discriminant = one.minus(ratio.square()?.times(one.minus(along.square()?)?)?)?;
        let is_reflected = compare(BinaryOp::Less, discriminant, zero);
        if is_reflected == Ok(true) {
            return Ok(zero);
        }
        let bend = ratio.times(along)?.plus(discriminant.root_of_positive()?)?;
        let bent =
            ratio.times(self.number(0, index)?)?.minus(bend.times(self.number(1, index)?)?)?;
        Ok(if is_reflected.is_ok() { bent } else { bent.hull(zero).because(Reason::Comparison) })
    }

    /// The determinant without the columns and rows in two bit sets, expanded along a column.
    fn minor(self, without_columns: u32, without_rows: u32) -> Outcome<Float> {
        let size = usize::from(self.operation.rows);
        let column = without_columns.trailing_ones() as usize;
        let remaining = size - without_rows.count_ones() as usize;
        let mut total: Option<Float> = None;
        for (nth, row) in (0..size).filter(|row| without_rows & (1 << row) == 0).enumerate() {
            let mut term = self.number(0, column * size + row)?;
            if remaining > 1 {
                term = term
                    .times(self.minor(without_columns | 1 << column, without_rows | 1 << row)?)?;
            }
            let term = if nth % 2 == 0 { term } else { term.negate() };
            total = Some(total.map_or(Ok(term), |total| total.plus(term))?);
        }
        total.ok_or(super::UNSUPPORTED.into())
    }
}
