//! The operations that SPIR-V can do on specialisation constants, and their defaults.

use crate::typing::{Typed, require};
use crate::{
    ConstantId, Lane, Lanes, Numeric, Op, Opcode, Scalar, Shader, SpecId, SpecKind, Type, TypeError,
};

/// An insertion spells out every part of its default, and no constant of SPIR-V has more.
const MAX_PARTS: u32 = u16::MAX as u32;

impl Op {
    /// Whether SPIR-V can do it to specialisation constants, if the first is of type `first`.
    pub fn is_specializable(self, first: Numeric) -> bool {
        if let Some(target) = self.conversion_target() {
            return !first.is_matrix() && target.is_floating() == first.kind.is_floating();
        }
        !first.kind.is_floating()
            && matches!(
                self,
                Self::Neg
                    | Self::Add
                    | Self::Sub
                    | Self::Mul
                    | Self::Div
                    | Self::Rem
                    | Self::Equal
                    | Self::NotEqual
                    | Self::Less
                    | Self::LessEqual
                    | Self::Greater
                    | Self::GreaterEqual
                    | Self::LogicalNot
                    | Self::LogicalAnd
                    | Self::LogicalOr
                    | Self::LogicalXor
                    | Self::Select
                    | Self::BitNot
                    | Self::BitAnd
                    | Self::BitOr
                    | Self::BitXor
                    | Self::ShiftLeft
                    | Self::ShiftRight
            )
    }
}

impl Shader {
    /// What an instruction would compute from specialisation constants. Only `Construct` needs
    /// `stated`. The error is [`TypeError::NotConstant`] if SPIR-V has no such constant.
    ///
    /// `Any`, `All`, `Choose` and vectors made of vectors are taken apart, and an operation on
    /// plain constants gives a plain constant.
    pub fn spec_operation(
        &mut self,
        opcode: Opcode,
        operands: &[SpecId],
        stated: impl Into<Option<Type>>,
    ) -> Result<SpecId, TypeError> {
        operands.iter().try_for_each(|&id| self.types.specs().get(id).map(drop))?;
        let stated = stated.into();
        let result = match (&opcode, operands) {
            (&Opcode::Op(op @ (Op::Any | Op::All)), &[vector]) => {
                let join = Opcode::Op(if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd });
                let components = self.spec_components(vector)?;
                require(components.len() > 1, TypeError::OperandType)?;
                components[1..].iter().try_fold(components[0], |left, &right| {
                    self.add_operation(join.clone(), &[left, right], None)
                })?
            }
            (Opcode::Choose, &[mut condition, if_true, if_false]) => {
                let ty = self.spec(if_true).ty.numeric().filter(|ty| !ty.is_matrix());
                let bools = ty.ok_or(TypeError::NotConstant)?.with_kind(Scalar::BOOL);
                if bools.is_vector() {
                    let copies = vec![condition; bools.components()];
                    condition =
                        self.add_operation(Opcode::Construct, &copies, Some(bools.into()))?;
                }
                self.add_operation(Opcode::Op(Op::Select), &[condition, if_true, if_false], None)?
            }
            (Opcode::Construct, _)
                if stated.and_then(Type::numeric).is_some_and(Numeric::is_vector) =>
            {
                let parts = operands.iter().map(|&part| self.spec_components(part));
                let parts = parts.collect::<Typed<Vec<_>>>()?.concat();
                self.add_operation(opcode, &parts, stated)?
            }
            _ => self.add_operation(opcode, operands, stated)?,
        };
        require(stated.is_none_or(|ty| ty == self.spec(result).ty), TypeError::ResultType)?;
        Ok(result)
    }

    /// The components of a vector, or anything else alone.
    fn spec_components(&mut self, whole: SpecId) -> Typed<Vec<SpecId>> {
        let Some(vector) = self.spec(whole).ty.numeric().filter(|ty| ty.is_vector()) else {
            return Ok(vec![whole]);
        };
        let extract = |index| self.add_operation(Opcode::Extract(index), &[whole], None);
        (0..vector.rows.into()).map(extract).collect()
    }

    fn add_operation(
        &mut self,
        opcode: Opcode,
        operands: &[SpecId],
        stated: Option<Type>,
    ) -> Typed<SpecId> {
        let defaults: Vec<_> = operands.iter().map(|&id| self.spec(id).default).collect();
        let default = self.default_of(&opcode, &defaults, stated)?;
        if operands.iter().all(|&id| self.spec(id).kind == SpecKind::Constant) {
            return Ok(self.spec_constant(default));
        }
        // `gl_WorkGroupSize.x` is then the very constant that sets the size, as a length too.
        if let (&Opcode::Extract(index), &[whole]) = (&opcode, operands)
            && let SpecKind::Operation { opcode: Opcode::Construct, operands } =
                &self.spec(whole).kind
        {
            return Ok(operands[index as usize]);
        }
        Ok(self.intern_spec(SpecKind::Operation { opcode, operands: operands.into() }, default))
    }

    fn default_of(
        &mut self,
        opcode: &Opcode,
        operands: &[ConstantId],
        stated: Option<Type>,
    ) -> Typed<ConstantId> {
        match (opcode, operands) {
            (&Opcode::Op(op), _) => {
                let operands = self.lanes_of(operands)?;
                let result = op.evaluate(&operands).ok_or(TypeError::OperandType)?;
                require(op.is_specializable(operands[0].ty()), TypeError::NotConstant)?;
                Ok(self.constants.numeric(result))
            }
            (Opcode::Construct, _) => {
                self.composite(stated.ok_or(TypeError::ResultType)?, operands)
            }
            (&Opcode::Extract(index), &[whole]) => {
                self.constant_part(whole, index).ok_or(TypeError::Index)
            }
            (&Opcode::Insert(index), &[whole, part]) => {
                let ty = self.constants[whole].ty;
                let count = self.types.part_count(ty).filter(|&count| count <= MAX_PARTS);
                let count = count.ok_or(TypeError::NotConstant)?;
                require(index < count, TypeError::Index)?;
                let parts = (0..count)
                    .map(|at| if at == index { Some(part) } else { self.constant_part(whole, at) });
                let parts: Vec<_> = parts.collect::<Option<_>>().ok_or(TypeError::Index)?;
                self.composite(ty, &parts)
            }
            (Opcode::Shuffle(swizzle), [_] | [_, _]) => {
                let vectors = self.lanes_of(operands)?;
                let kind = vectors[0].ty().kind;
                let fits = vectors.iter().all(|it| it.ty().is_vector() && it.ty().kind == kind);
                require(fits, TypeError::OperandType)?;
                let all = end_to_end(&vectors);
                let picked =
                    swizzle.components().iter().map(|&at| all.get(usize::from(at)).copied());
                let picked: Vec<_> = picked.collect::<Option<_>>().ok_or(TypeError::Index)?;
                self.numeric_constant(Numeric::vector(kind, picked.len() as u8), &picked)
            }
            (Opcode::Extract(_) | Opcode::Insert(_) | Opcode::Shuffle(_), _) => {
                Err(TypeError::OperandCount)
            }
            _ => Err(TypeError::NotConstant),
        }
    }

    fn composite(&mut self, ty: Type, parts: &[ConstantId]) -> Typed<ConstantId> {
        let count = self.types.part_count(self.types.value_type(ty)?);
        require(
            count.ok_or(TypeError::NotConstant)? as usize == parts.len(),
            TypeError::OperandCount,
        )?;
        let fits = |(index, &part)| self.types.part(ty, index) == Some(self.constants[part].ty);
        require((0..).zip(parts).all(fits), TypeError::OperandType)?;
        match ty.numeric() {
            Some(ty) => self.numeric_constant(ty, &end_to_end(&self.lanes_of(parts)?)),
            None => Ok(self.constants.aggregate(ty, parts)),
        }
    }

    fn numeric_constant(&mut self, ty: Numeric, lanes: &[Lane]) -> Typed<ConstantId> {
        Ok(self.constants.numeric(Lanes::new(ty, lanes).ok_or(TypeError::OperandCount)?))
    }

    fn lanes_of(&self, constants: &[ConstantId]) -> Typed<Vec<Lanes>> {
        constants
            .iter()
            .map(|&id| self.constants[id].lanes().ok_or(TypeError::OperandType))
            .collect()
    }
}

fn end_to_end(values: &[Lanes]) -> Vec<Lane> {
    values.iter().flat_map(|value| value.iter().copied()).collect()
}
