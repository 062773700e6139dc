//! Gets the values of a graphics program into a colour of eight bits a channel.
//!
//! Every value is mixed into the stage's checksum, an `int`. A float goes in by the finest of a
//! series of formulas that the reference can decide, which the repair step finds.

use super::Builder;
use crate::ast::{ExprId, Op, Statement};
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::Type;
use crate::version::Since;

/// Of a larger value, only a part is observed.
const MAX_OBSERVED_SCALARS: u32 = 4;

/// Each offset keeps a value that should be round away from a step. `$lf` ends each literal.
macro_rules! real_digests {
    ($bits:expr, $lf:literal) => {
        &[
            $bits,
            concat!("int($0 * 4096.0", $lf, " + 0.4375", $lf, ")"),
            concat!("int($0 * 64.0", $lf, " + 0.4375", $lf, ")"),
            concat!("int($0 * 4.0", $lf, " + 0.4375", $lf, ")"),
            concat!("int($0 * 0.0625", $lf, " + 0.4375", $lf, ")"),
            concat!("int($0 > 0.4375", $lf, ")"),
            "0",
        ]
    };
}

const FLOAT_DIGESTS: &[&str] = real_digests!("floatBitsToInt($0)", "");
const DOUBLE_BITS: &str = "int(unpackDouble2x32($0).x + unpackDouble2x32($0).y)";
const DOUBLE_DIGESTS: &[&str] = real_digests!(DOUBLE_BITS, "");
const DOUBLE_DIGESTS_WITHOUT_CONVERSION: &[&str] = real_digests!(DOUBLE_BITS, "lf");

const MIX: &[&str] = &["$0 = $0 * 31 + $1"];
/// For integers of 16 bits. The modulus is prime, so that every bit counts.
const SHORT_MIX: &[&str] = &["$0 = $0 * 7 + $1, $0 -= $0 / 4093 * 4093"];

impl Builder<'_, '_> {
    pub(super) fn template(
        &mut self,
        texts: &'static [&'static str],
        ty: Type,
        operands: &[ExprId],
    ) -> ExprId {
        self.program.add(Op::Template(texts), ty, operands.to_vec())
    }

    /// Mixes a scalar into the checksum, which the caller may write.
    pub(super) fn digest_scalar(&mut self, mut value: ExprId) -> Statement {
        let digests = match self.program[value].ty.scalar() {
            Some(Scalar::FLOAT) if self.allows(Since::FLOAT_BITS) => FLOAT_DIGESTS,
            Some(Scalar::FLOAT) => &FLOAT_DIGESTS[1..],
            Some(Scalar::DOUBLE) => {
                let converts = self.permits(Ingredient::ImplicitConversion);
                let all = if converts { DOUBLE_DIGESTS } else { DOUBLE_DIGESTS_WITHOUT_CONVERSION };
                if self.permits(Ingredient::Uint) { all } else { &all[1..] }
            }
            Some(Scalar::INT) => &["$0", "$0 / 16"],
            Some(Scalar::FLOAT16) => {
                value = self.program.convert(value, Scalar::FLOAT.into());
                &FLOAT_DIGESTS[1..]
            }
            Some(Scalar::INT64 | Scalar::UINT64) => &["int(uint64_t($0) * 0x100000001ul >> 32)"],
            Some(Scalar::Bool | Scalar::Signed(_) | Scalar::Unsigned(_)) | None => &["int($0)"],
        };
        let operands = [self.read(self.checksum), self.template(digests, Type::INT, &[value])];
        self.note_write(self.checksum);
        let mix = if self.allows(Since::FULL_INTEGERS) { MIX } else { SHORT_MIX };
        Statement::Expression(self.template(mix, Type::INT, &operands))
    }

    /// Mixes in every scalar of a variable, or of a part of one.
    pub(super) fn digest_all(&mut self, value: ExprId, out: &mut Vec<Statement>) {
        if self.program.types.parts(self.program[value].ty).is_empty() {
            out.push(self.digest_scalar(value));
        } else {
            self.each_part(value, Self::digest_all, out);
        }
    }

    /// Mixes in a variable, or a part of it if it is large.
    pub(super) fn digest_some(&mut self, mut value: ExprId, out: &mut Vec<Statement>) {
        while self.program.types.scalar_count(self.program[value].ty) > MAX_OBSERVED_SCALARS {
            let count = self.program.types.parts(self.program[value].ty).len();
            let index = self.choices.below(count as u32);
            value = self.program.part(value, index as u8);
        }
        let before = self.size();
        self.digest_all(value, out);
        // Observing is not to take the room of computing.
        self.size_limit += self.size() - before;
    }

    /// Has `build` treat each element, member, column or component, in a loop or one by one.
    pub(super) fn each_part(
        &mut self,
        whole: ExprId,
        build: fn(&mut Self, ExprId, &mut Vec<Statement>),
        out: &mut Vec<Statement>,
    ) {
        let ty = self.program[whole].ty;
        let count = self.program.types.parts(ty).len() as u8;
        let is_long = self.program.types.scalar_count(ty) > 4;
        if ty.indexed().is_some()
            && count > 1
            && self.may_loop()
            && self.choices.below(8) < [3, 7][usize::from(is_long)]
        {
            return out.push(self.plain_for(count, |builder, counter, out| {
                let index = builder.program.name(counter);
                let element = builder.program.index(Op::OwnElement, whole, index);
                build(builder, element, out);
            }));
        }
        for index in 0..count {
            let copy = self.program.copy(whole);
            let part = self.program.part(copy, index);
            build(self, part, out);
        }
    }
}
