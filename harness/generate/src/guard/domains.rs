//! Expressions that bring any value into the domain of an operation.

use crate::ast::{Binary, ExprId, Program};
use crate::builtins::Domain;
use crate::scalar::Scalar;
use crate::version::Since;

impl Program {
    /// Brings an integer into `0..count`.
    pub(crate) fn below(&mut self, value: ExprId, count: u8) -> ExprId {
        if count.is_power_of_two() && count > 1 && self.version.has(Since::FULL_INTEGERS) {
            self.with_number(Binary::BitAnd, value, count - 1)
        } else if self[value].ty.scalar().is_some_and(Scalar::is_unsigned) {
            self.with_number(Binary::Remainder, value, count)
        } else {
            self.named("clamp", value, &[0.0, (count - 1).into()])
        }
    }

    /// Brings a value into a domain.
    pub(crate) fn restrict(&mut self, value: ExprId, domain: Domain) -> ExprId {
        let ty = self[value].ty;
        match domain {
            Domain::Any | Domain::Output | Domain::Accumulator | Domain::BitPosition => value,
            Domain::Positive if ty.is_integer() => self.named("max", value, &[1.0]),
            Domain::Positive | Domain::AboveOne if ty.basic().is_some_and(|ty| !ty.is_matrix()) => {
                let magnitude = self.named("abs", value, &[]);
                self.with_number(Binary::Add, magnitude, 1.5)
            }
            Domain::Unit => self.named("clamp", value, &[-0.875, 0.875]),
            Domain::Moderate => self.named("clamp", value, &[-3.0, 3.0]),
            Domain::Low => self.named("min", value, &[2.0]),
            Domain::High => self.named("max", value, &[3.0]),
            // Four products of such factors fit a sum of 32 or of 64 bits.
            Domain::Factor => match ty.scalar().map(Scalar::bits) {
                Some(16) => self.with_number(Binary::ShiftRight, value, 2),
                Some(bits @ 32..) => self.with_number(Binary::ShiftRight, value, bits / 2 + 2),
                _ => value,
            },
            Domain::FloatBits => {
                let (fraction, exponent) = match ty.scalar().map(Scalar::bits) {
                    Some(16) => (0x03ff, 0x4000),
                    Some(64) => ((1u64 << 52) - 1, 1u64 << 62),
                    _ => (0x007f_03ff, 0x4000_4000),
                };
                let fraction = self.with_number(Binary::BitAnd, value, fraction as f64);
                self.with_number(Binary::BitOr, fraction, exponent as f64)
            }
            Domain::Exact => self.with_number(Binary::Add, value, 0.1875),
            Domain::Invertible => self.stand_in(value),
            // A matrix as a divisor.
            Domain::Positive | Domain::AboveOne => self.with_number(Binary::Add, value, 0.1875),
        }
    }
}
