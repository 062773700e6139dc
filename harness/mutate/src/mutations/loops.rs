//! Splits, unrolls and reshapes loops.

use shakedown_glsl_edit::{Kind, Node};

use crate::draft::{Draft, Run, jumps_of};
use crate::portable::{counter, is_constant};

/// A loop that has more passes is not written out in full.
const MAX_COPIES: usize = 8;
const MAX_COUNTED: usize = 1000;

/// A loop of any form as the clauses of a `for`.
struct Loop<'a> {
    node: Node<'a>,
    /// A statement.
    start: String,
    condition: String,
    /// An expression, or nothing.
    step: String,
    /// In braces.
    body: String,
    jumps: Vec<&'a str>,
}

impl<'a> Loop<'a> {
    fn pick(draft: &mut Draft<'a, '_>) -> Option<Self> {
        let declares_condition = |it: Node| {
            it.get(usize::from(!it.is(Kind::While))).is_some_and(|it| it.is(Kind::Variables))
        };
        let node = draft.pick_statement(|it| {
            it.kind().is_loop() && !declares_condition(it) && Run(vec![it]).may_be_copied()
        })?;
        let clause = |rank, absent: &str| match node.child(rank) {
            clause if clause.is(Kind::Empty) => absent.to_owned(),
            clause => clause.to_string(),
        };
        let (start, condition, step, body) = match node.kind() {
            Kind::For => (clause(0, ";"), clause(1, "true"), clause(2, ""), 3),
            Kind::While => (";".into(), clause(0, ""), String::new(), 1),
            _ => {
                let first = draft.name("first");
                (
                    format!("bool {first} = true;"),
                    format!("({first} || {})", node.child(1)),
                    format!("{first} = false"),
                    0,
                )
            }
        };
        Some(Self {
            node,
            start,
            condition,
            step,
            body: format!("{{ {} }}", node.child(body)),
            jumps: jumps_of(node),
        })
    }

    /// The name of its `int` counter and its values, as they were when it first ran, if constants
    /// decide them.
    fn passes(&self, draft: &Draft) -> Option<(&'a str, Vec<i64>)> {
        let (of, condition) = (draft.of, self.node.get(1)?);
        let counter = counter(of, self.node).filter(|it| it.parent().child(1).text() == "int")?;
        let number =
            |node: Node| of.number(node).filter(|_| is_constant(of, node)).map(|it| it as i64);
        let (first, bound, step) =
            (number(counter.child(1))?, number(condition.child(1))?, self.node.child(2));
        let stride = step.get(1).map_or(Some(1), number)?
            * if step.text().starts_with('-') { -1 } else { 1 };
        let goes_on = |value: &i64| match condition.text() {
            "<" => *value < bound,
            "<=" => *value <= bound,
            ">" => *value > bound,
            ">=" => *value >= bound,
            "==" => *value == bound,
            _ => *value != bound,
        };
        let values = std::iter::successors(Some(first), |value| Some(value + stride));
        let values: Vec<_> = values.take_while(goes_on).take(MAX_COUNTED).collect();
        (1..MAX_COUNTED).contains(&values.len()).then_some((counter.text(), values))
    }
}

pub(super) fn split(draft: &mut Draft) -> Option<()> {
    let the_loop = Loop::pick(draft)?;
    let Loop { node, start, condition, step, body, jumps } = &the_loop;
    let is_counted = !draft.has_any_loop() || draft.choices.one_in(3);
    let text = match the_loop.passes(draft).filter(|_| is_counted && !jumps.contains(&"break")) {
        Some((i, values)) => {
            let middle = draft.choices.pick(&values);
            format!(
                "for ({start} {i} != {middle}; {step}) {body} for (int {i} = {middle}; {condition}; {step}) {body}"
            )
        }
        None => {
            draft.has_any_loop().then_some(())?;
            let left = draft.name("left");
            let passes = if draft.choices.one_in(2) {
                draft.lane()
            } else {
                draft.choices.within(1..=3).to_string()
            };
            // The first loop leaves a count below 0 only if it neither ended nor met a `break`.
            format!(
                "{{ {start} int {left} = {passes}; for (; {left}-- > 0 && {condition}; {step}) {body} \
                 if ({left} < 0) for (; {condition}; {step}) {body} }}"
            )
        }
    };
    draft.replace(*node, &text);
    Some(())
}

pub(super) fn unroll(draft: &mut Draft) -> Option<()> {
    let the_loop = Loop::pick(draft)?;
    let Loop { node, start, condition, step, body, jumps } = &the_loop;
    let is_whole = !draft.has_any_loop() || draft.choices.one_in(2);
    let passes = the_loop
        .passes(draft)
        .filter(|it| is_whole && it.1.len() <= MAX_COPIES && !jumps.contains(&"break"));
    let text = match passes {
        Some((i, values)) => {
            // There only a constant or a counter may be an index, and `continue` needs a loop.
            let is_loop = !jumps.is_empty() || !draft.has_any_loop();
            let pass = |value| match is_loop {
                true => format!("for (int {i} = {value}; {i} == {value}; {i}++) {body}"),
                false => format!("{{ int {i} = {value}; {body} }}"),
            };
            format!("{{ {} }}", values.into_iter().map(pass).collect::<String>())
        }
        None if !draft.has_any_loop() => return None,
        None if jumps.is_empty() && draft.choices.one_in(2) => {
            format!(
                "{{ {start} if ({condition}) {{ {body} {step}; for (; {condition}; {step}) {body} }} }}"
            )
        }
        None => {
            let more = format!("{step}; if (!{condition}) break; {body}")
                .repeat(draft.choices.within(1..=2).into());
            format!("for ({start} {condition}; {step}) {{ {body} {more} }}")
        }
    };
    draft.replace(*node, &text);
    Some(())
}

pub(super) fn reshape(draft: &mut Draft) -> Option<()> {
    draft.has_any_loop().then_some(())?;
    let Loop { node, start, condition, step, body, jumps } = Loop::pick(draft)?;
    let text = match draft.choices.below(5) {
        0 if !jumps.contains(&"continue") => {
            format!("while (true) {{ if (!{condition}) break; {body} {step}; }}")
        }
        1 => {
            let step = if step.is_empty() { step } else { step + "," };
            format!("if ({condition}) do {body} while ({step} {condition});")
        }
        2 => format!("for (;; {step}) {{ if ({condition}) {{ {body} continue; }} break; }}"),
        3 if !jumps.contains(&"break") => {
            format!("for (; {condition}; {step}) do {body} while {};", draft.truth(false))
        }
        _ => {
            let again = draft.name("again");
            format!(
                "bool {again} = false; for (;;) {{ if ({again}) {step}; {again} = true; if (!{condition}) break; {body} }}"
            )
        }
    };
    draft.replace(node, &format!("{{ {start} {text} }}"));
    Some(())
}
