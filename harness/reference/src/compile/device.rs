//! Translates the builtins of Vulkan's extensions.

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{
    Argument, Basic, BinaryOp, BuiltinVariable, Callee, DeviceFunction, Expr, ExprKind, Precision,
    TypeId, Unit,
};
use smallvec::SmallVec;

use super::Compiler;
use super::expr::basic;
use crate::arithmetic::{Function, Operation};
use crate::code::Instruction;
use crate::collective::{BallotFunction, Collective, Exchange};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::scalar::ScalarType;
use crate::scope::{ACQUIRE_RELEASE, SUBGROUP, Writes};
use crate::value::Value;

/// What a device's function computes, if it is a dot product of integers.
fn integer_dot(function: DeviceFunction) -> Option<Function> {
    use DeviceFunction::{DotAccSat, DotPacked4x8, DotPacked4x8AccSat, IntegerDot};
    match function {
        IntegerDot | DotAccSat => Some(Function::IntegerDot { is_packed: false }),
        DotPacked4x8 | DotPacked4x8AccSat => Some(Function::IntegerDot { is_packed: true }),
        _ => None,
    }
}

/// The memory that a barrier of a subgroup orders, and whether it waits for the others.
fn subgroup_barrier(function: DeviceFunction) -> Option<(Writes, bool)> {
    Some(match function {
        DeviceFunction::SubgroupBarrier => (Writes::ALL, true),
        DeviceFunction::SubgroupMemoryBarrier => (Writes::ALL, false),
        DeviceFunction::SubgroupMemoryBarrierBuffer => (Writes::BUFFERS, false),
        DeviceFunction::SubgroupMemoryBarrierShared => (Writes::SHARED, false),
        DeviceFunction::SubgroupMemoryBarrierImage => (Writes::IMAGES, false),
        _ => return None,
    })
}

/// The instruction for a function that has one of its own.
fn instruction(function: DeviceFunction) -> Option<Instruction> {
    Some(match function {
        DeviceFunction::ControlBarrier => Instruction::ScopedBarrier { waits: true },
        DeviceFunction::ScopedMemoryBarrier => Instruction::ScopedBarrier { waits: false },
        DeviceFunction::Demote => Instruction::Demote,
        DeviceFunction::TerminateInvocation => Instruction::Discard,
        DeviceFunction::HelperInvocation => Instruction::IsHelper,
        _ => Instruction::Ballot(BallotFunction::of(function)?),
    })
}

/// Whether it lets other invocations change memory.
pub(super) fn is_barrier(function: DeviceFunction) -> bool {
    matches!(function, DeviceFunction::SubgroupBarrier | DeviceFunction::ControlBarrier)
}

pub(crate) fn is_known_function(function: DeviceFunction) -> bool {
    use DeviceFunction::{Assume, Expect, NonUniform, SubpassLoad};
    matches!(function, NonUniform | Expect | Assume | SubpassLoad)
        || integer_dot(function).is_some()
        || Collective::of(function).is_some()
        || subgroup_barrier(function).is_some()
        || instruction(function).is_some()
}

/// Whether it matters anywhere which invocations of a subgroup run together.
pub(super) fn has_tangles(unit: &Unit) -> bool {
    unit.exprs.iter().any(|(_, expr)| {
        matches!(expr.kind, ExprKind::Call { callee: Callee::Device(it), .. }
            if is_barrier(it) || Collective::of(it).is_some())
    })
}

pub(super) fn is_of_subgroups(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::*;
    matches!(
        builtin,
        SubgroupSize
            | SubgroupInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
    )
}

impl Compiler<'_> {
    pub(super) fn device_call(&mut self, expr: &Expr, function: DeviceFunction, all: &[Argument]) {
        let (span, stage) = (expr.span, self.unit.stage);
        let collective = Collective::of(function);
        let needs_subgroup = match collective {
            Some(collective) => stage != Stage::Fragment || !collective.is_of_quads(),
            None => BallotFunction::of(function).is_some(),
        };
        match function {
            DeviceFunction::NonUniform | DeviceFunction::Expect => {
                self.value(all[0].expr);
                all[1..].iter().for_each(|expected| self.evaluate(expected.expr, false));
            }
            DeviceFunction::SubpassLoad => self.subpass_load(all[0].expr, span),
            DeviceFunction::Assume => {
                let to_end = self.branch(all[0].expr, true);
                self.emit(Instruction::Fault(Fault::Undefined(HazardCause::FalseAssumption)), span);
                self.land(to_end);
            }
            _ if needs_subgroup && stage != Stage::Compute => {
                all.iter().for_each(|argument| self.evaluate(argument.expr, false));
                self.push_neighbours(expr.ty, span);
            }
            _ => {
                self.arguments(all);
                let instruction = match collective {
                    Some(collective) => Some(self.exchange(expr, collective, all)),
                    None => self.device_instruction(expr, function, all),
                };
                self.emit(instruction.unwrap_or(Instruction::UNSUPPORTED), span);
            }
        }
    }

    /// Pushes a value that depends on the subgroups of a draw.
    pub(super) fn push_neighbours(&mut self, ty: TypeId, span: Span) {
        let (fault, count) = (Fault::Open(Reason::Neighbours), self.size(ty));
        self.emit(Instruction::PushFault { fault, count }, span);
    }

    fn exchange(&self, expr: &Expr, collective: Collective, all: &[Argument]) -> Instruction {
        let value = all.first().map(|it| basic(it.parameter_type));
        let scalar = Basic::scalar(value.map_or(ScalarType::BOOL, |it| it.scalar));
        let (function, result) = match collective {
            Collective::Combine(function, _) => (function, scalar),
            _ => (Function::Binary(BinaryOp::Equal), Basic::scalar(ScalarType::BOOL)),
        };
        let precision =
            all.first().and_then(|it| self.precision(it.expr)).unwrap_or(Precision::High);
        Instruction::Exchange(Exchange {
            collective,
            step: Operation { precision, ..Operation::new(function, &[scalar; 2], result) },
            components: value.map_or(0, |it| it.rows),
            extras: all.len().saturating_sub(1) as u8,
            results: basic(expr.ty).rows,
        })
    }

    /// The instruction for a function whose arguments are on the stack.
    fn device_instruction(
        &mut self,
        expr: &Expr,
        function: DeviceFunction,
        all: &[Argument],
    ) -> Option<Instruction> {
        if let Some((storage, waits)) = subgroup_barrier(function) {
            for &operand in &[SUBGROUP, SUBGROUP, storage.0, ACQUIRE_RELEASE][usize::from(!waits)..]
            {
                self.emit(Instruction::Push(Value::from_uint(operand)), expr.span);
            }
            return Some(Instruction::ScopedBarrier { waits });
        }
        let Some(dot) = integer_dot(function) else { return instruction(function) };
        let operands: SmallVec<[Basic; 4]> =
            all.iter().map(|it| basic(it.parameter_type)).collect();
        Some(Instruction::Compute(Operation::new(dot, &operands, basic(expr.ty))))
    }
}
