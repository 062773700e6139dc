//! Compares a module's `NoContraction` with the operations that feed a `precise` variable.
//!
//! The passes leave no trace of the source's expressions, so the operations are counted in the IR.
//! Before any pass they are also counted in the typed tree, which shows a flag that lowering lost.

mod demanded;

use shakedown_ir::{Dominance, Flags, FunctionId, Instruction, Op, Opcode, Shader};
use shakedown_spirv_read::Declarations;
use shakedown_typed_tree::Modes;

use super::{Checked, Source, difference};

pub(super) fn check(module: &Declarations, stage: &Shader, source: &Source) -> Checked {
    let demanded = || source.units.iter().map(|unit| demanded::operations(unit)).sum();
    let complaint = match source.has(Modes::PRECISE) {
        true if module.uncontracted < precise_operations(stage) => "is missing",
        true if source.is_unoptimized && module.uncontracted < demanded() => {
            "is missing, and so is the flag `precise` in the IR"
        }
        false if module.uncontracted > 0 => "has no cause in the source",
        _ => return Ok(()),
    };
    Err(difference("decoration NoContraction", "main", complaint))
}

/// Those that can be reached. A builtin function may become one instruction, so its own do not count.
fn precise_operations(stage: &Shader) -> usize {
    let (mut reached, mut count) = (Vec::<FunctionId>::from_iter(stage.entry_point), 0);
    let mut next = 0;
    while let Some(function) = reached.get(next).map(|&id| &stage.functions[id]) {
        next += 1;
        let dominators = Dominance::new(function);
        let instructions = function.values().map(|value| &function[value]);
        for instruction in instructions.filter(|it| dominators.is_reachable(it.block())) {
            match *instruction.opcode() {
                Opcode::Call(id)
                    if stage.functions[id].builtin.is_none() && !reached.contains(&id) =>
                {
                    reached.push(id)
                }
                _ => count += usize::from(is_precise_arithmetic(instruction)),
            }
        }
    }
    count
}

fn is_precise_arithmetic(instruction: &Instruction) -> bool {
    use Op::{Add, Div, Dot, MatrixTimesMatrix, MatrixTimesVector, Mul, Sub, VectorTimesMatrix};

    instruction.flags().contains(Flags::PRECISE)
        && instruction.ty().numeric().is_some_and(|ty| ty.kind.is_floating())
        && matches!(
            instruction.opcode(),
            Opcode::Op(
                Add | Sub
                    | Mul
                    | Div
                    | Dot
                    | MatrixTimesVector
                    | VectorTimesMatrix
                    | MatrixTimesMatrix
            )
        )
}
