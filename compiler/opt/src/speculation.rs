//! Tells which instructions may run where the source would not have run them.
//!
//! In the IR any instruction without an effect may, since the worst it gives is poison. In SPIR-V
//! an index out of range, an integer division by zero and a float that does not fit the integer it
//! is converted to are undefined behaviour.

use shakedown_ir::{Function, Memory, Op, Opcode, Operand, Root, Scalar, Shader, Type, Value};

use crate::rewrite::{has_effect, sure_part};

/// Whether an instruction has no effect, depends on no other invocation and cannot go wrong.
pub(crate) fn can_speculate(shader: &Shader, function: &Function, value: Value) -> bool {
    let (instruction, operands) = (&function[value], function[value].operands());
    if !can_move(shader, function, value) {
        return false;
    }
    match *instruction.opcode() {
        Opcode::Op(Op::Div | Op::Rem) => {
            instruction.ty().numeric().is_some_and(|ty| ty.kind.is_floating())
                || is_positive_constant(shader, operands[1])
        }
        Opcode::Op(op) if op.conversion_target().is_some_and(Scalar::is_integer) => {
            let from = shader.type_of(function, operands[0]).numeric();
            from.is_some_and(|ty| !ty.kind.is_floating())
        }
        Opcode::ExtractDynamic | Opcode::InsertDynamic => false,
        Opcode::Load(Root::Local(local)) => is_in_range(shader, function[local].ty, operands),
        Opcode::Load(Root::Global(global)) => {
            is_in_range(shader, shader.globals[global].ty, operands)
        }
        _ => true,
    }
}

/// Whether an instruction depends only on its operands, and on memory that no other invocation
/// writes. A value that names a resource stays where it is.
pub(crate) fn can_move(shader: &Shader, function: &Function, value: Value) -> bool {
    match *function[value].opcode() {
        _ if matches!(function[value].ty(), Type::Opaque(_)) => false,
        // All of its invocations have to work on a cooperative matrix together.
        _ if shader.types.cooperative_component(function[value].ty()).is_some() => false,
        Opcode::Load(root) => Memory::PRIVATE.contains(shader.memory_of(root)),
        ref call @ Opcode::Call(_) => !has_effect(shader, call),
        Opcode::Op(_)
        | Opcode::Specialized(_)
        | Opcode::Reinterpret
        | Opcode::Construct
        | Opcode::Extract(_)
        | Opcode::Insert(_)
        | Opcode::ExtractDynamic
        | Opcode::InsertDynamic
        | Opcode::Shuffle(_)
        | Opcode::Choose => true,
        Opcode::Parameter(_)
        | Opcode::Store(_)
        | Opcode::Atomic(..)
        | Opcode::ScopedAtomic(..)
        | Opcode::Device(_)
        | Opcode::DeviceAccess(..)
        | Opcode::ArrayLength(_)
        | Opcode::Interpolate(..)
        | Opcode::Phi(_)
        | Opcode::Intrinsic(_)
        | Opcode::Jump(_) => false,
    }
}

fn is_positive_constant(shader: &Shader, operand: Operand) -> bool {
    let lanes = operand.constant().and_then(|constant| shader.constants[constant].lanes());
    lanes.is_some_and(|all| {
        let positive = 1..1 << (all.ty().kind.bits() - 1);
        all.iter().all(|lane| lane.bits().is_some_and(|bits| positive.contains(&bits)))
    })
}

fn is_in_range(shader: &Shader, whole: Type, path: &[Operand]) -> bool {
    let part = |ty, index: &Operand| {
        let index = u32::try_from(shader.constants[index.constant()?].integer()?).ok()?;
        sure_part(shader, ty, index)
    };
    path.iter().try_fold(whole, part).is_some()
}
