//! The arithmetic of the operation table, shared by constant folding and the interpreter.
//!
//! Reals are computed in their own precision and round to nearest; denormals are kept. What GLSL
//! leaves undefined gives poison. Nothing here allocates or panics.

mod bits;
mod encoding;
mod kernel;
mod lane;
#[cfg(test)]
mod tests;
mod whole;

pub use lane::{Lane, Lanes};

pub(crate) use encoding::{Encoding, low_bits};
pub(crate) use kernel::{Kernel, Positions, kernel};
pub(crate) use whole::evaluate_whole;

use crate::{Numeric, Op};

impl Op {
    /// The result of this operation, or `None` if the operands' types do not fit it.
    ///
    /// ```
    /// use shakedown_ir::{Lane, Lanes, Numeric, Op, Scalar};
    ///
    /// let ivec2 = Numeric::vector(Scalar::INT, 2);
    /// let dividend = Lanes::new(ivec2, &[7.into(), 7.into()]).unwrap();
    /// let divisor = Lanes::new(ivec2, &[2.into(), 0.into()]).unwrap();
    /// let quotient = Op::Div.evaluate(&[dividend, divisor]).unwrap();
    /// assert_eq!(*quotient, [3.into(), Lane::POISON]);
    /// ```
    pub fn evaluate(self, operands: &[Lanes]) -> Option<Lanes> {
        let mut types = [Numeric::BOOL; Self::MAX_ARITY];
        let mut values: [&[Lane]; Self::MAX_ARITY] = [&[Lane::ZERO; Lanes::MAX]; Self::MAX_ARITY];
        for ((ty, value), operand) in types.iter_mut().zip(&mut values).zip(operands) {
            (*ty, *value) = (operand.ty(), operand);
        }
        let result = self.result_type(types.get(..operands.len())?)?;
        let [a, b, c, _] = values;
        match kernel(self, types[0].kind) {
            Some(kernel) => Some(Lanes::from_fn(result, |i| (kernel.apply)(a[i], b[i], c[i]))),
            None => evaluate_whole(self, types[0], result, &values),
        }
    }
}
