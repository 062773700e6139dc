//! The dot products of `GL_EXT_integer_dot_product`.

use super::{Operands, Outcome};
use crate::hazard::{Fault, HazardCause};
use crate::scalar::Integer;

impl Operands<'_> {
    pub(super) fn integer_dot(self, is_packed: bool) -> Outcome {
        let count = if is_packed { 4 } else { self.size(0) };
        let mut pairs = [[0; 2]; 4];
        for (index, pair) in pairs.iter_mut().enumerate().take(count) {
            *pair = [self.factor(0, index, is_packed)?, self.factor(1, index, is_packed)?];
        }
        if self.size(2) == 0 {
            let products = pairs.map(|[left, right]| left.wrapping_mul(right));
            return Ok(self.wrapped(products.into_iter().fold(0, i128::wrapping_add)));
        }
        let result = Integer::of(self.operation.result_kind);
        let products = pairs.map(|[left, right]| left.saturating_mul(right));
        Fault::when(HazardCause::DotOverflow, !products.iter().all(|&it| result.holds(it)))?;
        // The products may be added in any order, so those of one sign may come first.
        let gains: i128 = products.iter().filter(|&&it| it > 0).sum();
        let losses: i128 = products.iter().filter(|&&it| it < 0).sum();
        let may_overflow = !result.holds(gains) || !result.holds(losses);
        Fault::check(HazardCause::DotOverflow, !result.holds(gains + losses), may_overflow)?;
        let total = gains + losses + result.number(self.bits(2, 0)?);
        Ok(self.wrapped(total.clamp(result.min(), result.max())))
    }

    /// A component of one of the two vectors, or a byte of a packed one.
    fn factor(self, operand: usize, index: usize, is_packed: bool) -> Outcome<i128> {
        let integer = Integer::of([self.operation.kind, self.operation.second_kind][operand]);
        let bits = self.bits(operand, index)?;
        Ok(match is_packed {
            true => Integer { width: 8, ..integer }.number(bits >> (8 * index) & 0xff),
            false => integer.number(bits),
        })
    }
}
