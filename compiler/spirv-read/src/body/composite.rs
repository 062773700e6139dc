//! Instructions that build, take apart and choose between values.

use shakedown_ir::{self as ir, Opcode, Operand, Swizzle};
use smallvec::SmallVec;
use spirv::Op;

use super::{Body, Operands};
use crate::binary::{Id, exactly, leading};
use crate::error::{Read, ensure};
use crate::{Rule, Type, TypeId};

/// A component of a shuffle that has no source.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

impl Body<'_> {
    pub(super) fn composite(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        let result = match op {
            Op::CompositeConstruct => self.composite_construct(ty, ids),
            Op::CompositeConstructReplicateEXT => {
                let ([part], count) =
                    (exactly(ids)?, self.module.part_count(ty).unwrap_or(1) as usize);
                self.progress.budget.spend(count)?;
                self.composite_construct(ty, &vec![part; count])
            }
            Op::CompositeExtract => {
                let ([whole], indices) = leading(ids)?;
                let (whole, whole_type) = self.typed(whole)?;
                ensure(self.part_at(whole_type, indices)? == ty, Rule::ResultType)?;
                indices.iter().try_fold(whole, |whole, &index| self.extract(whole, index))
            }
            Op::CompositeInsert => self.composite_insert(ty, ids),
            Op::VectorExtractDynamic => {
                let [vector, index] = self.operands(ids)?;
                let index = self.index(index)?;
                self.append(Opcode::ExtractDynamic, &[vector, index])
            }
            Op::VectorInsertDynamic => {
                let [vector, component, index] = self.operands(ids)?;
                let index = self.index(index)?;
                let changed = self.append(Opcode::InsertDynamic, &[vector, component, index])?;
                let count = self.uint(self.numeric_of(vector)?.rows.into());
                let index = self.unsigned(index)?;
                let is_outside = self.op(ir::Op::GreaterEqual, &[index, count])?;
                self.undefined_if(is_outside, changed)
            }
            Op::VectorShuffle => self.shuffle(ty, ids),
            Op::CopyLogical => {
                ensure(self.module.is_at_least(4), Rule::Version)?;
                let [value] = self.operands(ids)?;
                self.copy_logical(value, self.value_type(ty)?)
            }
            Op::Select => self.select(ty, ids),
            _ => return Ok(None),
        };
        result.map(Some)
    }

    /// Structs that keep their names differ in the IR too.
    fn copy_logical(&mut self, value: Operand, ty: ir::Type) -> Read<Operand> {
        let (source, types) = (self.builder.type_of(value), &self.builder.shader().types);
        if source == ty {
            return Ok(value);
        }
        let count = types.default_part_count(ty).filter(|_| ty.numeric().is_none());
        let count = count.filter(|&it| types.default_part_count(source) == Some(it));
        let parts = (0..count.ok_or(Rule::ResultType)?).map(|index| {
            let wanted = self.builder.shader().types.part(ty, index).ok_or(Rule::ResultType)?;
            self.extract(value, index).and_then(|part| self.copy_logical(part, wanted))
        });
        let parts = parts.collect::<Read<Operands>>()?;
        self.construct(ty, &parts)
    }

    fn part_at(&self, whole: TypeId, indices: &[u32]) -> Read<TypeId> {
        ensure(!indices.is_empty(), Rule::WordCount)?;
        indices.iter().try_fold(whole, |ty, &index| self.module.part(ty, index))
    }

    fn composite_construct(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let is_filled = matches!(self.module.declarations[ty], Type::CooperativeMatrix { .. });
        let count =
            self.module.part_count(ty).or(is_filled.then_some(1)).ok_or(Rule::ResultType)?;
        let parts = if self.module.numeric(ty).is_some_and(|it| it.is_vector()) {
            ensure(ids.len() >= 2, Rule::WordCount)?;
            self.values_of(ids)?
        } else {
            ensure(ids.len() == count as usize, Rule::WordCount)?;
            let part = |(index, &id)| self.value_of_type(id, self.module.part(ty, index)?);
            (0..).zip(ids).map(part).collect::<Read<_>>()?
        };
        self.construct(self.value_type(ty)?, &parts)
    }

    fn composite_insert(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let ([part, whole], indices) = leading(ids)?;
        let part = self.value_of_type(part, self.part_at(ty, indices)?)?;
        let mut around = Operands::from_slice(&[self.value_of_type(whole, ty)?]);
        for (depth, &index) in indices[..indices.len() - 1].iter().enumerate() {
            around.push(self.extract(around[depth], index)?);
        }
        let mut outwards = around.into_iter().zip(indices).rev();
        outwards
            .try_fold(part, |part, (whole, &at)| self.append(Opcode::Insert(at), &[whole, part]))
    }

    fn shuffle(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let (sources, components) = leading::<2>(ids)?;
        let sources @ [first, second] = self.operands(&sources)?;
        let available = self.numeric_of(first)?.rows + self.numeric_of(second)?.rows;
        let pick = |&component| match component {
            UNDEFINED_COMPONENT => Ok(0),
            _ => ensure(component < available.into(), Rule::Index).map(|()| component as u8),
        };
        let picked: SmallVec<[u8; 4]> = components.iter().map(pick).collect::<Read<_>>()?;
        let swizzle = Swizzle::new(&picked).ok_or(Rule::WordCount)?;
        let mut result = self.append(Opcode::Shuffle(swizzle), &sources)?;
        for (index, _) in (0..).zip(components).filter(|&(_, &it)| it == UNDEFINED_COMPONENT) {
            let poison = self.builder.poison(ir::Type::scalar(self.result_numeric(ty)?.kind));
            result = self.append(Opcode::Insert(index), &[result, poison])?;
        }
        Ok(result)
    }

    fn select(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        let [condition, if_true, if_false] = exactly(ids)?;
        self.value_type(ty)?;
        let condition = self.value(condition)?;
        let (if_true, if_false) =
            (self.value_of_type(if_true, ty)?, self.value_of_type(if_false, ty)?);
        let is_of_wholes = self.builder.type_of(condition) == ir::Type::BOOL
            && self.module.part_count(ty).is_some();
        ensure(!is_of_wholes || self.module.is_at_least(4), Rule::Version)?;
        let result = self.builder.select(condition, if_true, if_false);
        self.accepted(result)
    }
}
