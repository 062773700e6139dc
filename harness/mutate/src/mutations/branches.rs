//! Takes branches apart.

use shakedown_glsl_edit::{Kind, Node};

use crate::draft::{Draft, Run};

/// The `?:` that is all of the value which a statement assigns.
fn assigned_choice(statement: Node<'_>) -> Option<Node<'_>> {
    let assignment =
        statement.get(0).filter(|it| statement.is(Kind::Statement) && it.is(Kind::Assign))?;
    assignment.get(1).filter(|it| it.is(Kind::Conditional))
}

pub(super) fn split(draft: &mut Draft) -> Option<()> {
    let node = draft.pick_statement(|it| it.is(Kind::If) || assigned_choice(it).is_some())?;
    let (condition, then, otherwise) = match assigned_choice(node) {
        Some(choice) => {
            let (target, operator) = (choice.parent().child(0), choice.parent().text());
            let arm = |rank| format!("{{ {target} {operator} {}; }}", choice.child(rank));
            (choice.child(0), arm(1), arm(2))
        }
        None => {
            let arm = |rank| {
                format!("{{ {} }}", node.get(rank).map(|it| it.to_string()).unwrap_or_default())
            };
            (node.child(0), arm(1), arm(2))
        }
    };
    let (whole, flag) = (Run(vec![node]), draft.name("taken"));
    let operands = condition.get(0).zip(condition.get(1)).filter(|_| whole.may_be_copied());
    let text = match (draft.choices.below(6), condition.text(), operands) {
        (0..=2, "&&", Some((left, right))) => {
            format!("if ({left}) {{ if ({right}) {then} else {otherwise} }} else {otherwise}")
        }
        (0..=2, "||", Some((left, right))) => {
            format!("if ({left}) {then} else if ({right}) {then} else {otherwise}")
        }
        (0 | 3, ..) if draft.has_full_integers() && !whole.is_left() => {
            format!("switch (int({condition})) {{ case 1: {then} break; default: {otherwise} }}")
        }
        (1 | 4, ..) if !whole.is_left() => {
            format!(
                "for (int {flag} = 0; {flag} < 2; {flag}++) {{ if ({flag} == 1) {otherwise} else if ({condition}) {{ {then} break; }} }}"
            )
        }
        (2, ..) if whole.may_be_copied() => {
            let doubtful = draft.doubtful(node);
            format!("if (!{condition}) {otherwise} else if {doubtful} {then} else {then}")
        }
        _ => {
            format!("{{ bool {flag} = {condition}; if ({flag}) {then} if (!{flag}) {otherwise} }}")
        }
    };
    draft.replace(node, &text);
    Some(())
}
