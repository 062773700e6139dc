//! Replaces an instruction by an equal one that dominates it.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use shakedown_ir::{
    Behavior, Cursor, Dominance, Editor, Instruction, Memory, Opcode, Operand, Properties, Shader,
    Value,
};

use crate::Fired;
use crate::rewrite::{allowed, each_function, move_to};

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    let mut latest = FxHashMap::default();
    each_function(shader, |editor| number_values(editor, &mut latest))
}

/// In preorder, an instruction that does not dominate the present block dominates no later one.
/// So it is enough that `latest` holds one instruction for each hash.
fn number_values(editor: &mut Editor<'_>, latest: &mut FxHashMap<u64, (Value, u32)>) -> bool {
    // Clearing costs as much as the largest function so far needed.
    latest.clear();
    latest.shrink_to(2 * editor.function().value_arena().len());
    latest.reserve(editor.function().value_arena().len());
    let dominance = Dominance::new(editor.function());
    let mut changed = gather_specialized(editor);
    // How often the set of active invocations may have changed within a block, as by `demote`.
    let mut regroupings = 0;
    for &block in dominance.preorder() {
        let mut next = editor.function()[block].first();
        while let Some(value) = next {
            let function = editor.function();
            let instruction = &function[value];
            next = instruction.next();
            let behavior = editor.shader().behavior(instruction.opcode());
            regroupings += u32::from(behavior.writes.contains(Memory::INVOCATION));
            let Some(reach) = reach(behavior, instruction.opcode()) else { continue };
            let (known, since) =
                latest.entry(hash(instruction, reach)).or_insert((value, regroupings));
            let earlier = &function[*known];
            let is_in_reach = match reach {
                Reach::Block => {
                    earlier.block() == block && (behavior.reads.is_empty() || *since == regroupings)
                }
                Reach::Dominated => dominance.dominates(earlier.block(), block),
            };
            if *known != value && is_in_reach && are_equal(earlier, instruction) {
                let flags = earlier.flags().merged(instruction.flags());
                editor.set_flags(*known, flags);
                allowed(editor.replace(value, (*known).into()));
                changed = true;
            } else {
                (*known, *since) = (value, regroupings);
            }
        }
    }
    changed
}

/// Moves specialisation constants to the entry. Some operands have to be one, and there no pass
/// puts a phi between it and its uses.
fn gather_specialized(editor: &mut Editor<'_>) -> bool {
    if editor.shader().types.specs().is_empty() {
        return false;
    }
    let (function, entry) = (editor.function(), editor.function().entry());
    let is_stray = |&value: &Value| {
        matches!(function[value].opcode(), Opcode::Specialized(_))
            && function[value].block() != entry
    };
    let strays: Vec<Value> = function.values().filter(is_stray).collect();
    for &value in &strays {
        move_to(editor, value, Cursor::BeforeJump(entry));
    }
    !strays.is_empty()
}

/// Where an instruction can stand for its equals.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// In its own block, since its result depends on how control got there.
    Block,
    /// In every block that it dominates.
    Dominated,
}

/// `None` for what has an effect, or reads memory that can change.
fn reach(behavior: Behavior, opcode: &Opcode) -> Option<Reach> {
    if behavior.has_effect {
        None
    } else if behavior.is_convergent || matches!(opcode, Opcode::Phi(_)) {
        Memory::INVOCATION.contains(behavior.reads).then_some(Reach::Block)
    } else {
        behavior.reads.is_empty().then_some(Reach::Dominated)
    }
}

/// The operands that may be swapped, and the others.
fn split_operands(instruction: &Instruction) -> (&[Operand], &[Operand]) {
    let commutes = matches!(instruction.opcode(), Opcode::Op(op)
        if op.properties().contains(Properties::COMMUTATIVE));
    instruction.operands().split_at(if commutes { 2 } else { 0 })
}

fn hash(instruction: &Instruction, reach: Reach) -> u64 {
    let number = |operand: &Operand| match operand {
        Operand::Value(value) => 2 * value.index(),
        Operand::Constant(constant) => 2 * constant.index() + 1,
    };
    let (swappable, rest) = split_operands(instruction);
    let mut hasher = FxHasher::default();
    (instruction.opcode(), instruction.ty()).hash(&mut hasher);
    (reach == Reach::Block).then(|| instruction.block()).hash(&mut hasher);
    (swappable.iter().map(number).min(), swappable.iter().map(number).max()).hash(&mut hasher);
    rest.iter().for_each(|operand| hasher.write_usize(number(operand)));
    hasher.finish()
}

fn are_equal(first: &Instruction, second: &Instruction) -> bool {
    let ((pair, rest), (other_pair, other_rest)) = (split_operands(first), split_operands(second));
    (first.opcode(), first.ty(), rest) == (second.opcode(), second.ty(), other_rest)
        && (pair == other_pair || pair.iter().eq(other_pair.iter().rev()))
}
