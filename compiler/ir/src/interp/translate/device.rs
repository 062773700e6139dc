//! Translates the device functions that need no device, and refuses the others.

use super::instruction::MISFIT;
use super::{Body, Translated};
use crate::interp::Trap;
use crate::interp::code::{Action, Evaluation, LaneRange, Request};
use crate::{
    DeviceFunction, Instruction, Intrinsic, Numeric, Opcode, Root, Scalar, Stage, TextureOptions,
    Type,
};

/// The values of `gl_ScopeWorkgroup`, `gl_ScopeSubgroup` and `gl_ScopeInvocation`.
const WORK_GROUP: u32 = 2;
const SUBGROUP: u32 = 3;
const INVOCATION: u32 = 4;

impl Body<'_, '_> {
    pub(super) fn refuse_cooperative_matrices(&self) -> Translated {
        let (function, sizes) = (self.function, &self.outer.sizes);
        let touches_one = |instruction: &Instruction| {
            let variable = instruction.opcode().root().map(|root| self.type_of_root(root));
            let operands = instruction.operands().iter().map(|&it| self.type_of(it));
            operands.chain(variable).chain([instruction.ty()]).any(|ty| sizes.is_unknown(ty))
        };
        if sizes.has_unknown && function.values().any(|value| touches_one(&function[value])) {
            return Err(Trap::Unsupported("cooperative matrices"));
        }
        Ok(())
    }

    pub(super) fn type_of_root(&self, root: Root) -> Type {
        match root {
            Root::Local(id) => self.function[id].ty,
            Root::Global(id) => self.outer.shader.globals[id].ty,
        }
    }

    pub(super) fn device(
        &mut self,
        function: DeviceFunction,
        instruction: &Instruction,
        to: LaneRange,
    ) -> Translated {
        use DeviceFunction as F;

        let operands = instruction.operands();
        match function {
            F::NonUniform | F::Expect => self.concatenate(to, &operands[..1]),
            F::IntegerDot | F::DotAccSat | F::DotPacked4x8 | F::DotPacked4x8AccSat => {
                self.evaluate(instruction, to)
            }
            F::ControlBarrier => match self.known_index(operands[0], u32::MAX) {
                Some(WORK_GROUP) => self.barrier(),
                Some(SUBGROUP) => self.subgroup_barrier(),
                Some(INVOCATION) => Ok(()),
                _ => Err(Trap::Unsupported("barriers for more than a work group")),
            },
            F::SubpassLoad => {
                self.look_up(Intrinsic::TextureFetch(TextureOptions::empty()), to, operands)
            }
            F::SubgroupBarrier => self.subgroup_barrier(),
            F::Demote | F::HelperInvocation => {
                self.emit(if function == F::Demote {
                    Action::Demote
                } else {
                    Action::IsHelper(to.start)
                });
                Ok(())
            }
            // Every write is visible at once, and a `discard` follows the termination.
            F::ScopedMemoryBarrier
            | F::SubgroupMemoryBarrier
            | F::SubgroupMemoryBarrierBuffer
            | F::SubgroupMemoryBarrierShared
            | F::SubgroupMemoryBarrierImage
            | F::TerminateInvocation
            | F::Assume => Ok(()),
            _ => self.collective(function, to, operands),
        }
    }

    fn subgroup_barrier(&mut self) -> Translated {
        self.outer.setup.ok_or(Trap::Unsupported(DeviceFunction::SubgroupBarrier.name()))?;
        self.meet(Request::Wait);
        Ok(())
    }

    pub(super) fn barrier(&mut self) -> Translated {
        if self.outer.shader.stage != Stage::Compute {
            return Err(Trap::Unsupported("barriers outside compute shaders"));
        }
        self.outer.code.has_barrier = true;
        self.emit(Action::Barrier);
        Ok(())
    }

    /// An instruction that [`Opcode::evaluate`] computes.
    pub(super) fn evaluate(&mut self, instruction: &Instruction, to: LaneRange) -> Translated {
        let mut operands = Vec::new();
        for &operand in instruction.operands() {
            operands.push((self.as_numbers(self.type_of(operand))?, self.span(operand)?));
        }
        let opcode: Opcode = instruction.opcode().clone();
        let result = self.as_numbers(instruction.ty())?;
        self.emit(Action::Evaluate { to, what: Box::new(Evaluation { opcode, operands, result }) });
        Ok(())
    }

    /// A reference is held as its address.
    fn as_numbers(&self, ty: Type) -> Translated<Numeric> {
        match ty {
            Type::Numeric(numeric) => Ok(numeric),
            Type::Aggregate(_) => Ok(Numeric::scalar(Scalar::UINT64)),
            Type::Opaque(_) => Err(Trap::Unsupported("acceleration structures")),
            Type::Void => Err(MISFIT),
        }
    }
}
