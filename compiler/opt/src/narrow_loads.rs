//! Loads only those parts of an array or struct that are extracted from it, as when a uniform is
//! passed to a function that reads one member.

use shakedown_ir::{Editor, Opcode, Operand, Shader, Type, User, Value};
use smallvec::SmallVec;

use crate::Fired;
use crate::rewrite::{allowed, each_function, insert_before};

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, narrow_loads)
}

fn narrow_loads(editor: &mut Editor<'_>) -> bool {
    let function = editor.function();
    let is_load = |value: &Value| matches!(function[*value].opcode(), Opcode::Load(_));
    let is_wide = |value: &Value| matches!(function[*value].ty(), Type::Aggregate(_));
    let mut pending: Vec<Value> = function.values().filter(is_load).filter(is_wide).collect();
    let mut changed = false;
    while let Some(load) = pending.pop() {
        let Some(extracts) = only_extracts(editor, load) else { continue };
        let instruction = &editor.function()[load];
        let opcode = instruction.opcode().clone();
        let mut path = SmallVec::<[Operand; 4]>::from_slice(instruction.operands());
        for same_part in extracts.chunk_by(|one, other| one.0 == other.0) {
            path.push(editor.shader_mut().constants.int(same_part[0].0).into());
            let part = insert_before(editor, load, opcode.clone(), &path);
            path.pop();
            same_part.iter().for_each(|&(_, extract)| allowed(editor.replace(extract, part)));
            let is_wide = matches!(editor.type_of(part), Type::Aggregate(_));
            pending.extend(part.value().filter(|_| is_wide));
        }
        allowed(editor.remove(load));
        changed = true;
    }
    changed
}

/// The users of a load by their indices, if it has some and all are extracts.
fn only_extracts(editor: &Editor<'_>, load: Value) -> Option<Vec<(i32, Value)>> {
    let function = editor.function();
    let extracts = function[load].uses().iter().map(|at| match at.user {
        User::Instruction(user) => match *function[user].opcode() {
            Opcode::Extract(index) => Some((index.try_into().ok()?, user)),
            _ => None,
        },
        User::If(_) => None,
    });
    let mut extracts: Vec<(i32, Value)> = extracts.collect::<Option<_>>()?;
    extracts.sort_by_key(|&(index, _)| index);
    (!extracts.is_empty()).then_some(extracts)
}
