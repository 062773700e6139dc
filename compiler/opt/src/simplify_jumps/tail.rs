//! Turns a jump into a fall-through, where that leads to the same place.

use shakedown_ir::{
    BlockId, Construct, Cursor, Editor, Function, IfId, Jump, Opcode, Operand, Parent, Type, Use,
    User, Value,
};
use smallvec::SmallVec;

use super::Rule;
use crate::control::{
    arms, coming_from, construct_around, falls_through, first_after_phis, is_dead, list_around,
    phis_of, resolve_phis, source_or_poison,
};
use crate::rewrite::allowed;

/// Code that moves into an arm nests deeper. With more jumps to one block than this, it stays.
const MAX_JUMPS: usize = 16;
/// It also stays if it is nested this deep, and no longer way out is followed.
const MAX_DEPTH: usize = 64;

/// The blocks after ifs, innermost first, that control passes on its way out. They hold only phis,
/// but for a jump in the last.
type WayOut = SmallVec<[BlockId; 4]>;

/// The jump of a block, unless it is the `discard` that belongs to a function such as
/// `terminateRayEXT`.
pub(super) fn free_jump(function: &Function, block: BlockId) -> Option<Jump> {
    let before = function[function[block].last()?].previous().map(|it| function[it].opcode());
    function
        .jump(block)
        .filter(|_| !matches!(before, Some(Opcode::Device(it)) if it.ends_invocation()))
}

/// Replaces the jumps that end both arms of an if by one after it.
pub(super) fn merge_jumps(editor: &mut Editor<'_>, id: IfId) {
    let function = editor.function();
    let (arms, after) = (arms(function, id), function.block_after(Construct::If(id)));
    let jump = function.jump(arms[0].last).expect("both arms end in a jump");
    let ty = Some(function.result).filter(|&ty| jump == Jump::Return && ty != Type::Void);
    let result = ty.map(|ty| editor.poison(ty));
    allowed(editor.add_jump(after, jump, result));
    arms.iter().for_each(|arm| fall_through(editor, arm.last, &[after]));
}

/// Removes a jump if it is redundant, or becomes so once the code that it skips is in the other
/// arm of its if.
pub(super) fn remove_jump(editor: &mut Editor<'_>, instruction: Value) -> Option<Rule> {
    let function = editor.function();
    let block = function[instruction].block();
    let jump = free_jump(function, block)?;
    if let Some(way) = way_out(function, block, jump) {
        fall_through(editor, block, &way);
        return Some(Rule::RedundantJump);
    }

    let Construct::If(id) = construct_around(function, block)? else { return None };
    let after = function.block_after(Construct::If(id));
    let last = list_around(function, after).last;
    let (end, mut way) = match free_jump(function, last) {
        Some(closing) if closing == jump => (Cursor::BeforeJump(last), WayOut::new()),
        _ => (Cursor::End(last), way_out(function, last, jump)?),
    };
    let other = arms(function, id).into_iter().find(|&arm| falls_through(function, arm))?;
    let target = function[block].successors().next()?;
    if function[target].predecessors().len() > MAX_JUMPS || is_deep(function, after) {
        return None;
    }
    resolve_phis(editor, after, other.last);
    let skipped = allowed(editor.extract(Cursor::Start(after), end));
    allowed(editor.reinsert(skipped, Cursor::End(other.last)));
    way.insert(0, after);
    fall_through(editor, block, &way);
    Some(Rule::IntoArm)
}

fn is_deep(function: &Function, block: BlockId) -> bool {
    let outwards = |&block: &_| Some(function.block_before(construct_around(function, block)?));
    std::iter::successors(Some(block), outwards).nth(MAX_DEPTH).is_some()
}

/// How running off the end of `block`, which ends its list, does just what `jump` does.
fn way_out(function: &Function, mut block: BlockId, jump: Jump) -> Option<WayOut> {
    let mut way = WayOut::new();
    while way.len() < MAX_DEPTH {
        let arrives = match function[block].parent() {
            Parent::Then(id) | Parent::Else(id) => {
                block = function.block_after(Construct::If(id));
                way.push(block);
                match first_after_phis(function, block) {
                    None if function[block].next().is_none() => continue,
                    first => first == function[block].last() && function.jump(block) == Some(jump),
                }
            }
            Parent::Loop(_) => jump == Jump::Continue,
            Parent::Body => jump == Jump::Return && function.result == Type::Void,
            Parent::Region(_) | Parent::Exit => false,
        };
        return arrives.then_some(way);
    }
    None
}

/// Removes the jump of `block`. What it gave to its target goes through new phis along the way.
fn fall_through(editor: &mut Editor<'_>, block: BlockId, way: &[BlockId]) {
    let Some(&last) = way.last() else { return allowed(editor.remove_jump(block)) };
    let function = editor.function();
    let old_phis: Vec<Value> = way.iter().flat_map(|&block| function.phis(block)).collect();
    let target = function[block].successors().next().expect("a jump has a target");
    let result = function[block].last().and_then(|it| function[it].operands().first().copied());
    let given: SmallVec<[(Value, Operand); 8]> = (phis_of(function, target).into_iter())
        .map(|phi| (phi, source_or_poison(editor, phi, block)))
        .collect();

    allowed(editor.remove_jump(block));
    for (phi, operand) in given {
        let otherwise = source_or_poison(editor, phi, last);
        let merged = merge(editor, way, block, operand, otherwise);
        allowed(editor.set_phi_source(phi, last, merged));
    }
    if let (Some(result), Some(jump)) = (result, editor.function()[last].last()) {
        let merged = merge(editor, way, block, result, editor.function()[jump].operands()[0]);
        allowed(editor.set_operand(Use { user: User::Instruction(jump), index: 0 }, merged));
    }
    // Only the target read them, and their sources need not dominate the new edge.
    for phi in old_phis {
        let poison = editor.poison(editor.function()[phi].ty());
        allowed(editor.replace(phi, poison));
    }
}

/// A value for the end of the way: `given` if control came from `start`, else `otherwise`.
fn merge(
    editor: &mut Editor<'_>,
    way: &[BlockId],
    start: BlockId,
    given: Operand,
    otherwise: Operand,
) -> Operand {
    let Some((&block, inner)) = way.split_last().filter(|_| given != otherwise) else {
        return given;
    };
    let phi = allowed(editor.insert_phi(block, editor.type_of(given)));
    for predecessor in WayOut::from_slice(editor.function()[block].predecessors()) {
        let mut operand = coming_from(editor.function(), otherwise, block, predecessor);
        if predecessor == inner.last().copied().unwrap_or(start) {
            operand = merge(editor, inner, start, given, operand);
        } else if is_dead(editor.function(), predecessor) {
            continue;
        }
        allowed(editor.set_phi_source(phi, predecessor, operand));
    }
    phi.into()
}
