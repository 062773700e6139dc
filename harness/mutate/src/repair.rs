//! Guards the operations that a mutation has made undefined or open.

use shakedown_generate::Choices;
use shakedown_glsl_edit::{Change, Kind, Node, NodeId, Piece};
use shakedown_reference::{HazardCause, Reason};
use shakedown_test_making::trace::Place;
use shakedown_typed_tree::{Basic, Scalar, Type};

use crate::draft::{Draft, Edit, literal};
use crate::frame::Frame;
use crate::variant::Variant;

#[derive(Clone, Copy)]
enum Flaw {
    Hazard(HazardCause),
    /// Rounding errors decide a comparison, a conversion or another step.
    Open,
}

/// The nodes that have been repaired, each as often as it has been.
#[derive(Default)]
pub(crate) struct Repairs(Vec<NodeId>);

impl Repairs {
    /// Guards what the run of `variant` flagged in one object. `None` if nothing can be done.
    pub(crate) fn next(
        &mut self,
        frame: &Frame,
        variant: &Variant,
        choices: &mut Choices,
    ) -> Option<Edit> {
        let trace = &variant.trace;
        let mut flags: Vec<_> =
            trace.hazards.iter().map(|&(cause, at)| (Flaw::Hazard(cause), at)).collect();
        if flags.is_empty() {
            flags.extend(
                trace.doubts.iter().filter_map(|&(reason, at)| Some((flaw_for(reason)?, at))),
            );
        }
        let object = flags.first()?.1.0;
        let mut draft = Draft::new(frame, variant, choices, object, 0)
            .filter(|_| !frame.is_passthrough(object))?;
        let mut done: Vec<Node> = Vec::new();
        for (flaw, place) in flags.into_iter().filter(|it| it.1.0 == object) {
            // A guard changes the operands, so those wait for the next run.
            let is_apart =
                |node: &Node| done.iter().all(|it| !it.contains(*node) && !node.contains(*it));
            let Some(node) = node_at(variant, place).filter(is_apart) else { continue };
            let earlier = self.0.iter().filter(|&&id| id == node.id()).count();
            if guard(&mut draft, node, flaw, earlier).or_else(|| remove(&mut draft, node)).is_some()
            {
                self.0.push(node.id());
                done.push(node);
            }
        }
        draft.finish().ok().filter(|edit| !edit.is_empty())
    }
}

/// `None` if no change at one place would help.
fn flaw_for(reason: Reason) -> Option<Flaw> {
    match reason {
        Reason::Comparison | Reason::Rounding | Reason::Bits => Some(Flaw::Open),
        Reason::Possibly(cause) => Some(Flaw::Hazard(cause)),
        Reason::NoPrecision => Some(Flaw::Hazard(HazardCause::Overflow)),
        _ => None,
    }
}

/// The expression with these bytes, or the declarator whose name they are.
fn node_at(variant: &Variant, (object, span): Place) -> Option<Node<'_>> {
    variant.tree().root().get(object)?.subtree().find(|&node| match node.kind() {
        Kind::Declarator => variant.span(node).start == span.start,
        kind => kind.is_expression() && variant.span(node) == span,
    })
}

fn guard(draft: &mut Draft, node: Node, flaw: Flaw, earlier: usize) -> Option<()> {
    use HazardCause::*;
    let operator = node.text().trim_end_matches('=');
    match (flaw, earlier) {
        _ if node.is(Kind::Declarator) => initialize(draft, node),
        (Flaw::Open, 0) => {
            wrap_floats(draft, node, 1, |it, ty| format!("{it} + {}", literal(ty.scalar, 0.1875)))
        }
        (Flaw::Open, 1) => {
            wrap_floats(draft, node, 1, |it, ty| format!("{it} * {}", literal(ty.scalar, 0.140625)))
        }
        (Flaw::Hazard(NegativeRemainder), 1) if !node.is(Kind::Assign) => {
            make_positive(draft, node.get(0)?)
        }
        (Flaw::Hazard(IndexOutOfRange), 0) => clamp_index(draft, node),
        (Flaw::Hazard(cause), 0) => match cause {
            DivisionByZero | DivisionOverflow | NegativeRemainder
                if matches!(operator, "/" | "%" | "mod") =>
            {
                make_positive(draft, node.get(1)?)
            }
            ShiftOutOfRange => {
                let (count, bits) = (node.get(1)?, draft.of.basic(node)?.scalar.bits());
                let mask = literal(draft.of.basic(count)?.scalar, f64::from(bits - 1));
                draft.replace(count, &format!("{count} & {mask}"));
                Some(())
            }
            Domain if matches!(operator, "asin" | "acos" | "atanh") => {
                clamp_floats(draft, node, [-0.875, 0.875])
            }
            Domain | DivisionByZero => wrap_floats(draft, node, 2, |it, ty| {
                format!("abs({it}) + {}", literal(ty.scalar, 1.5))
            }),
            ConversionOutOfRange => clamp_floats(draft, node, [0.25, 100.25]),
            Overflow | PrecisionRange | InfiniteOperand => clamp_floats(draft, node, [-3.0, 3.0]),
            _ => None,
        },
        _ => None,
    }
}

/// The last resort: a constant takes the place of the operation.
fn remove(draft: &mut Draft, node: Node) -> Option<()> {
    let is_value =
        node.kind().is_expression() && !draft.of.is_written(node) && !node.is_discarded();
    let constant =
        draft.constant_like(node, 1.0).filter(|_| is_value && !node.is(Kind::Literal))?;
    draft.change(node, Change::Replace(vec![constant]));
    Some(())
}

fn initialize(draft: &mut Draft, declarator: Node) -> Option<()> {
    let line = declarator.parent();
    let is_plain = line.is(Kind::Variables) && line.child(0).children().all(Node::is_precision);
    (is_plain
        && (line.parent().is(Kind::Compound) || line.is_global())
        && declarator.get(1).is_none())
    .then_some(())?;
    let used = draft.of.uses(draft.of.entity(declarator)?).next()?;
    let value: Piece = draft.constant_like(used, 1.0)?;
    let whole = declarator.with([declarator.child(0).moved(), value]);
    draft.change(declarator, Change::Replace(vec![whole]));
    Some(())
}

fn make_positive(draft: &mut Draft, node: Node) -> Option<()> {
    let basic = draft.of.basic(node).filter(|it| !it.is_matrix())?;
    let number = |number| literal(basic.scalar, number);
    let text = match basic.scalar.is_floating() {
        true => format!("abs({node}) + {}", number(0.5)),
        false if draft.has_full_integers() => {
            format!("({node} & {}) + {}", number(63.0), number(1.0))
        }
        false => format!("{basic}(abs({}({node}))) + 1", basic.with_scalar(Scalar::FLOAT)),
    };
    draft.replace(node, &text);
    Some(())
}

fn clamp_index(draft: &mut Draft, node: Node) -> Option<()> {
    let access = [node, node.parent()].into_iter().find(|it| it.is(Kind::Index))?;
    let ((unit, ty), index) = (draft.of.typed(access.child(0))?, access.child(1));
    let last = match unit[ty] {
        Type::Array { length: None, .. } => format!("{}.length() - 1", access.child(0)),
        Type::Array { length: Some(length), .. } => (length - 1).to_string(),
        Type::Basic(basic) => {
            (if basic.is_matrix() { basic.columns } else { basic.rows } - 1).to_string()
        }
        _ => return None,
    };
    let text = match draft.has_full_integers() {
        true => format!("clamp(int({index}), 0, {last})"),
        false => format!("int(clamp(float({index}), 0.0, float({last})))"),
    };
    draft.replace(index, &text);
    Some(())
}

fn clamp_floats(draft: &mut Draft, node: Node, bounds: [f64; 2]) -> Option<()> {
    wrap_floats(draft, node, usize::MAX, |it, ty| {
        let [low, high] = bounds.map(|bound| literal(ty.scalar, bound));
        format!("clamp({it}, {low}, {high})")
    })
}

/// Wraps the first `most` float scalars and vectors that an operation reads, if there are any.
fn wrap_floats(
    draft: &mut Draft,
    node: Node,
    most: usize,
    wrap: impl Fn(Node, Basic) -> String,
) -> Option<()> {
    let of = draft.of;
    let operands = node.operands().filter(|&it| !of.is_written(it) && !it.is_base());
    let floats = operands.filter_map(|it| {
        Some((it, of.basic(it).filter(|ty| ty.scalar.is_floating() && !ty.is_matrix())?))
    });
    let floats: Vec<_> = floats.take(most).collect();
    floats.iter().for_each(|&(operand, ty)| draft.replace(operand, &wrap(operand, ty)));
    floats.first().map(drop)
}
