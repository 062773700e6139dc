//! `OpSpecConstantOp`, as operations in the IR's table of specialisation constants.

use shakedown_ir::{self as ir, Lane, Numeric, Opcode, Scalar, Shader, SpecId, Swizzle};
use smallvec::SmallVec;
use spirv::Op;

use super::Parsed;
use crate::binary::{Id, leading};
use crate::error::Read;
use crate::limits::Budget;
use crate::operations::{Conversion, Domain, Signedness, direct};
use crate::{Feature, Rule, TypeId};

type Specs = SmallVec<[SpecId; 4]>;

impl Parsed<'_> {
    /// The result, unless only instructions can compute it, and the constants that it is made of.
    pub(super) fn specialized_operation<'o>(
        &mut self,
        ty: TypeId,
        operands: &'o [u32],
        shader: &mut Shader,
    ) -> Read<(Option<SpecId>, &'o [Id])> {
        let ([number], operands) = leading(operands)?;
        let op = Op::from_u32(number).ok_or(Rule::Literal)?;
        let id_count = match op {
            Op::CooperativeMatrixLengthKHR => return Ok((None, &[])),
            Op::CompositeExtract => 1,
            Op::CompositeInsert | Op::VectorShuffle => 2,
            Op::Select | Op::LogicalAnd | Op::LogicalOr | Op::SRem | Op::SMod => operands.len(),
            Op::QuantizeToF16 | Op::Bitcast => operands.len(),
            _ if direct(op).is_some() || Conversion::of(op).is_some() => operands.len(),
            _ => return Err(Feature::Instruction(op).into()),
        };
        let (ids, literals) = operands.split_at_checked(id_count).ok_or(Rule::WordCount)?;
        // The depth of what is computed is bounded only if all of it is defined by now.
        ids.iter().try_for_each(|&id| self.constant_type(id).map(drop))?;
        let (result, specs) = (self.value_type(ty, shader)?, self.specs(ids, shader)?);
        let mut table = Table { shader, budget: &mut self.budget };
        let spec = specs.and_then(|specs| table.operation(op, &specs, literals, result));
        // What the table refuses is judged where it is used, as an instruction.
        Ok((spec, ids))
    }
}

struct Table<'a> {
    shader: &'a mut Shader,
    budget: &'a mut Budget,
}

impl Table<'_> {
    fn operation(
        &mut self,
        op: Op,
        specs: &[SpecId],
        literals: &[u32],
        result: ir::Type,
    ) -> Option<SpecId> {
        match (op, specs) {
            (Op::CompositeExtract, &[whole]) if !literals.is_empty() => literals
                .iter()
                .try_fold(whole, |whole, &at| self.add(Opcode::Extract(at), &[whole])),
            (Op::CompositeInsert, &[part, whole]) if !literals.is_empty() => {
                self.insert(whole, literals, part)
            }
            (Op::VectorShuffle, _) => {
                let picked = literals.iter().map(|&it| u8::try_from(it).ok());
                let swizzle = Swizzle::new(&picked.collect::<Option<Vec<_>>>()?)?;
                self.add(Opcode::Shuffle(swizzle), specs)
            }
            (Op::Select, &[condition, _, _]) if self.numeric(condition)?.is_scalar() => {
                self.add(Opcode::Choose, specs)
            }
            (Op::Select, _) => self.op(ir::Op::Select, specs),
            (Op::LogicalAnd, _) => self.op(ir::Op::LogicalAnd, specs),
            (Op::LogicalOr, _) => self.op(ir::Op::LogicalOr, specs),
            _ => self.arithmetic(op, specs, result.numeric()?.kind),
        }
    }

    fn arithmetic(&mut self, op: Op, specs: &[SpecId], result: Scalar) -> Option<SpecId> {
        if let (Some(conversion), &[value]) = (Conversion::of(op), specs) {
            let steps = conversion.steps(self.numeric(value)?.kind, result).ok()?;
            return steps.into_iter().try_fold(value, |value, kind| self.convert(value, kind));
        }
        let value = match op {
            Op::SRem | Op::SMod => {
                let [dividend, divisor] =
                    self.read_in(Domain::Integers(Signedness::Signed), specs)?[..]
                else {
                    return None;
                };
                self.remainder(op, dividend, divisor)?
            }
            _ => {
                let (op, domain) = direct(op)?;
                let operands = self.read_in(domain, specs)?;
                self.op(op, &operands)?
            }
        };
        let found = self.numeric(value)?.kind;
        let differs_in_sign =
            found.is_integer() && result.is_integer() && found.bits() == result.bits();
        if differs_in_sign { self.convert(value, result) } else { Some(value) }
    }

    /// The IR's own is poison for a negative operand.
    fn remainder(&mut self, op: Op, dividend: SpecId, divisor: SpecId) -> Option<SpecId> {
        use ir::Op::{Add, BitXor, Div, Less, LogicalAnd, Mul, NotEqual, Select, Sub};

        let quotient = self.op(Div, &[dividend, divisor])?;
        let whole = self.op(Mul, &[quotient, divisor])?;
        let rest = self.op(Sub, &[dividend, whole])?;
        if op == Op::SRem {
            return Some(rest);
        }
        let ty = self.numeric(rest)?;
        let zero = self.shader.constants.splat(ty, Lane::ZERO);
        let (zero, signs) = (self.shader.spec_constant(zero), self.op(BitXor, &[rest, divisor])?);
        let tests = [self.op(Less, &[signs, zero])?, self.op(NotEqual, &[rest, zero])?];
        let choice = [self.op(LogicalAnd, &tests)?, self.op(Add, &[rest, divisor])?, rest];
        self.op(Select, &choice)
    }

    fn insert(&mut self, whole: SpecId, path: &[u32], part: SpecId) -> Option<SpecId> {
        let Some((&at, rest)) = path.split_first() else { return Some(part) };
        let count = self.shader.types.part_count(self.shader.spec(whole).ty)?;
        self.budget.spend(count as usize).ok()?;
        let inner = self.add(Opcode::Extract(at), &[whole])?;
        let inner = self.insert(inner, rest, part)?;
        self.add(Opcode::Insert(at), &[whole, inner])
    }

    fn read_in(&mut self, domain: Domain, specs: &[SpecId]) -> Option<Specs> {
        let first = self.numeric(*specs.first()?)?.kind;
        let read =
            |&spec: &SpecId| self.convert(spec, domain.kind_of(self.numeric(spec)?, first).ok()?);
        specs.iter().map(read).collect()
    }

    fn convert(&mut self, value: SpecId, kind: Scalar) -> Option<SpecId> {
        if self.numeric(value)?.kind == kind {
            Some(value)
        } else {
            self.op(ir::Op::conversion_to(kind), &[value])
        }
    }

    fn numeric(&self, spec: SpecId) -> Option<Numeric> {
        self.shader.spec(spec).ty.numeric()
    }

    fn op(&mut self, op: ir::Op, operands: &[SpecId]) -> Option<SpecId> {
        self.add(Opcode::Op(op), operands)
    }

    fn add(&mut self, opcode: Opcode, operands: &[SpecId]) -> Option<SpecId> {
        self.shader.spec_operation(opcode, operands, None).ok()
    }
}
