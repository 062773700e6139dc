//! Translates the builtins of Vulkan's extensions.

use shakedown_typed_tree::{Argument, Basic, DeviceFunction, Expr};
use smallvec::SmallVec;

use super::Compiler;
use super::expr::basic;
use crate::arithmetic::{Function, Operation};
use crate::code::Instruction;
use crate::hazard::{Fault, HazardCause};

/// What a device's function computes, if it is a dot product of integers.
fn integer_dot(function: DeviceFunction) -> Option<Function> {
    use DeviceFunction::{DotAccSat, DotPacked4x8, DotPacked4x8AccSat, IntegerDot};
    match function {
        IntegerDot | DotAccSat => Some(Function::IntegerDot { is_packed: false }),
        DotPacked4x8 | DotPacked4x8AccSat => Some(Function::IntegerDot { is_packed: true }),
        _ => None,
    }
}

/// Whether it changes nothing that an expression can see.
pub(super) fn is_pure(function: DeviceFunction) -> bool {
    use DeviceFunction::{Assume, Expect, NonUniform};
    integer_dot(function).is_some() || matches!(function, NonUniform | Expect | Assume)
}

pub(crate) fn is_known_function(function: DeviceFunction) -> bool {
    is_pure(function)
}

impl Compiler<'_> {
    pub(super) fn device_call(&mut self, expr: &Expr, function: DeviceFunction, all: &[Argument]) {
        let span = expr.span;
        match function {
            DeviceFunction::NonUniform | DeviceFunction::Expect => {
                self.value(all[0].expr);
                all[1..].iter().for_each(|expected| self.evaluate(expected.expr, false));
            }
            DeviceFunction::Assume => {
                let to_end = self.branch(all[0].expr, true);
                self.emit(Instruction::Fault(Fault::Undefined(HazardCause::FalseAssumption)), span);
                self.land(to_end);
            }
            _ => {
                self.arguments(all);
                let instruction = self.device_instruction(expr, function, all);
                self.emit(instruction.unwrap_or(Instruction::UNSUPPORTED), span);
            }
        }
    }

    /// The instruction for a function whose arguments are on the stack.
    fn device_instruction(
        &self,
        expr: &Expr,
        function: DeviceFunction,
        all: &[Argument],
    ) -> Option<Instruction> {
        let operands: SmallVec<[Basic; 4]> =
            all.iter().map(|it| basic(it.parameter_type)).collect();
        Some(Instruction::Compute(Operation::new(
            integer_dot(function)?,
            &operands,
            basic(expr.ty),
        )))
    }
}
