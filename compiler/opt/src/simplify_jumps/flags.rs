//! Removes ifs that test a flag which the way to them has set.

use rustc_hash::FxHashMap;
use shakedown_ir::{
    BlockId, BodyRemap, Construct, Cursor, Editor, Function, IfId, Jump, List, LoopId, Opcode, Use,
    User, Value,
};
use smallvec::SmallVec;

use crate::control::{
    arms, back_edges, close_loop, coming_from, copy_list, falls_through, first_after_phis, in_copy,
    is_dead, is_empty, move_list, phis_of, source, source_or_poison, tidy_block, truth,
};
use crate::rewrite::allowed;

/// The most instructions and blocks that a loop may grow by when its step is copied.
const MAX_GROWTH: usize = 24;

/// Whether each loop could be [closed](close_loop), which is tried once.
pub(super) type ClosedLoops = FxHashMap<LoopId, bool>;

/// Moves the arms of an if into the arms of the if just before it, if each of those decides it.
/// Returns the if that is left.
pub(super) fn merge_with_previous(
    editor: &mut Editor<'_>,
    second: IfId,
    closed: &mut ClosedLoops,
) -> Option<IfId> {
    let function = editor.function();
    let between = function.block_before(Construct::If(second));
    let after = function.block_after(Construct::If(second));
    let Construct::If(first) = function[between].previous()? else { return None };
    let (targets, condition) = (arms(function, first), function[second].condition());
    if first_after_phis(function, between).is_some()
        || !targets.iter().all(|&arm| falls_through(function, arm))
        || is_dead(function, after)
    {
        return None;
    }
    let outcome =
        |arm: List| truth(editor.shader(), coming_from(function, condition, between, arm.last));
    let mut moved = arms(function, second);
    match targets.map(outcome) {
        _ if condition == function[first].condition() => {}
        [Some(true), Some(false)] => {}
        [Some(false), Some(true)] => moved.reverse(),
        _ => return None,
    }
    // A break will no longer pass the phis between the two, which the code after the loop may read.
    let mut blocks = moved.iter().flat_map(|&arm| function.blocks_in(arm));
    let breaks = blocks.any(|block| function.jump(block) == Some(Jump::Break));
    drop(blocks);
    if let Some(around) = breaks.then(|| function.enclosing_loop(between)).flatten()
        && !*closed.entry(around).or_insert_with(|| close_loop(editor, around))
    {
        return None;
    }

    for (arm, target) in moved.into_iter().zip(targets) {
        read_sources_instead(editor, arm, between, target.last);
    }
    for phi in phis_of(editor.function(), after) {
        let merged = allowed(editor.insert_phi(between, editor.function()[phi].ty()));
        for (arm, target) in moved.into_iter().zip(targets) {
            let operand = source_or_poison(editor, phi, arm.last);
            allowed(editor.set_phi_source(merged, target.last, operand));
        }
        allowed(editor.replace(phi, merged.into()));
    }
    for (arm, target) in moved.into_iter().zip(targets) {
        move_list(editor, arm, Cursor::End(target.last));
    }
    allowed(editor.remove_construct(Construct::If(second)));
    for arm in arms(editor.function(), first) {
        tidy_block(editor, arm.last);
    }
    Some(first)
}

/// Makes a list read, for each phi of `merge`, its source from `predecessor`.
fn read_sources_instead(editor: &mut Editor<'_>, list: List, merge: BlockId, predecessor: BlockId) {
    let function = editor.function();
    let mut reads = Vec::new();
    for block in function.blocks_in(list) {
        for value in function.instructions(block).filter(|&value| !function[value].is_phi()) {
            let (user, operands) = (User::Instruction(value), function[value].operands());
            reads.extend((0..).zip(operands).map(|(index, &it)| (Use { user, index }, it)));
        }
        if let Some(Construct::If(id)) = function[block].next() {
            reads.push((Use { user: User::If(id), index: 0 }, function[id].condition()));
        }
        for phi in function[block].successors().flat_map(|target| function.phis(target)) {
            let user = User::Instruction(phi);
            let given = (0..).zip(function[phi].phi_sources()).find(|(_, it)| it.0 == block);
            reads.extend(given.map(|(index, (_, it))| (Use { user, index }, it)));
        }
    }
    for (at, old) in reads {
        let new = coming_from(editor.function(), old, merge, predecessor);
        if new != old {
            allowed(editor.set_operand(at, new));
        }
    }
}

/// A loop that starts with `if started { step }`, as a `for` with a `continue` does.
struct RotatedLoop {
    test: IfId,
    step: List,
    /// The empty arm, which the first round takes.
    skip: BlockId,
    back_edges: SmallVec<[BlockId; 4]>,
}

/// Puts a copy of such a loop's step on each of its back edges, and removes the if.
pub(super) fn move_step_to_end(editor: &mut Editor<'_>, id: LoopId) -> bool {
    let Some(RotatedLoop { test, step, skip, back_edges }) = rotated(editor, id) else {
        return false;
    };
    if !close_loop(editor, id) {
        return false;
    }
    let function = editor.function();
    let (header, before) = (function[id].body().first, function.block_before(Construct::Loop(id)));
    let old_phis = phis_of(function, header);
    let mut stepped: SmallVec<[(Value, Value); 4]> = SmallVec::new();
    for merged in phis_of(function, function.block_after(Construct::If(test))) {
        let skipped = source_or_poison(editor, merged, skip);
        let first = coming_from(editor.function(), skipped, header, before);
        let phi = allowed(editor.insert_phi(header, editor.type_of(first)));
        allowed(editor.set_phi_source(phi, before, first));
        stepped.push((merged, phi));
    }
    for edge in back_edges {
        let mut substitutes = BodyRemap::default();
        for &phi in &old_phis {
            substitutes.values.insert(phi, source_or_poison(editor, phi, edge));
        }
        let (copy, remap) = copy_list(editor, step, substitutes);
        for &(merged, phi) in &stepped {
            let operand = in_copy(&remap, source_or_poison(editor, merged, step.last));
            allowed(editor.set_phi_source(phi, edge, operand));
        }
        allowed(editor.reinsert(copy, Cursor::BeforeJump(edge)));
    }
    for (merged, phi) in stepped {
        allowed(editor.replace(merged, phi.into()));
    }
    allowed(editor.remove_construct(Construct::If(test)));
    true
}

fn rotated(editor: &Editor<'_>, id: LoopId) -> Option<RotatedLoop> {
    let (shader, function) = (editor.shader(), editor.function());
    let (header, before) = (function[id].body().first, function.block_before(Construct::Loop(id)));
    let Construct::If(test) = function[header].next()? else { return None };
    let flag = function[test].condition().value().filter(|&it| function[it].block() == header)?;
    let flag_from = |block| truth(shader, source(function, flag, block)?);
    let at_first = flag_from(before)?;
    let arms = arms(function, test);
    let (step, skip) = (arms[usize::from(at_first)], arms[usize::from(!at_first)]);
    let back_edges: SmallVec<[BlockId; 4]> = back_edges(function, id).collect();
    let extra_copies = back_edges.len().checked_sub(1)?;
    let fits = first_after_phis(function, header).is_none()
        && is_empty(function, skip)
        && falls_through(function, step)
        && back_edges.iter().all(|&edge| flag_from(edge) == Some(!at_first))
        && !leads_to(function, step, header)
        && (extra_copies == 0 || can_repeat(editor, step, MAX_GROWTH / extra_copies));
    fits.then_some(RotatedLoop { test, step, skip: skip.first, back_edges })
}

fn leads_to(function: &Function, list: List, target: BlockId) -> bool {
    function.blocks_in(list).any(|block| function[block].successors().any(|it| it == target))
}

/// Whether a list is small, and does not mind that invocations run different copies of it.
fn can_repeat(editor: &Editor<'_>, list: List, max_size: usize) -> bool {
    let (function, mut size) = (editor.function(), 0);
    for block in function.blocks_in(list) {
        size += 1 + function.instructions(block).count();
        let converges = function.instructions(block).any(|value| match function[value].opcode() {
            Opcode::Call(_) | Opcode::Interpolate(..) => true,
            opcode => editor.shader().behavior(opcode).is_convergent,
        });
        if converges || size > max_size {
            return false;
        }
    }
    true
}
