//! The arithmetic of what is pure but is no [`Op`](crate::Op): reinterpretation and integer dot
//! products.

use crate::{DeviceFunction, Lane, Lanes, Numeric, Opcode, Scalar};

impl Lanes {
    /// Its bits as a `ty`, with the first component lowest, if [`Opcode::Reinterpret`] allows that.
    /// A component is poison if any of its bits is.
    pub fn reinterpret(&self, ty: Numeric) -> Option<Self> {
        let (from, to) = (self.ty().kind.bits() as usize, ty.kind.bits() as usize);
        let component = |index: usize| {
            let (start, step) = (index * to, from.min(to));
            (0..to).step_by(step).try_fold(0, |bits: u64, at| {
                let piece = self[(start + at) / from].bits()? >> ((start + at) % from);
                Some(bits | (piece & u64::MAX >> (64 - step)) << at)
            })
        };
        (ty.is_valid() && self.ty().can_be_reinterpreted_as(ty))
            .then(|| Self::from_fn(ty, |index| component(index).into()))
    }
}

impl Opcode {
    /// The result of a well-typed operation, reinterpretation or integer dot product that gives a
    /// `result`. `None` for any other instruction.
    pub fn evaluate(&self, operands: &[Lanes], result: Numeric) -> Option<Lanes> {
        use DeviceFunction::{DotAccSat, DotPacked4x8, DotPacked4x8AccSat, IntegerDot};

        let (left, right, rest) = match (self, operands) {
            (Self::Op(op), _) => return op.evaluate(operands),
            (Self::Reinterpret, [value]) => return value.reinterpret(result),
            (Self::Device(IntegerDot | DotAccSat), [left, right, rest @ ..]) => {
                (*left, *right, rest)
            }
            (Self::Device(DotPacked4x8 | DotPacked4x8AccSat), [left, right, rest @ ..]) => {
                (bytes_of(left)?, bytes_of(right)?, rest)
            }
            _ => return None,
        };
        let sum = match rest.first() {
            None => wrapping_dot(&left, &right),
            Some(accumulator) => saturating_dot(&left, &right, accumulator[0], result.kind),
        };
        Lanes::new(result, &[sum.map(|sum| Lane::from_number(sum as i64, result.kind)).into()])
    }
}

fn bytes_of(word: &Lanes) -> Option<Lanes> {
    let kind = if word.ty().kind == Scalar::INT { Scalar::INT8 } else { Scalar::UINT8 };
    word.reinterpret(Numeric::vector(kind, 4))
}

/// The pairs of components; `None` where either is poison.
fn pairs(left: &Lanes, right: &Lanes) -> impl Iterator<Item = Option<(i128, i128)>> {
    let both = |(a, b): (&Lane, &Lane)| a.integer(left.ty().kind).zip(b.integer(right.ty().kind));
    left.iter().zip(right.iter()).map(both)
}

fn wrapping_dot(left: &Lanes, right: &Lanes) -> Option<i128> {
    pairs(left, right)
        .try_fold(0, |sum: i128, pair| pair.map(|(a, b)| sum.wrapping_add(a.wrapping_mul(b))))
}

/// Only the last addition saturates. An overflow before it is undefined.
fn saturating_dot(left: &Lanes, right: &Lanes, accumulator: Lane, kind: Scalar) -> Option<i128> {
    let lowest = if matches!(kind, Scalar::Int(_)) { -1 << (kind.bits() - 1) } else { 0 };
    let highest = lowest + (1 << kind.bits()) - 1;
    let in_range = |number: i128| (lowest..=highest).contains(&number).then_some(number);
    let sum = pairs(left, right).try_fold(0, |sum, pair| {
        let (a, b) = pair?;
        in_range(sum + in_range(a.checked_mul(b)?)?)
    })?;
    Some((sum + accumulator.integer(kind)?).clamp(lowest, highest))
}
