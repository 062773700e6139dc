//! Unrolls loops whose rounds can be counted, where the result is not much larger.
//!
//! The copies go inside the loop, so their breaks keep their target, and the ifs whose outcome is
//! known get constant conditions. The pass on dead control flow then dissolves the loop.

mod rounds;

use shakedown_ir::{BodyRemap, Construct, Cursor, Editor, LoopId, Operand, Shader};

use crate::Fired;
use crate::control::{
    close_loop, copy_list, in_copy, inner_first, phis_of, set_condition, source_or_poison, tidy,
};
use crate::fired::rules;
use crate::rewrite::{allowed, each_function};
use rounds::{Outcomes, Rounds};

rules! {
    /// The start values decide that the loop does not repeat.
    FirstRound = "first-round",
    /// Once constants are folded, the copies are about as large as the loop.
    Small = "small",
    /// The copies index a local array by constants, so that it may leave memory.
    ConstantIndex = "constant-index",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    each_function(shader, |editor| {
        if editor.function().loop_arena().is_empty() {
            return false;
        }
        let mut changed = tidy(editor);
        for construct in inner_first(editor.function()) {
            let Construct::Loop(id) = construct else { continue };
            if let Some(Rounds { outcomes, rule }) = Rounds::worth_unrolling(editor, id)
                && (outcomes.len() == 1 || close_loop(editor, id))
            {
                unroll(editor, id, &outcomes);
                fired.rule(rule);
                changed = true;
            }
        }
        changed
    })
}

/// The body itself becomes the last round.
fn unroll(editor: &mut Editor<'_>, id: LoopId, rounds: &[Outcomes]) {
    let function = editor.function();
    let (body, before) = (function[id].body(), function.block_before(Construct::Loop(id)));
    let phis = phis_of(function, body.first);
    let mut inputs: Vec<Operand> =
        phis.iter().map(|&phi| source_or_poison(editor, phi, before)).collect();
    let (last, earlier) = rounds.split_last().expect("a loop runs at least once");
    let mut copies = Vec::with_capacity(earlier.len());
    for outcomes in earlier {
        let mut substitutes = BodyRemap::default();
        phis.iter().zip(&inputs).for_each(|(&phi, &input)| substitutes.values.insert(phi, input));
        let (copy, remap) = copy_list(editor, body, substitutes);
        for (&phi, input) in phis.iter().zip(&mut inputs) {
            *input = in_copy(&remap, source_or_poison(editor, phi, body.last));
        }
        for &(test, outcome) in outcomes {
            let constant = editor.shader_mut().constants.bool(outcome).into();
            set_condition(editor, *remap.ifs.get(test).expect("the if was copied"), constant);
        }
        copies.push(copy);
    }
    for &(test, outcome) in last {
        let constant = editor.shader_mut().constants.bool(outcome).into();
        set_condition(editor, test, constant);
    }
    // Last first: each moves only the start of the one after it.
    for copy in copies.into_iter().rev() {
        allowed(editor.reinsert(copy, Cursor::Start(body.first)));
    }
    for (phi, input) in phis.into_iter().zip(inputs) {
        allowed(editor.replace(phi, input));
    }
}
