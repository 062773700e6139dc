//! Turns a small if into straight code, with a `choose` for each phi.
//!
//! A `choose` ignores poison in the value that it does not pick, which `and` and `or` do not.

use shakedown_ir::{BranchHint, Construct, Cursor, Editor, IfId, List, Op, Opcode, Shader, Value};

use crate::Fired;
use crate::control::{
    arms, inner_first, is_empty, move_list, phis_of, source, source_or_poison, tidy, truth,
};
use crate::fired::rules;
use crate::rewrite::{allowed, each_function};
use crate::speculation::can_speculate;

/// The most instructions that the two arms may hold together.
const MAX_INSTRUCTIONS: usize = 8;
/// With more phis than this, the branch is cheaper than the `choose`s.
const MAX_PHIS: usize = 4;

rules! {
    /// The if goes, and both arms always run.
    Flatten = "flatten",
    /// A phi of `true` and `false` is the condition or its negation, even if the if stays.
    ConditionPhi = "condition-phi",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    each_function(shader, |editor| {
        let mut changed = tidy(editor);
        for construct in inner_first(editor.function()) {
            let Construct::If(id) = construct else { continue };
            for phi in phis_of(editor.function(), editor.function().block_after(construct)) {
                if replace_by_condition(editor, id, phi) {
                    fired.rule(Rule::ConditionPhi);
                    changed = true;
                }
            }
            if can_flatten(editor, id) {
                flatten(editor, id);
                fired.rule(Rule::Flatten);
                changed = true;
            }
        }
        changed
    })
}

fn replace_by_condition(editor: &mut Editor<'_>, id: IfId, phi: Value) -> bool {
    let function = editor.function();
    let (condition, before) = (function[id].condition(), function.block_before(Construct::If(id)));
    let outcome = |arm: List| truth(editor.shader(), source(function, phi, arm.last)?);
    let replacement = match arms(function, id).map(outcome) {
        [Some(true), Some(false)] => condition,
        [Some(false), Some(true)] => {
            let not = Opcode::Op(Op::LogicalNot);
            allowed(editor.insert(Cursor::End(before), not, &[condition])).into()
        }
        _ => return false,
    };
    allowed(editor.replace(phi, replacement));
    true
}

fn can_flatten(editor: &Editor<'_>, id: IfId) -> bool {
    let (shader, function) = (editor.shader(), editor.function());
    let arms = arms(function, id);
    let mut instructions = arms.iter().flat_map(|arm| function.instructions(arm.first)).enumerate();
    let mut phis = function.phis(function.block_after(Construct::If(id))).enumerate();
    // Back ends can select only scalars and vectors without a branch.
    let is_selectable = |phi: Value| function[phi].ty().numeric().is_some_and(|it| !it.is_matrix());
    function[id].hint() != Some(BranchHint::DontFlatten)
        && arms.iter().all(|arm| arm.first == arm.last)
        && instructions
            .all(|(index, it)| index < MAX_INSTRUCTIONS && can_speculate(shader, function, it))
        && phis.all(|(index, phi)| index < MAX_PHIS && is_selectable(phi))
}

fn flatten(editor: &mut Editor<'_>, id: IfId) {
    let (branch, function) = (Construct::If(id), editor.function());
    let (arms, condition) = (arms(function, id), function[id].condition());
    let end = Cursor::End(function.block_before(branch));
    let phis = phis_of(function, function.block_after(branch));
    for arm in arms {
        if !is_empty(editor.function(), arm) {
            move_list(editor, arm, end);
        }
    }
    for phi in phis {
        let [yes, no] = arms.map(|arm| source_or_poison(editor, phi, arm.last));
        let chosen = allowed(editor.insert(end, Opcode::Choose, &[condition, yes, no]));
        editor.inherit(chosen, phi);
        allowed(editor.replace(phi, chosen.into()));
    }
    allowed(editor.remove_construct(branch));
}
