//! Adds `break`, `continue`, `return` and `discard`.

use shakedown_glsl_edit::{Kind, Node};
use shakedown_syntax::Stage;

use crate::draft::Draft;

fn is_in_loop(site: Node) -> bool {
    site.ancestry().skip(1).any(|it| it.kind().is_loop())
}

/// A jump that is valid at `site`. One that is taken does not leave `main` before its outputs.
pub(super) fn jump(draft: &mut Draft, site: Node, is_taken: bool) -> Option<String> {
    let (function, mut jumps) = (site.global(), Vec::new());
    if is_in_loop(site) {
        jumps.extend(["continue;", "continue;", "break;"].map(String::from));
    }
    if is_in_loop(site) || site.ancestry().skip(1).any(|it| it.is(Kind::Switch)) {
        jumps.push("break;".into());
    }
    // Without a `clear`, nothing is known of a pixel that gets no fragment.
    if draft.stage() == Stage::Fragment && (!is_taken || draft.frame.clears()) {
        jumps.push("discard;".into());
    }
    let mut returns = function.subtree().filter(|it| it.is(Kind::Jump) && it.text() == "return");
    match returns.find_map(|it| it.get(0)) {
        Some(result) => {
            let number = draft.choices.below(2).into();
            jumps.extend(draft.constant_like(result, number).map(|it| format!("return {it};")));
        }
        None if is_taken && function.text() == "main" && draft.stage() != Stage::Compute => {}
        None => jumps.push("return;".into()),
    }
    let index = draft.choices.pick_any(&Vec::from_iter(0..jumps.len()))?;
    Some(jumps.swap_remove(index))
}

pub(super) fn dead(draft: &mut Draft) -> Option<()> {
    let site = pick_site(draft)?;
    let jump = jump(draft, site, false)?;
    let text = match draft.choices.below(4) {
        0 => format!("if {} {{}} else {jump} {site}", draft.truth(true)),
        1 => format!("if {} {{ if {} {jump} }} {site}", draft.doubtful(site), draft.truth(false)),
        _ => format!("if {} {jump} {site}", draft.truth(false)),
    };
    draft.replace(site, &text);
    Some(())
}

pub(super) fn live(draft: &mut Draft) -> Option<()> {
    let site = pick_site(draft)?;
    let text = format!("if {} {} {site}", draft.doubtful(site), jump(draft, site, true)?);
    draft.replace(site, &text);
    Some(())
}

/// Jumps do most to a loop, or to a function that is inlined.
fn pick_site<'a>(draft: &mut Draft<'a, '_>) -> Option<Node<'a>> {
    let is_inner = |it: Node| is_in_loop(it) || it.global().text() != "main";
    let inner = (!draft.choices.one_in(4)).then(|| draft.pick_statement(is_inner)).flatten();
    inner.or_else(|| draft.pick_statement(|_| true))
}
