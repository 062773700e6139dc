//! The instructions that reach other invocations or the pipeline.

use shakedown_ir::{
    DeviceFunction, Environment, Granularity, Intrinsic, Operand, Scalar, Stage, Type,
};
use spirv::{Capability, Op, Scope};

use super::Body;
use crate::binary::{Id, exactly};
use crate::error::{Read, ensure};
use crate::{Feature, Rule, TypeId};

impl Body<'_> {
    pub(super) fn barrier(&mut self, op: Op, ids: &[Id]) -> Read {
        let (ordering, function, plain) = if op == Op::MemoryBarrier {
            let [scope, semantics] = exactly(ids)?;
            (
                self.ordering(&[scope], &[semantics])?,
                DeviceFunction::ScopedMemoryBarrier,
                Some(Intrinsic::MemoryBarrier),
            )
        } else {
            let ([execution, memory, semantics], shader) = (exactly(ids)?, self.builder.shader());
            let is_of_group = self.option(execution)? == Scope::Workgroup as u32;
            let has_groups = shader.stage.has_work_groups() || shader.stage == Stage::TessControl;
            let may_be_anywhere = self.module.is_at_least(3)
                && (shader.environment == Environment::OpenGl || !is_of_group);
            ensure(has_groups || may_be_anywhere, Rule::Stage)?;
            (
                self.ordering(&[execution, memory], &[semantics])?,
                DeviceFunction::ControlBarrier,
                is_of_group.then_some(Intrinsic::ControlBarrier),
            )
        };
        match plain.filter(|_| !self.module.is_rewritten()) {
            Some(intrinsic) => self.intrinsic(intrinsic, &[]).map(drop),
            None => self.device(function, &ordering, Type::Void).map(drop),
        }
    }

    pub(super) fn geometry_output(&mut self, op: Op, ids: &[Id]) -> Read {
        self.require_stage(Stage::Geometry)?;
        let stream = if matches!(op, Op::EmitVertex | Op::EndPrimitive) {
            exactly::<0>(ids).map(|[]| 0)?
        } else {
            self.module.require(Capability::GeometryStreams)?;
            self.module.integer(exactly::<1>(ids)?[0], self.builder.shader())?
        };
        let emits = matches!(op, Op::EmitVertex | Op::EmitStreamVertex);
        let intrinsic = if emits { Intrinsic::EmitVertex } else { Intrinsic::EndPrimitive };
        let stream = self.builder.int(stream as i32);
        self.intrinsic(intrinsic, &[stream]).map(drop)
    }

    pub(super) fn across_invocations(
        &mut self,
        op: Op,
        _: TypeId,
        ids: &[Id],
    ) -> Read<Option<Operand>> {
        use Granularity::{Any, Coarse, Fine};
        use Intrinsic::{DerivativeWidth, DerivativeX, DerivativeY};

        let intrinsic = match op {
            Op::DPdx => DerivativeX(Any),
            Op::DPdy => DerivativeY(Any),
            Op::Fwidth => DerivativeWidth(Any),
            Op::DPdxFine => DerivativeX(Fine),
            Op::DPdyFine => DerivativeY(Fine),
            Op::FwidthFine => DerivativeWidth(Fine),
            Op::DPdxCoarse => DerivativeX(Coarse),
            Op::DPdyCoarse => DerivativeY(Coarse),
            Op::FwidthCoarse => DerivativeWidth(Coarse),
            Op::SubgroupAnyKHR => Intrinsic::VoteAny,
            Op::SubgroupAllKHR => Intrinsic::VoteAll,
            Op::SubgroupAllEqualKHR => Intrinsic::VoteEqual,
            _ => return Ok(None),
        };
        let [value] = self.operands(ids)?;
        if let DerivativeX(from) | DerivativeY(from) | DerivativeWidth(from) = intrinsic {
            self.require_derivatives()?;
            let kind = self.numeric_of(value)?.kind;
            ensure(matches!(kind, Scalar::FLOAT | Scalar::FLOAT16), Rule::OperandType)?;
            if from != Any {
                self.module.require(Capability::DerivativeControl)?;
            }
        } else {
            self.module.require(Capability::SubgroupVoteKHR)?;
            let is_bool = self.builder.type_of(value) == Type::BOOL;
            ensure(is_bool, Feature::Other("votes on anything but a bool"))?;
        }
        self.intrinsic(intrinsic, &[value]).map(Some)
    }
}
