//! The instructions of extensions that are each one device function of the IR.

mod table;

use shakedown_ir::{self as ir, DeviceFunction as F, Operand, Scalar};
use spirv::{Capability, Op, Scope};

use super::memory::{Location, Pointer};
use super::{Body, Operands};
use crate::binary::{Id, exactly, leading, text};
use crate::error::{Read, ensure};
use crate::operations::Signedness::{self, Signed, Unsigned};
use crate::{Feature, Rule, TypeId};
use table::{Argument, Gives, Row, row};

/// How an integer dot product reads its two vectors, and whether it saturates a sum with a third.
fn dot_product(op: Op) -> Option<([Signedness; 2], bool)> {
    Some(match op {
        Op::SDot | Op::SDotAccSat => ([Signed, Signed], op != Op::SDot),
        Op::UDot | Op::UDotAccSat => ([Unsigned, Unsigned], op != Op::UDot),
        Op::SUDot | Op::SUDotAccSat => ([Signed, Unsigned], op != Op::SUDot),
        _ => return None,
    })
}

/// Whether an instruction of an extension starts with a type and a result, if it is known.
pub(crate) fn has_result(op: Op) -> Option<bool> {
    match op {
        Op::CooperativeMatrixStoreKHR => Some(false),
        Op::CooperativeMatrixLoadKHR
        | Op::CooperativeMatrixMulAddKHR
        | Op::CooperativeMatrixLengthKHR
        | Op::SubgroupAllKHR
        | Op::SubgroupAnyKHR
        | Op::SubgroupAllEqualKHR
        | Op::GroupNonUniformRotateKHR
        | Op::AtomicFAddEXT
        | Op::AtomicFMinEXT
        | Op::AtomicFMaxEXT
        | Op::ReadClockKHR
        | Op::ConvertUToAccelerationStructureKHR
        | Op::CompositeConstructReplicateEXT
        | Op::ExtInstWithForwardRefsKHR => Some(true),
        _ if dot_product(op).is_some() => Some(true),
        _ => row(op).map(|row| row.gives != Gives::Nothing),
    }
}

impl Body<'_> {
    pub(super) fn device_statement(&mut self, op: Op, mut ids: &[Id]) -> Read {
        if op == Op::CooperativeMatrixStoreKHR {
            return self.store_cooperative(ids);
        }
        // A stage has only one payload for its meshes, so the IR need not name it.
        if let (Op::EmitMeshTasksEXT, &[_, _, _, payload]) = (op, ids) {
            self.pointer(payload).and_then(|it| self.locate(&it))?;
            ids = &ids[..3];
        }
        let row = row(op).ok_or(Feature::Instruction(op))?;
        match self.arguments(&row, ids)? {
            (arguments, Some(place)) => {
                self.device_access(row.function, &place, &arguments, ir::Type::Void)
            }
            (arguments, None) => self.device(row.function, &arguments, ir::Type::Void),
        }
        .map(drop)
    }

    pub(super) fn device_result(
        &mut self,
        op: Op,
        ty: TypeId,
        ids: &[Id],
    ) -> Read<Option<Operand>> {
        if op == Op::ReadClockKHR {
            return self.clock(ty, ids).map(Some);
        }
        if let Some((signs, saturates)) = dot_product(op) {
            return self.integer_dot(signs, saturates, ty, ids).map(Some);
        }
        let Some(row) = row(op) else { return Ok(None) };
        let (arguments, _) = self.arguments(&row, ids)?;
        let kind = if let Gives::Integer(kind) = row.gives { Some(kind) } else { None };
        self.device_as(row.function, &arguments, kind, ty).map(Some)
    }

    fn arguments(&mut self, row: &Row, ids: &[Id]) -> Read<(Operands, Option<Pointer>)> {
        self.module.require_any(row.capabilities)?;
        ensure(
            row.stages.is_empty() || row.stages.contains(&self.builder.shader().stage),
            Rule::Stage,
        )?;
        ensure(ids.len() == row.arguments.len(), Rule::WordCount)?;
        let (mut arguments, mut place) = (Operands::new(), None);
        for (&argument, &id) in row.arguments.iter().zip(ids) {
            arguments.push(match argument {
                Argument::Same => self.value(id)?,
                Argument::Int => self.value(id).and_then(|it| self.signed(it))?,
                Argument::Uint => self.value(id).and_then(|it| self.unsigned(it))?,
                Argument::Query => self.pointer(id).and_then(|it| self.load(&it))?,
                Argument::Committed => self.option(id).map(|it| self.builder.bool(it != 0))?,
                Argument::Payload => {
                    place = Some(self.pointer(id)?);
                    continue;
                }
            });
        }
        Ok((arguments, place))
    }

    /// A result of type `ty`, which the IR has as integers of `kind` if that is given.
    pub(super) fn device_as(
        &mut self,
        function: F,
        arguments: &[Operand],
        kind: Option<Scalar>,
        ty: TypeId,
    ) -> Read<Operand> {
        let Some(kind) = kind else {
            return self.device(function, arguments, self.value_type(ty)?);
        };
        let stated = Some(self.result_numeric(ty)?).filter(|it| it.kind.is_integer());
        let stated = stated.ok_or(Rule::ResultType)?;
        let result = self.device(function, arguments, stated.with_kind(kind).into())?;
        self.convert(result, stated.kind)
    }

    pub(super) fn device_access(
        &mut self,
        function: F,
        pointer: &Pointer,
        arguments: &[Operand],
        ty: ir::Type,
    ) -> Read<Operand> {
        let Location::Place(root, path) = self.locate(pointer)? else {
            return Err(Rule::StorageClass.into());
        };
        let result = self.builder.device_access(function, root, &path, arguments, ty);
        self.accepted(result)
    }

    fn clock(&mut self, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        self.module.require(Capability::ShaderClockKHR)?;
        let ([scope], is_split) = (exactly(ids)?, self.result_numeric(ty)?.is_vector());
        let function = match (Scope::from_u32(self.option(scope)?), is_split) {
            (Some(Scope::Subgroup), false) => F::Clock,
            (Some(Scope::Subgroup), true) => F::Clock2x32,
            (Some(Scope::Device), false) => F::ClockRealtime,
            (Some(Scope::Device), true) => F::ClockRealtime2x32,
            _ => return Err(Rule::Literal.into()),
        };
        self.device_as(function, &[], None, ty)
    }

    fn integer_dot(
        &mut self,
        signs: [Signedness; 2],
        saturates: bool,
        ty: TypeId,
        ids: &[Id],
    ) -> Read<Operand> {
        self.module.require(Capability::DotProduct)?;
        let (ids, format) =
            ids.split_at_checked(2 + usize::from(saturates)).ok_or(Rule::WordCount)?;
        let function = match (format, saturates) {
            ([], false) => F::IntegerDot,
            ([], true) => F::DotAccSat,
            ([0], false) => F::DotPacked4x8,
            ([0], true) => F::DotPacked4x8AccSat,
            _ => return Err(Rule::Literal.into()),
        };
        // The sum is signed if the first vector is.
        let mut arguments = self.values_of(ids)?;
        for (argument, sign) in arguments.iter_mut().zip([signs[0], signs[1], signs[0]]) {
            *argument = self.reinterpret(*argument, sign)?;
        }
        let kind = signs[0].of(self.result_numeric(ty)?.kind)?;
        let is_usual = kind.bits() == self.numeric_of(arguments[0])?.kind.bits().max(u32::BITS);
        ensure(is_usual, Feature::Other("integer dot products of another width than GLSL's"))?;
        self.device_as(function, &arguments, Some(kind), ty)
    }

    pub(super) fn print(&mut self, ids: &[Id]) -> Read {
        let ([format], values) = leading(ids)?;
        let format = self.module.string(format)?;
        self.progress.budget.spend(format.len())?;
        let mut arguments = self.values_of(values)?;
        arguments.insert(0, self.builder.shader_mut().constants.string(&text(format)).into());
        self.device(F::DebugPrintf, &arguments, ir::Type::Void).map(drop)
    }
}
