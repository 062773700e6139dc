//! Carries what the checker found over to the nodes of the editable tree.

use rustc_hash::FxHashMap;
use shakedown_typed_tree::{Callee, ExprId, ExprKind, Passing, Type, Unit};

use crate::print::Extent;
use crate::{Kind, Node};

/// What the checker says of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Fact {
    /// The index of its object.
    pub(super) object: usize,
    pub(super) typed: Option<ExprId>,
    /// The position of the function that a call chose.
    pub(super) callee: Option<usize>,
    /// It is a place that is written, or a base of one.
    pub(super) is_written: bool,
}

/// Matches the expressions of `object` with those of the typed tree, by their spans.
pub(super) fn note_facts(
    object: Node,
    unit: Option<&Unit>,
    extents: &[Extent],
    facts: &mut [Fact],
) {
    let span = |node: Node| extents[node.position].span;
    let mut by_span = FxHashMap::default();
    for (id, expr) in unit.into_iter().flat_map(|unit| unit.exprs.iter()) {
        // Of the others with one span, the last is the whole and the rest are implicit operands.
        if !matches!(expr.kind, ExprKind::Convert(_)) {
            by_span.insert(expr.span, id);
        }
    }
    let globals: Vec<_> = object.children().collect();
    for node in object.subtree() {
        let typed = by_span.get(&span(node)).copied().filter(|_| node.kind().is_expression());
        let fact = &mut facts[node.position];
        (fact.object, fact.typed) = (object.rank(), typed);
        let mut places = Vec::new();
        if node.is(Kind::Assign)
            || (node.kind().is_expression() && matches!(node.text(), "++" | "--"))
        {
            places.push(node.child(0));
        }
        if let (Some(unit), Some(id)) = (unit, typed)
            && let ExprKind::Call { callee, arguments } = unit[id].kind
        {
            if let Callee::User(function) = callee {
                let after =
                    globals.partition_point(|&it| span(it).end <= unit[function].span.start);
                fact.callee = globals.get(after).map(|function| function.position);
            }
            let passed = node.operands().zip(&unit[arguments]);
            places.extend(passed.filter(|pair| pair.1.mode != Passing::In).map(|pair| pair.0));
        }
        // A write through a reference only reads that.
        let is_reference = |base: Node| {
            let typed = unit.zip(by_span.get(&span(base)));
            typed.is_some_and(|(unit, &id)| matches!(unit[unit[id].ty], Type::Reference(_)))
        };
        let written = places.into_iter().flat_map(|place| {
            place.bases().take_while(move |&base| base == place || !is_reference(base))
        });
        for base in written {
            facts[base.position].is_written = true;
        }
    }
}
