//! Removes jumps and flags, above all those that lowering and inlining leave behind.

mod flags;
mod tail;

use shakedown_ir::{
    BlockId, Construct, Cursor, Editor, IfId, Jump, Operand, Shader, Value, WalkStep,
};
use smallvec::SmallVec;

use crate::Fired;
use crate::control::{
    arms, falls_through, inner_first, is_empty, move_list, negated, resolve_phis, set_condition,
    source, tidy,
};
use crate::fired::rules;
use crate::rewrite::{allowed, each_function};

rules! {
    /// `if not c` has its arms swapped.
    NegatedCondition = "negated-condition",
    /// An if whose outcome the if just before it decides becomes a part of that.
    DecidedBefore = "decided-before",
    /// `if c { a; jump } else { b; jump }` becomes `if c { a } else { b } jump`.
    SameJump = "same-jump",
    /// `if c { jump } else { a }` becomes `if c { jump } a`.
    OutOfArm = "out-of-arm",
    /// A jump to where falling through leads.
    RedundantJump = "redundant-jump",
    /// `if c { jump } a; jump` becomes `if c {} else { a } jump`.
    IntoArm = "into-arm",
    /// What a flag makes a loop skip in its first round goes to the end of each round.
    FirstRoundFlag = "first-round-flag",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    each_function(shader, |editor| {
        let mut changed = tidy(editor);
        let mut fire = |rule: Option<Rule>| {
            rule.into_iter().for_each(|rule| fired.rule(rule));
            changed |= rule.is_some();
        };
        let (mut closed, mut loops) = (flags::ClosedLoops::default(), Vec::new());
        for construct in inner_first(editor.function()) {
            match construct {
                Construct::If(id) => {
                    fire(swap_arms(editor, id));
                    let merged = flags::merge_with_previous(editor, id, &mut closed);
                    fire(merged.map(|_| Rule::DecidedBefore));
                    fire(leave_arms(editor, merged.unwrap_or(id)));
                }
                Construct::Loop(id) => loops.push(id),
            }
        }
        for jump in jumps_in_order(editor) {
            fire(tail::remove_jump(editor, jump));
        }
        for id in loops {
            fire(flags::move_step_to_end(editor, id).then_some(Rule::FirstRoundFlag));
        }
        changed
    })
}

/// The jumps of ifs, outermost first, and then those that end a loop or the function.
fn jumps_in_order(editor: &Editor<'_>) -> Vec<Value> {
    let function = editor.function();
    let jump = |block: BlockId| function.jump(block).and(function[block].last());
    let mut jumps = Vec::new();
    for step in function.walk(function.body()) {
        match step {
            WalkStep::If(id) => {
                jumps.extend(arms(function, id).iter().filter_map(|it| jump(it.last)))
            }
            WalkStep::End(Construct::Loop(id)) => jumps.extend(jump(function[id].body().last)),
            _ => {}
        }
    }
    jumps.extend(jump(function.body().last));
    jumps
}

fn swap_arms(editor: &mut Editor<'_>, id: IfId) -> Option<Rule> {
    let function = editor.function();
    let condition = negated(function, function[id].condition())?;
    let (old, after) = (arms(function, id), function.block_after(Construct::If(id)));
    let sources: SmallVec<[(Value, [Option<Operand>; 2]); 4]> = (function.phis(after))
        .map(|phi| (phi, old.map(|arm| source(function, phi, arm.last))))
        .collect();
    let regions =
        old.map(|arm| allowed(editor.extract(Cursor::Start(arm.first), Cursor::End(arm.last))));
    for (region, arm) in regions.into_iter().rev().zip(old) {
        allowed(editor.reinsert(region, Cursor::End(arm.first)));
    }
    for (phi, sources) in sources {
        for (operand, arm) in sources.into_iter().rev().zip(arms(editor.function(), id)) {
            operand.into_iter().for_each(|it| allowed(editor.set_phi_source(phi, arm.last, it)));
        }
    }
    set_condition(editor, id, condition);
    Some(Rule::NegatedCondition)
}

/// Moves behind an if what need not be inside it.
fn leave_arms(editor: &mut Editor<'_>, id: IfId) -> Option<Rule> {
    let function = editor.function();
    let (arms, after) = (arms(function, id), function.block_after(Construct::If(id)));
    let jumps = arms.map(|arm| tail::free_jump(function, arm.last));
    if jumps[0].is_some() && jumps[0] == jumps[1] {
        tail::merge_jumps(editor, id);
        return Some(Rule::SameJump);
    }
    let moved = match arms.map(|arm| falls_through(function, arm)) {
        [true, true] => return None,
        [true, false] => arms[0],
        [false, true] => arms[1],
        // The nearest jump has the best chance to be redundant there.
        [false, false] => [Jump::Continue, Jump::Break, Jump::Return]
            .into_iter()
            .find_map(|jump| Some(arms[jumps.iter().position(|&it| it == Some(jump))?]))?,
    };
    if is_empty(function, moved) {
        return None;
    }
    resolve_phis(editor, after, moved.last);
    move_list(editor, moved, Cursor::Start(after));
    Some(Rule::OutOfArm)
}
