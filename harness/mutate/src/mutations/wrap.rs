//! Puts control flow and calls around the shader's own code.

use shakedown_glsl_edit::{Kind, Node};

use super::jumps::jump;
use crate::draft::{Draft, Run};

const MAX_STATES: usize = 6;

pub(super) fn wrap(draft: &mut Draft) -> Option<()> {
    let run = draft.pick_run(1)?;
    // A new loop or switch would take over the jumps that lead out.
    let text = match if run.is_left() { 0 } else { draft.choices.below(4) } {
        0 => in_branch(draft, &run),
        1 if draft.has_full_integers() => in_switch(draft, &run),
        _ => in_loop(draft, &run),
    };
    draft.replace_run(&run, &text);
    Some(())
}

fn in_branch(draft: &mut Draft, run: &Run) -> String {
    let site = run.0[0];
    match draft.choices.below(4) {
        0 | 1 if run.may_be_copied() => {
            format!("if {} {{ {run} }} else {{ {run} }}", draft.doubtful(site))
        }
        2 => {
            let jump = jump(draft, site, false).unwrap_or_default();
            format!("if {} {{ {jump} }} else {{ {run} }}", draft.truth(false))
        }
        _ => format!("if {} {{ {run} }}", draft.truth(true)),
    }
}

fn in_switch(draft: &mut Draft, run: &Run) -> String {
    match draft.choices.below(3) {
        0 if run.may_be_copied() => {
            format!(
                "switch ({}) {{ case 0: case 3: {{ {run} }} break; default: case 2: {{ {run} }} }}",
                draft.lane()
            )
        }
        1 => {
            let (lane, never) = (draft.lane(), draft.truth(false));
            format!(
                "switch ({lane}) {{ case 1: if {never} break; default: {{ {run} }} case 4: break; }}"
            )
        }
        _ => format!("switch ({}) {{ case 1: break; case 0: {{ {run} }} }}", draft.zero()),
    }
}

fn in_loop(draft: &mut Draft, run: &Run) -> String {
    let i = draft.name("i");
    let counted = |passes| format!("for (int {i} = 0; {i} < {passes}; {i}++)");
    match draft.choices.below(if draft.has_any_loop() { 10 } else { 5 }) {
        0 => format!("{} {{ {{ {run} }} }}", counted(1)),
        1 => format!("{} {{ if ({i} != {}) continue; {{ {run} }} }}", counted(4), draft.lane()),
        2 => format!("{} {{ if ({i} == {}) {{ {{ {run} }} break; }} }}", counted(4), draft.lane()),
        3 => format!("{} {{ {{ {run} }} if {} break; }}", counted(3), draft.truth(true)),
        // These two run it more than once.
        4 => format!("{} {{ {{ {run} }} }}", counted(2)),
        5 => format!("for (int {i} = {}; {i} >= 0; {i} -= 2) {{ {{ {run} }} }}", draft.lane()),
        6 => format!("for (int {i} = {}; {i} < 1; {i}++) {{ {{ {run} }} }}", draft.zero()),
        7 => format!("do {{ {run} }} while {};", draft.truth(false)),
        8 => format!("do {{ {run} }} while (false);"),
        _ => format!("while (true) {{ {{ {run} }} if {} break; }}", draft.truth(true)),
    }
}

pub(super) fn flatten(draft: &mut Draft) -> Option<()> {
    let is_state = |it: &Node| {
        !matches!(it.kind(), Kind::Variables | Kind::Function | Kind::Label)
            && !Run(vec![*it]).is_left()
    };
    let states = |first: Node| {
        first.parent().children().skip(first.rank()).take_while(is_state).take(MAX_STATES).count()
    };
    let first = draft.pick_statement(|it| it.parent().is(Kind::Compound) && states(it) >= 2)?;
    let count = states(first).min(draft.choices.within(2..=MAX_STATES as u8).into());
    let run = Run(first.parent().children().skip(first.rank()).take(count).collect());
    // The states are written in another order than they run in.
    let mut order: Vec<_> = run.0.iter().enumerate().collect();
    order.rotate_left(draft.choices.below(count as u32) as usize);
    let (state, zero) = (draft.name("state"), draft.zero());
    let text = if draft.has_full_integers() && !draft.choices.one_in(3) {
        let case =
            |(at, it): &(usize, &Node)| format!("case {at}: {it} {state} = {}; break;", at + 1);
        let cases: String = order.iter().map(case).collect();
        format!("for (int {state} = {zero}; {state} < {count};) switch ({state}) {{ {cases} }}")
    } else {
        let start = if draft.choices.one_in(2) { draft.lane() } else { zero };
        let arms: Vec<_> = order
            .iter()
            .map(|(at, it)| format!("if ({state} == {start} + {at}) {{ {it} }}"))
            .collect();
        format!(
            "for (int {state} = 0; {state} < {}; {state}++) {{ {} }}",
            count + 3,
            arms.join(" else ")
        )
    };
    draft.replace_run(&run, &text);
    Some(())
}

pub(super) fn outline(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let (node, basic) = draft.pick_value(|node, _| {
        let is_operation = match node.kind() {
            Kind::Binary { .. } => !matches!(node.text(), "&&" | "||"),
            Kind::Call => {
                of.entity(node).is_none()
                    && !["interpolateAt", "subgroup", "nonuniform"]
                        .iter()
                        .any(|it| node.text().starts_with(it))
            }
            kind => kind == Kind::Construct,
        };
        is_operation
            && !node.is_leaf()
            && node.operands().all(|it| of.basic(it).is_some() && !of.is_written(it))
    })?;
    let names: Vec<_> = node.operands().map(|it| format!("operand{}", it.rank())).collect();
    let types = node.operands().filter_map(|it| of.basic(it));
    let parameters: Vec<_> =
        types.zip(&names).map(|(ty, name)| format!("{} {name}", draft.ty(ty))).collect();
    let value = match node.kind() {
        Kind::Call => format!("{}({})", node.text(), names.join(", ")),
        Kind::Construct => format!("{basic}({})", names.join(", ")),
        _ => names.join(&format!(" {} ", node.text())),
    };
    let (name, ty, other) =
        (draft.name("outlined"), draft.ty(basic), draft.constant_like(node, 1.0)?);
    let body = match draft.choices.below(4) {
        0 => format!("return {value};"),
        1 => format!("if {} return {other}; return {value};", draft.truth(false)),
        2 => format!(
            "for (int i = 0; i < 4; i++) if (i == {}) return {value}; return {other};",
            draft.lane()
        ),
        _ => {
            let (lane, never) = (draft.lane(), draft.truth(false));
            format!(
                "{ty} result = {other}; for (int i = 0; i < 5; i++) {{ if (i > {lane}) return result; if {never} break; result = {value}; }} return {other};"
            )
        }
    };
    draft.declare(&format!("{ty} {name}({}) {{ {body} }}", parameters.join(", ")));
    let arguments: Vec<_> = node.operands().map(|it| it.to_string()).collect();
    draft.replace(node, &format!("{name}({})", arguments.join(", ")));
    Some(())
}
