//! What the passes share: visiting functions, and replacing instructions.

use shakedown_ir::{
    Cursor, EditError, Editor, Flags, FunctionId, LocalId, Opcode, Operand, Shader, Type, Value,
};
use smallvec::SmallVec;

/// Runs `pass` on each defined function, and tells whether it changed any.
pub(crate) fn each_function(
    shader: &mut Shader,
    mut pass: impl FnMut(&mut Editor<'_>) -> bool,
) -> bool {
    let defined = shader.functions.iter().filter(|(_, function)| function.defined);
    let functions: Vec<FunctionId> = defined.map(|(id, _)| id).collect();
    let mut changed = false;
    for function in functions {
        changed |= pass(&mut Editor::new(shader, function));
    }
    changed
}

/// Replaces each instruction for which `simplify` gives something else. It goes in text order, so
/// an instruction's operands have been simplified before it, unless it is a phi. A replacement
/// that is a new instruction is simplified in turn.
pub(crate) fn replace_each(
    editor: &mut Editor<'_>,
    mut simplify: impl FnMut(&mut Editor<'_>, Value) -> Option<Operand>,
) -> bool {
    let mut pending = Vec::with_capacity(editor.function().value_arena().len());
    pending.extend(editor.function().values());
    pending.reverse();
    let mut changed = false;
    while let Some(value) = pending.pop() {
        let old_slots = editor.function().value_arena().slot_count();
        if let Some(replacement) = simplify(editor, value) {
            allowed(editor.replace(value, replacement));
            pending.extend(replacement.value().filter(|new| new.index() >= old_slots));
            changed = true;
        }
    }
    changed
}

/// Whether an instruction must run even if nothing uses its result.
pub(crate) fn has_effect(shader: &Shader, opcode: &Opcode) -> bool {
    shader.behavior(opcode).has_effect
}

/// The type of a part that `ty` is sure to have, however the shader is specialised.
pub(crate) fn sure_part(shader: &Shader, ty: Type, index: u32) -> Option<Type> {
    shader.types.part_count(ty).and(shader.types.part(ty, index))
}

/// Adds a local that stands for another variable, or for a part of one.
pub(crate) fn add_local(editor: &mut Editor<'_>, name: String, ty: Type, relaxed: bool) -> LocalId {
    let local = editor.add_local(name, ty);
    editor.set_relaxed(local, relaxed);
    local
}

/// Moves an instruction that has no effect, and gives what it has become.
pub(crate) fn move_to(editor: &mut Editor<'_>, value: Value, cursor: Cursor) -> Value {
    let instruction = &editor.function()[value];
    let operands = SmallVec::<[Operand; 4]>::from_slice(instruction.operands());
    let (opcode, ty) = (instruction.opcode().clone(), instruction.ty());
    let moved = allowed(editor.insert_typed(cursor, opcode, &operands, ty));
    editor.inherit(moved, value);
    allowed(editor.replace(value, moved.into()));
    moved
}

/// Inserts a construct of the type of `value` before it, to take its place.
#[track_caller]
pub(crate) fn construct_before(
    editor: &mut Editor<'_>,
    value: Value,
    parts: &[Operand],
) -> Operand {
    let ty = editor.function()[value].ty();
    let construct = allowed(editor.insert_construct(Cursor::Before(value), ty, parts));
    editor.inherit(construct, value);
    construct.into()
}

/// Inserts an instruction before `value`, to do some of its work: with its flags and its line.
#[track_caller]
pub(crate) fn insert_before(
    editor: &mut Editor<'_>,
    value: Value,
    opcode: Opcode,
    operands: &[Operand],
) -> Operand {
    let new = allowed(editor.insert(Cursor::Before(value), opcode, operands));
    editor.inherit(new, value);
    // Other members of a struct may need full precision.
    if let Type::Aggregate(_) = editor.function()[new].ty() {
        editor.set_flags(new, editor.function()[new].flags() - Flags::RELAXED);
    }
    new.into()
}

/// On valid IR, a refused edit is a bug of the pass that asked for it.
#[track_caller]
pub(crate) fn allowed<T>(result: Result<T, EditError>) -> T {
    result.expect("a pass makes only edits that are allowed")
}
