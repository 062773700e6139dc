//! Bit functions of any width, from those of 32 bits that the IR has.

use shakedown_ir::{Lane, Op, Operand, Scalar};

use super::Body;
use crate::error::{Read, ensure};
use crate::operations::Signedness::Unsigned;
use crate::{Rule, TypeId};

impl Body<'_> {
    /// `op` on `value` and a constant of its type.
    fn with_number(&mut self, op: Op, value: Operand, number: u32) -> Read<Operand> {
        let ty = self.numeric_of(value)?;
        let number = self.splat(ty, Lane::from_number(number.into(), ty.kind));
        self.op(op, &[value, number])
    }

    /// The low and the high word of 64 bits.
    fn words_of(&mut self, value: Operand) -> Read<[Operand; 2]> {
        let high = self.with_number(Op::ShiftRight, value, u32::BITS)?;
        Ok([self.unsigned(value)?, self.unsigned(high)?])
    }

    /// `BitCount`, `FindLsb` or `FindMsb`, whose result may have any width too.
    pub(super) fn count_bits(&mut self, op: Op, ty: TypeId, value: Operand) -> Read<Operand> {
        let (kind, wanted) = (self.numeric_of(value)?.kind, self.result_numeric(ty)?.kind);
        ensure(wanted.is_integer(), Rule::ResultType)?;
        let count = if kind.bits() > u32::BITS {
            self.count_wide_bits(op, value, kind)?
        } else {
            let keeps_bits = op != Op::FindMsb && kind.bits() < u32::BITS;
            let value = if keeps_bits { self.reinterpret(value, Unsigned)? } else { value };
            self.index(value).and_then(|word| self.op(op, &[word]))?
        };
        self.convert(count, wanted)
    }

    fn count_wide_bits(&mut self, op: Op, mut value: Operand, kind: Scalar) -> Read<Operand> {
        if op == Op::FindMsb && kind == Scalar::INT64 {
            let sign = self.with_number(Op::ShiftRight, value, u64::BITS - 1)?;
            value = self.op(Op::BitXor, &[value, sign])?;
        }
        let [low, high] = self.words_of(value)?;
        let (in_low, in_high) = (self.op(op, &[low])?, self.op(op, &[high])?);
        if op == Op::BitCount {
            return self.op(Op::Add, &[in_low, in_high]);
        }
        // This leaves -1 as it is.
        let in_high = self.with_number(Op::BitOr, in_high, u32::BITS)?;
        let (first, found, otherwise) =
            if op == Op::FindLsb { (low, in_low, in_high) } else { (high, in_high, in_low) };
        let has_bits = self.with_number(Op::NotEqual, first, 0)?;
        self.op(Op::Select, &[has_bits, found, otherwise])
    }

    pub(super) fn reverse_bits(&mut self, value: Operand) -> Read<Operand> {
        let kind = self.numeric_of(value)?.kind;
        let reversed = match kind.bits() {
            u32::BITS => return self.op(Op::BitReverse, &[value]),
            u64::BITS => {
                let mut words = self.words_of(value)?;
                for word in &mut words {
                    *word = self.op(Op::BitReverse, &[*word])?;
                    *word = self.convert(*word, Scalar::UINT64)?;
                }
                let high = self.with_number(Op::ShiftLeft, words[0], u32::BITS)?;
                self.op(Op::BitOr, &[high, words[1]])?
            }
            bits => {
                let word = self.unsigned(value).and_then(|it| self.op(Op::BitReverse, &[it]))?;
                self.with_number(Op::ShiftRight, word, u32::BITS - bits)?
            }
        };
        self.convert(reversed, kind)
    }
}
