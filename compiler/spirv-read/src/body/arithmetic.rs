//! Arithmetic, comparisons, logic and bit operations.

use shakedown_ir::{Lane, Numeric, Op as Ir, Operand};
use spirv::Op;

use super::{Body, Operands};
use crate::binary::{Id, exactly};
use crate::error::{Read, ensure};
use crate::operations::Signedness::{Signed, Unsigned};
use crate::operations::{Domain, direct};
use crate::{Feature, Rule, TypeId};

/// Whether it adds, multiplies or divides reals, and so may be fused or regrouped with another.
pub(super) fn is_contractible(op: Op) -> bool {
    let scales = matches!(op, Op::VectorTimesScalar | Op::MatrixTimesScalar);
    let sums_products = matches!(
        op,
        Op::Dot | Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix
    );
    scales || sums_products || matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)
}

/// The ordered comparison that is true exactly when an unordered one is false.
fn opposite(op: Op) -> Option<Op> {
    Some(match op {
        Op::FUnordEqual => Op::FOrdNotEqual,
        Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
        Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
        Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
        Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
        _ => return None,
    })
}

impl Body<'_> {
    /// The operands, as `domain` reads them.
    pub(super) fn operands_in(&mut self, domain: Domain, ids: &[Id]) -> Read<Operands> {
        let mut values = self.values_of(ids)?;
        let first = self.numeric_of(*values.first().ok_or(Rule::WordCount)?)?;
        for value in &mut values {
            *value = self.convert(*value, domain.kind_of(self.numeric_of(*value)?, first.kind)?)?;
        }
        Ok(values)
    }

    pub(super) fn pair_in(&mut self, domain: Domain, ids: &[Id]) -> Read<[Operand; 2]> {
        exactly::<2>(ids)?;
        self.operands_in(domain, ids).map(|values| [values[0], values[1]])
    }

    pub(super) fn apply(
        &mut self,
        op: Ir,
        domain: Domain,
        ty: TypeId,
        ids: &[Id],
    ) -> Read<Operand> {
        ensure(ids.len() == op.arity(), Rule::WordCount)?;
        let operands = self.operands_in(domain, ids)?;
        if matches!(op, Ir::BitCount | Ir::FindLsb | Ir::FindMsb) {
            return self.count_bits(op, ty, operands[0]);
        }
        let result = self.op(op, &operands)?;
        let takes_any_signedness = matches!(domain, Domain::Bits | Domain::Integers(_));
        if takes_any_signedness && self.numeric_of(result)?.kind.is_integer() {
            return self.as_result(result, ty);
        }
        Ok(result)
    }

    pub(super) fn arithmetic(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        if let Some((op, domain)) = direct(op) {
            return self.apply(op, domain, ty, ids).map(Some);
        }
        if let Some(ordered) = opposite(op) {
            let is_false = self.arithmetic(ordered, ty, ids)?;
            return is_false.map(|it| self.op(Ir::LogicalNot, &[it])).transpose();
        }
        let result = match op {
            Op::FOrdNotEqual => {
                let pair = self.pair_in(Domain::Reals, ids)?;
                let either = [self.op(Ir::Less, &pair)?, self.op(Ir::Greater, &pair)?];
                self.op(Ir::LogicalOr, &either)
            }
            // Compilers use these for `&&` and `||`, where the second may be undefined if the first
            // decides. The IR's own would then be poison.
            Op::LogicalAnd | Op::LogicalOr => {
                let [a, b] = self.pair_in(Domain::Bools, ids)?;
                self.op(Ir::Select, &if op == Op::LogicalAnd { [a, b, a] } else { [a, a, b] })
            }
            Op::BitReverse => self.operands(ids).and_then(|[it]| self.reverse_bits(it)),
            Op::SRem | Op::SMod => self.signed_remainder(op, ty, ids),
            Op::FRem | Op::FMod => self.real_remainder(op, ids),
            Op::VectorTimesScalar | Op::MatrixTimesScalar => {
                let [whole, factor] = self.pair_in(Domain::Algebra, ids)?;
                let shape = self.numeric_of(whole)?;
                let fits =
                    if op == Op::VectorTimesScalar { shape.is_vector() } else { shape.is_matrix() };
                ensure(fits && self.numeric_of(factor)?.is_scalar(), Rule::OperandType)?;
                self.by_scalar(Ir::Mul, whole, factor)
            }
            Op::OuterProduct => {
                let [column, row] = self.pair_in(Domain::Reals, ids)?;
                let matrix = Some(self.result_numeric(ty)?).filter(|it| it.is_matrix());
                let columns = self.parts(row)?.into_iter();
                let columns = columns.map(|factor| self.by_scalar(Ir::Mul, column, factor));
                let columns = columns.collect::<Read<Operands>>()?;
                self.construct(matrix.ok_or(Rule::ResultType)?, &columns)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                self.double_length(op, ty, ids)
            }
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
                self.bit_field(op, ty, ids)
            }
            _ => return Ok(None),
        };
        result.map(Some)
    }

    /// `op` on each component of `whole`, with `scalar` as the second operand.
    pub(super) fn by_scalar(&mut self, op: Ir, whole: Operand, scalar: Operand) -> Read<Operand> {
        let ty = self.numeric_of(whole)?;
        let mut spread = self.construct(ty.column(), &[scalar; 4][..ty.rows.into()])?;
        if ty.is_matrix() {
            spread = self.construct(ty, &[spread; 4][..ty.columns.into()])?;
        }
        self.op(op, &[whole, spread])
    }

    /// The IR's own remainder is poison for a negative operand. Its division is poison exactly
    /// where these are undefined.
    fn signed_remainder(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let [dividend, divisor] = self.pair_in(Domain::Integers(Signed), ids)?;
        let quotient = self.op(Ir::Div, &[dividend, divisor])?;
        let whole = self.op(Ir::Mul, &[quotient, divisor])?;
        let mut remainder = self.op(Ir::Sub, &[dividend, whole])?;
        if op == Op::SMod {
            let zero = self.splat(self.numeric_of(divisor)?, Lane::ZERO);
            let signs = [self.op(Ir::Sign, &[remainder])?, self.op(Ir::Sign, &[divisor])?];
            let agreement = self.op(Ir::Mul, &signs)?;
            let is_opposed = self.op(Ir::Less, &[agreement, zero])?;
            let correction = self.op(Ir::Select, &[is_opposed, divisor, zero])?;
            remainder = self.op(Ir::Add, &[remainder, correction])?;
        }
        self.as_result(remainder, ty)
    }

    /// By the formulas from which Vulkan and OpenGL derive the precision of these.
    fn real_remainder(&mut self, op: Op, ids: &[Id]) -> Read<Operand> {
        let [dividend, divisor] = self.pair_in(Domain::Reals, ids)?;
        let quotient = self.op(Ir::Div, &[dividend, divisor])?;
        let quotient = self.op(if op == Op::FMod { Ir::Floor } else { Ir::Trunc }, &[quotient])?;
        let whole = self.op(Ir::Mul, &[divisor, quotient])?;
        let (remainder, zero) = (self.op(Ir::Sub, &[dividend, whole])?, self.real(divisor, 0.0)?);
        let is_by_zero = self.op(Ir::Equal, &[divisor, zero])?;
        self.undefined_if(is_by_zero, remainder)
    }

    /// The instructions that give a struct of a low and a high part.
    fn double_length(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let half = self.module.part(ty, 0).map_err(|_| Rule::ResultType)?;
        ensure(self.module.element(ty).is_none(), Rule::ResultType)?;
        ids.iter().try_for_each(|&id| self.value_of_type(id, half).map(drop))?;
        let domain =
            if op == Op::SMulExtended { Domain::Integers(Signed) } else { Domain::Naturals };
        let [a, b] = self.pair_in(domain, ids)?;
        let (low, high) = match op {
            Op::IAddCarry => {
                let sum = self.op(Ir::Add, &[a, b])?;
                (sum, self.op(Ir::Less, &[sum, a])?)
            }
            Op::ISubBorrow => (self.op(Ir::Sub, &[a, b])?, self.op(Ir::Less, &[a, b])?),
            _ => {
                let is_word = self.numeric_of(a)?.kind.bits() == u32::BITS;
                ensure(is_word, Feature::Other("long products that are not of 32 bits"))?;
                (self.op(Ir::Mul, &[a, b])?, self.op(Ir::MulHigh, &[a, b])?)
            }
        };
        let kind = self.result_numeric(half)?.kind;
        let parts = [self.convert(low, kind)?, self.convert(high, kind)?];
        self.construct(self.value_type(ty)?, &parts)
    }

    fn bit_field(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let (op, signedness) = match op {
            Op::BitFieldInsert => (Ir::BitfieldInsert, Unsigned),
            Op::BitFieldSExtract => (Ir::BitfieldExtract, Signed),
            _ => (Ir::BitfieldExtract, Unsigned),
        };
        ensure(ids.len() == op.arity(), Rule::WordCount)?;
        let kind = self.result_numeric(ty)?.kind;
        ensure(kind.bits() <= u32::BITS, Feature::Other("bit fields in 64 bits"))?;
        let (values, range) = ids.split_at(ids.len() - 2);
        let mut operands = Operands::new();
        for &id in values {
            let value = self.value_of_type(id, ty)?;
            operands.push(self.reinterpret(value, signedness).and_then(|it| self.index(it))?);
        }
        for bound in self.pair_in(Domain::Integers(Unsigned), range)? {
            operands.push(self.convert(bound, Numeric::INT.kind)?);
        }
        self.op(op, &operands).and_then(|word| self.convert(word, kind))
    }
}
