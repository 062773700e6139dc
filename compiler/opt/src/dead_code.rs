//! Removes what no effect and no branch depends on: unused values, cycles of phis, and locals that
//! are never read, with their stores.

use shakedown_ir::{Editor, Function, LocalId, Opcode, Operand, Root, Shader, Value, WalkStep};
use smallvec::SmallVec;

use crate::Fired;
use crate::rewrite::{allowed, each_function, has_effect};

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, remove_dead_code)
}

fn remove_dead_code(editor: &mut Editor<'_>) -> bool {
    let function = editor.function();
    let live = Liveness::of(editor.shader(), function);
    let dead: Vec<Value> = function.values().filter(|value| !live.values[value.index()]).collect();
    let unread: Vec<LocalId> =
        function.locals.handles().filter(|it| !live.locals[it.index()]).collect();
    // Backwards, a value's users are gone before it, but for phis at the head of a loop.
    dead.iter().rev().for_each(|&value| remove_dead(editor, value));
    for &local in &unread {
        allowed(editor.remove_local(local));
    }
    !dead.is_empty() || !unread.is_empty()
}

/// Removes a value that only dead code uses, which gets poison in its place.
pub(crate) fn remove_dead(editor: &mut Editor<'_>, value: Value) {
    let instruction = &editor.function()[value];
    if !instruction.uses().is_empty() {
        let poison = editor.poison(instruction.ty());
        allowed(editor.replace_uses(value, poison));
    }
    allowed(editor.remove(value));
}

struct Liveness {
    values: Vec<bool>,
    locals: Vec<bool>,
}

impl Liveness {
    fn of(shader: &Shader, function: &Function) -> Self {
        let mut pending: Vec<Operand> = Vec::new();
        let mut stores = vec![SmallVec::<[Operand; 2]>::new(); function.locals.slot_count()];
        for step in function.walk(function.body()) {
            match step {
                WalkStep::If(id) => pending.push(function[id].condition()),
                WalkStep::Block(block) => {
                    for value in function.instructions(block) {
                        match function[value].opcode() {
                            Opcode::Store(Root::Local(local)) => {
                                stores[local.index()].push(value.into())
                            }
                            opcode if has_effect(shader, opcode) => pending.push(value.into()),
                            _ => {}
                        }
                    }
                }
                WalkStep::Else(_) | WalkStep::Loop(_) | WalkStep::End(_) => {}
            }
        }

        let mut live = Self {
            values: vec![false; function.value_arena().slot_count()],
            locals: vec![false; stores.len()],
        };
        while let Some(operand) = pending.pop() {
            let Some(value) = operand.value().filter(|it| !live.values[it.index()]) else {
                continue;
            };
            live.values[value.index()] = true;
            pending.extend_from_slice(function[value].operands());
            if let Some(Root::Local(local)) = function[value].opcode().root() {
                live.locals[local.index()] = true;
                pending.extend(stores[local.index()].drain(..));
            }
        }
        live
    }
}
