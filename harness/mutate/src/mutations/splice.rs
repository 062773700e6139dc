//! Adds generated code, functions of other shaders, and ways to see more of the shader's own values.

use arbitrary::Unstructured;
use shakedown_generate::{HELPER_CASES, seed_bytes};
use shakedown_glsl_edit::{Kind, Node};
use shakedown_test_making::make_helper;
use shakedown_typed_tree::{Basic, Scalar, Unit};

use super::jumps;
use crate::Donor;
use crate::donor::Loan;
use crate::draft::{Draft, Feed, INT, literal};
use crate::portable::is_constant;

const MAX_OBSERVED: usize = 6;
/// How many functions of the donors are looked at.
const LOAN_TRIES: usize = 4;

/// A call of generated code at `site`, which gives a digest that is not 0.
fn generated_call(draft: &mut Draft, site: Node) -> Option<String> {
    let bytes = seed_bytes(draft.choices.word().into());
    let (frame, version) = (draft.frame, draft.unit.version);
    let text =
        make_helper(&mut Unstructured::new(&bytes), version, frame.api, frame.front_end.checker)?;
    let (prefix, digest) = (draft.adopt(&text), draft.digest(INT, &[]));
    let (name, int, zero) = (draft.name("run"), draft.ty(INT), draft.zero());
    let case = draft.remainder("number", HELPER_CASES.into());
    draft.declare(&format!(
        "{int} {name}({int} number) {{ {prefix}helper({case}, {zero}); return {digest}({prefix}hash) + 1; }}"
    ));
    let mut number = draft.lane();
    if let Some((variable, basic)) = draft.pick_variable(site, |_| true) {
        number += &format!(" + {}({variable})", draft.digest(basic, draft.of.value(variable)));
    }
    Some(format!("{name}({number})"))
}

/// A feed, and a statement before which it may get something.
fn feed_and_site<'a>(draft: &mut Draft<'a, '_>) -> Option<(Feed<'a>, Node<'a>)> {
    let feed = draft.feed()?;
    let site = draft.pick_statement(|it| feed.follows(it))?;
    Some((feed, site))
}

/// Puts `call` before `site`, and sometimes behind a condition.
fn insert(draft: &mut Draft, site: Node, call: &str) {
    let condition = match draft.choices.below(4) {
        0 | 1 => String::new(),
        2 => format!("if {}", draft.truth(true)),
        _ => format!("if {}", draft.doubtful(site)),
    };
    draft.replace(site, &format!("{condition} {call}; {site}"));
}

pub(super) fn live_code(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let is_computed =
        |node: Node, basic: Basic| basic.scalar.is_floating() && !is_constant(of, node);
    if draft.choices.one_in(4)
        && let Some((value, basic)) = draft.pick_value(is_computed)
    {
        let (call, blend) = (generated_call(draft, value)?, draft.blend(basic));
        draft.replace(value, &format!("{blend}({value}, {call})"));
        return Some(());
    }
    let (feed, site) = feed_and_site(draft)?;
    let call = generated_call(draft, site)?;
    insert(draft, site, &format!("{}({call})", feed.note));
    Some(())
}

/// It would feed the results, so no compiler can drop it.
pub(super) fn dead_code(draft: &mut Draft) -> Option<()> {
    let (feed, site) = feed_and_site(draft)?;
    let mut code = format!("{}({});", feed.note, generated_call(draft, site)?);
    let assignments = site.global().subtree().filter(|&it| {
        it.is(Kind::Statement)
            && it.child(0).is(Kind::Assign)
            && it != site
            && draft.is_in_scope(it, site)
    });
    let assignments: Vec<_> = assignments.collect();
    if let Some(assignment) = draft.choices.pick_any(&assignments) {
        code += &assignment.to_string();
    }
    if draft.choices.one_in(2) {
        code += &jumps::jump(draft, site, false).unwrap_or_default();
    }
    let text = format!("if {} {{ {code} }} {site}", draft.truth(false));
    draft.replace(site, &text);
    Some(())
}

pub(super) fn observe(draft: &mut Draft) -> Option<()> {
    let (feed, of) = (draft.feed()?, draft.of);
    // Operands are in no order, so each statement notes one value at most.
    let statement = |node: Node| node.ancestry().find(|it| it.is_statement()).map(|it| it.position);
    let mut taken = Vec::new();
    for _ in 0..MAX_OBSERVED {
        let is_fresh = |node: Node, _| {
            feed.follows(node) && !is_constant(of, node) && !taken.contains(&statement(node))
        };
        let Some((value, basic)) = draft.pick_value(is_fresh) else { break };
        taken.push(statement(value));
        let (digest, name, ty) =
            (draft.digest(basic, of.value(value)), draft.name("see"), draft.ty(basic));
        draft.declare(&format!(
            "{ty} {name}({ty} value) {{ {}({digest}(value)); return value; }}",
            feed.note
        ));
        draft.replace(value, &format!("{name}({value})"));
    }
    taken.first().map(drop)
}

pub(super) fn cross(draft: &mut Draft, donors: &[&Donor]) -> Option<()> {
    let mut functions: Vec<_> = donors.iter().flat_map(|donor| donor.functions()).collect();
    let version = draft.unit.version;
    // Code that is older than the shader is far likelier to be valid in it.
    let is_older = |unit: &Unit| {
        version.number >= unit.version.number && (unit.version.is_es() || !version.is_es())
    };
    if functions.iter().any(|it| it.0.units().all(is_older)) {
        functions.retain(|it| it.0.units().all(is_older));
    }
    let scalars = draft.scalars();
    let loan = (0..LOAN_TRIES).find_map(|_| {
        let (shaders, function) = draft.choices.pick_any(&functions)?;
        Loan::of(shaders, function)
            .filter(|it| it.ports.iter().all(|it| scalars.contains(&it.ty.scalar)))
    })?;
    let (feed, site) = feed_and_site(draft)?;
    let (prefix, name) = (draft.adopt(&loan.text), draft.name("borrow"));
    let [mut parameters, mut given, mut passed] = [const { Vec::new() }; 3];
    let (mut before, mut after) = (String::new(), String::new());
    for (index, port) in loan.ports.iter().enumerate() {
        let parameter = format!("given{index}");
        parameters.push(format!("{} {parameter}", draft.ty(port.ty)));
        given.push(argument(draft, site, port.ty));
        let place = port.name.as_ref().map_or(parameter.clone(), |name| format!("{prefix}{name}"));
        match port.name {
            Some(_) => before += &format!("{place} = {parameter};"),
            None => passed.push(parameter),
        }
        if port.is_written {
            after += &format!("{}({}({place}));", feed.note, draft.digest(port.ty, &[]));
        }
    }
    let mut call =
        format!("{prefix}{}({})", loan.function.trim_start_matches('_'), passed.join(", "));
    if let Some(result) = loan.result {
        call = format!("{}({}({call}))", feed.note, draft.digest(result, &[]));
    }
    draft
        .declare(&format!("void {name}({}) {{ {before} {call}; {after} }}", parameters.join(", ")));
    insert(draft, site, &format!("{name}({})", given.join(", ")));
    Some(())
}

/// A variable of the shader's own, or small numbers that are known only at run time.
fn argument(draft: &mut Draft, site: Node, ty: Basic) -> String {
    if let Some((variable, _)) =
        draft.choices.one_in(2).then(|| draft.pick_variable(site, |it| it == ty)).flatten()
    {
        return variable.to_string();
    }
    let scalar = if ty.scalar == Scalar::BOOL { Scalar::INT } else { ty.scalar };
    let numbers = (0..ty.components()).map(|_| match scalar.is_floating() {
        true => literal(scalar, f64::from(draft.choices.within(1..=15)) / 16.0),
        false => literal(scalar, draft.choices.below(3).into()),
    });
    let numbers: Vec<_> = numbers.collect();
    format!(
        "{ty}({}({}) + {}({}))",
        ty.with_scalar(scalar),
        numbers.join(", "),
        scalar.name(),
        draft.zero()
    )
}
