//! Declares constants.

use shakedown_ir::{ConstantId, Lane, Numeric, Opcode, Scalar, Shader, SpecId, SpecKind};
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, Op};

use super::{Definition, Parsed};
use crate::binary::{Id, Instruction, exactly, leading, number};
use crate::error::{Read, ensure};
use crate::limits::MAX_CONSTANT_DEPTH;
use crate::{Feature, Purpose, Rule, Specialization, TypeId};

impl Parsed<'_> {
    pub(super) fn declare_constant(&mut self, index: usize, shader: &mut Shader) -> Read {
        let Instruction { site, operands } = self.instructions[index];
        let ([ty, id], operands) = leading(operands)?;
        let (op, ty) = (site.op, self.ty(ty)?);
        let definition = match op {
            Op::ConstantTrue | Op::ConstantFalse | Op::Constant => {
                Definition::Constant(ty, self.scalar(op, ty, operands, shader)?)
            }
            Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant => {
                let default = self.scalar(op, ty, operands, shader)?;
                self.settable(id, ty, default, shader)
            }
            Op::ConstantNull | Op::Undef => {
                let ([], value_type) = (exactly(operands)?, self.value_type(ty, shader)?);
                let is_null = op == Op::ConstantNull;
                ensure(!is_null || !self.facts(ty).has_opaque, Rule::ResultType)?;
                let constants = &mut shader.constants;
                Definition::Constant(
                    ty,
                    if is_null { constants.null(value_type) } else { constants.poison(value_type) },
                )
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let spec = self.composite(ty, operands, shader)?;
                self.derived(ty, spec, index, operands, shader)?
            }
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                let ([part], count) =
                    (exactly(operands)?, self.part_count(ty).unwrap_or(1) as usize);
                self.budget.spend(count)?;
                let spec = self.composite(ty, &vec![part; count], shader)?;
                self.derived(ty, spec, index, operands, shader)?
            }
            Op::SpecConstantOp => {
                let (spec, ids) = self.specialized_operation(ty, operands, shader)?;
                self.derived(ty, spec, index, ids, shader)?
            }
            _ => return Err(Feature::Instruction(op).into()),
        };
        self.define(id, definition)?;
        if self.annotations.decorations(id, None).builtin() == Some(BuiltIn::WorkgroupSize) {
            self.declare_workgroup_size(id, ty, shader)?;
        }
        Ok(())
    }

    fn scalar(&self, op: Op, ty: TypeId, words: &[u32], shader: &mut Shader) -> Read<ConstantId> {
        let ty = self.numeric(ty).filter(|it| it.is_scalar()).ok_or(Rule::ResultType)?;
        let is_number = matches!(op, Op::Constant | Op::SpecConstant);
        ensure(is_number == (ty.kind != Scalar::BOOL), Rule::ResultType)?;
        if is_number {
            return Ok(shader.constants.splat(ty, Lane::from_bits(number(words, ty.kind.bits())?)));
        }
        let [] = exactly(words)?;
        Ok(shader.constants.bool(matches!(op, Op::ConstantTrue | Op::SpecConstantTrue)))
    }

    fn settable(
        &mut self,
        id: Id,
        ty: TypeId,
        default: ConstantId,
        shader: &mut Shader,
    ) -> Definition {
        let Some(lanes) = shader.constants[default].lanes() else {
            return Definition::Constant(ty, default);
        };
        let number = self.annotations.decorations(id, None).get(Decoration::SpecId);
        let (name, bits) = (self.annotations.name(id, None), lanes[0].bits().unwrap_or(0));
        let definition = match (number, self.purpose) {
            (Some(number), Purpose::Rewriting) => {
                Definition::Specialized(ty, shader.spec_leaf(number, &name, default))
            }
            (Some(number), Purpose::Running(given))
                if let Some(&(_, bits)) = given.iter().rfind(|it| it.0 == number) =>
            {
                let value = Lane::from_specialization(bits, lanes.ty().kind);
                Definition::Constant(ty, shader.constants.splat(lanes.ty(), value))
            }
            _ => Definition::Constant(ty, default),
        };
        let declared = Specialization { id: number, name, kind: lanes.ty().kind, default: bits };
        self.declarations.specializations.push(declared);
        definition
    }

    /// A constant that is made of the constants `ids`. It has no `spec` if only instructions can make it.
    fn derived(
        &self,
        ty: TypeId,
        spec: Option<SpecId>,
        index: usize,
        ids: &[Id],
        shader: &Shader,
    ) -> Read<Definition> {
        if let Some(id) = spec {
            let spec = shader.spec(id);
            ensure(spec.ty == self.data_type(ty)?, Rule::ResultType)?;
            return Ok(match spec.kind {
                SpecKind::Constant => Definition::Constant(ty, spec.default),
                _ => Definition::Specialized(ty, id),
            });
        }
        let depths = ids.iter().map(|&id| match self.definition(id) {
            Ok(Definition::Computed { depth, .. }) => depth,
            _ => 0,
        });
        let depth = 1 + depths.max().unwrap_or(0);
        ensure(depth <= MAX_CONSTANT_DEPTH, Feature::Growth)?;
        Ok(Definition::Computed { ty, instruction: index as u32, depth })
    }

    fn composite(&self, ty: TypeId, ids: &[Id], shader: &mut Shader) -> Read<Option<SpecId>> {
        let whole = self.value_type(ty, shader)?;
        let is_filled = shader.types.cooperative_component(whole).is_some();
        let count = self.part_count(ty).or(is_filled.then_some(1)).ok_or(Rule::ResultType)?;
        ensure(ids.len() == count as usize, Rule::WordCount)?;
        for (index, &id) in (0..).zip(ids) {
            ensure(self.constant_type(id)? == self.part(ty, index)?, Rule::OperandType)?;
        }
        let parts = self.specs(ids, shader)?.filter(|_| shader.types.part_count(whole).is_some());
        let built = parts.map(|parts| shader.spec_operation(Opcode::Construct, &parts, whole));
        Ok(built.transpose().map_err(|_| Rule::OperandType)?)
    }

    fn declare_workgroup_size(&mut self, id: Id, ty: TypeId, shader: &mut Shader) -> Read {
        let fits = |ty: Numeric| ty.rows == 3 && matches!(ty.kind, Scalar::INT | Scalar::UINT);
        ensure(self.numeric(ty).is_some_and(fits), Rule::BuiltinType)?;
        let whole = self.parameter(id, shader)?;
        let mut part = |at| {
            shader
                .spec_operation(Opcode::Extract(at), &[whole], None)
                .map_err(|_| Rule::BuiltinType)
        };
        self.workgroup_size = Some([part(0)?, part(1)?, part(2)?]);
        Ok(())
    }

    /// The type of a constant of any kind.
    pub(crate) fn constant_type(&self, id: Id) -> Read<TypeId> {
        Ok(self.definition(id)?.constant_type().ok_or(Rule::NotConstant)?)
    }

    /// `None` if one of the constants has to be computed.
    pub(super) fn specs(
        &self,
        ids: &[Id],
        shader: &mut Shader,
    ) -> Read<Option<SmallVec<[SpecId; 4]>>> {
        let spec = |&id: &Id| match self.definition(id)? {
            Definition::Constant(_, constant) => Ok(Some(shader.spec_constant(constant))),
            Definition::Specialized(_, spec) => Ok(Some(spec)),
            Definition::Computed { .. } => Ok(None),
            _ => Err(Rule::NotConstant.into()),
        };
        ids.iter().map(spec).collect()
    }

    /// A constant that a type or a mode names.
    pub(super) fn parameter(&self, id: Id, shader: &mut Shader) -> Read<SpecId> {
        let known = self.specs(&[id], shader)?;
        Ok(known.ok_or(Feature::Other("sizes that only a device can compute"))?[0])
    }

    /// The value of an integer constant that nothing can change.
    pub(crate) fn integer(&self, id: Id, shader: &Shader) -> Read<i64> {
        let Definition::Constant(_, constant) = self.definition(id)? else {
            self.constant_type(id)?;
            return Err(Feature::Other("specialised scopes, semantics and other options").into());
        };
        Ok(shader.constants[constant].integer().ok_or(Rule::OperandType)?)
    }
}

/// The default of an integer, which must be above 0.
pub(super) fn default_size(size: SpecId, shader: &Shader) -> Option<u32> {
    let default = shader.constants[shader.spec(size).default].integer()?;
    u32::try_from(default).ok().filter(|&it| it > 0)
}
