//! Rewrites a function so that it returns only at its end.
//!
//! The body goes into a loop that runs once, and each return becomes a break. A return inside a
//! loop of the function's own also sets a flag, which makes each loop around it break in turn.

use shakedown_ir::{
    BlockId, Construct, Cursor, Editor, Function, Jump, LoopId, Opcode, Operand, Root, Type, Value,
};

use crate::rewrite::allowed;

/// Leaves no return but one in the body's last block, and no other jump there. Gives the operand
/// of that return, if there is one.
pub(super) fn leave_only_at_end(editor: &mut Editor<'_>) -> Option<Operand> {
    let function = editor.function();
    if needs_loop(function) {
        let returns: Vec<_> = function.blocks().filter_map(|it| return_of(function, it)).collect();
        lower(editor, &returns);
    }
    let function = editor.function();
    function[return_of(function, function.body().last)?].operands().first().copied()
}

/// Whether [`leave_only_at_end`] would put the body into a loop.
pub(super) fn needs_loop(function: &Function) -> bool {
    let last = function.body().last;
    function.jump(last) == Some(Jump::Discard)
        || function.blocks().any(|block| block != last && return_of(function, block).is_some())
}

fn return_of(function: &Function, block: BlockId) -> Option<Value> {
    function[block].last().filter(|_| function.jump(block) == Some(Jump::Return))
}

fn lower(editor: &mut Editor<'_>, returns: &[Value]) {
    let once = wrap_body(editor);
    let ty = editor.function().result;
    let result = (ty != Type::Void).then(|| Root::Local(editor.add_local("result", ty)));
    let mut flag = None;
    let mut left_loops = Vec::new();
    for &jump in returns.iter().rev() {
        let block = editor.function()[jump].block();
        if let Some(result) = result {
            let value = editor.function()[jump].operands()[0];
            allowed(editor.insert(Cursor::Before(jump), Opcode::Store(result), &[value]));
        }
        if let Some(inner) = editor.function().enclosing_loop(block).filter(|&it| it != once) {
            let flag =
                *flag.get_or_insert_with(|| Root::Local(editor.add_local("returned", Type::BOOL)));
            set(editor, Cursor::Before(jump), flag, true);
            left_loops.push(inner);
        }
        allowed(editor.remove_jump(block));
        allowed(editor.add_jump(block, Jump::Break, None));
    }

    let body = editor.function().body();
    if let Some(result) = result {
        let value = allowed(editor.insert(Cursor::End(body.last), Opcode::Load(result), &[]));
        allowed(editor.add_jump(body.last, Jump::Return, Some(value.into())));
    }
    if let Some(flag) = flag {
        set(editor, Cursor::End(body.first), flag, false);
        break_outwards(editor, left_loops, once, flag);
        // The new breaks go round values that the code after their loops reads.
        allowed(editor.repair_ssa());
    }
}

/// Puts the whole body into a loop that ends in a jump.
fn wrap_body(editor: &mut Editor<'_>) -> LoopId {
    let body = editor.function().body();
    let region = allowed(editor.extract(Cursor::Start(body.first), Cursor::End(body.last)));
    let once = allowed(editor.insert_loop(Cursor::End(body.first)));
    allowed(editor.reinsert(region, Cursor::Start(editor.function()[once].body().first)));
    let last = editor.function()[once].body().last;
    if editor.function().jump(last).is_none() {
        allowed(editor.add_jump(last, Jump::Break, None));
    }
    once
}

/// Adds `if flag { break }` after each of `loops`, and after each loop between them and `once`.
fn break_outwards(editor: &mut Editor<'_>, mut loops: Vec<LoopId>, once: LoopId, flag: Root) {
    let mut done = vec![false; editor.function().block_arena().slot_count()];
    while let Some(inner) = loops.pop() {
        let after = editor.function().block_after(Construct::Loop(inner));
        if inner == once || std::mem::replace(&mut done[after.index()], true) {
            continue;
        }
        let returned = allowed(editor.insert(Cursor::Start(after), Opcode::Load(flag), &[]));
        let branch = allowed(editor.insert_if(Cursor::After(returned), returned.into()));
        allowed(editor.add_jump(editor.function()[branch].then_list().last, Jump::Break, None));
        loops.extend(editor.function().enclosing_loop(after));
    }
}

fn set(editor: &mut Editor<'_>, cursor: Cursor, flag: Root, value: bool) {
    let value = editor.shader_mut().constants.bool(value).into();
    allowed(editor.insert(cursor, Opcode::Store(flag), &[value]));
}
