//! Steps that replace an expression by a constant or by a part of it.

use shakedown_glsl_edit::{Change, Kind, Node, Piece};
use shakedown_typed_tree::Scalar;

use super::types::{listed_length, outer_size};
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::constant::{Choice, constant};
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;

/// How many levels down an expression of the same type is looked for.
const REACH: usize = 4;
/// A literal no longer than this is simple enough.
const SHORT_LITERAL: usize = 5;
/// A list of more elements than this is a table, which gets this many edits and not one for each.
const TABLE_PARTS: usize = 16;

/// The expressions whose value is read.
fn values(case: &AnalyzedCase) -> impl Iterator<Item = Node<'_>> {
    case.nodes().filter(|&node| {
        node.kind().is_expression() && !case.is_written(node) && !node.parent().is(Kind::Defaults)
    })
}

fn is_plain_constant(node: Node) -> bool {
    node.subtree().all(|inner| {
        matches!(inner.kind(), Kind::Literal | Kind::Type | Kind::Sizes | Kind::Size)
            || (inner.is(Kind::Prefix) && inner.text() == "-")
            || matches!(inner.kind(), Kind::Construct | Kind::List)
    })
}

/// Replaces an expression by the value that it had at run time, or a shorter constant of its type.
pub(super) fn constants(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in values(case) {
        let is_place =
            node.is_base() && node.bases().last().is_some_and(|root| root.is(Kind::Name));
        let is_fixed =
            matches!(node.parent().kind(), Kind::Label | Kind::Size | Kind::Item | Kind::Type);
        if is_place || is_fixed || node.is(Kind::Literal) || node.is_discarded() {
            continue;
        }
        let room = case.tokens(node) - usize::from(is_plain_constant(node));
        let choices = [Choice::Traced, Choice::Short, Choice::All(true)];
        let mut constants = choices.into_iter().filter_map(|choice| constant(case, node, choice));
        if let Some((piece, _)) = constants.find(|constant| constant.1 <= room) {
            let mut edit = Edit::replacing("constant", node, piece);
            // That a constant cannot be shorter does not mean that it has to stay.
            edit.subject = (!is_plain_constant(node)).then(|| node.id());
            edit.losses.push(node.range());
            edits.push(edit);
        }
    }
    edits
}

fn is_table(node: Node) -> bool {
    matches!(node.kind(), Kind::Construct | Kind::List)
        && node.operands().nth(TABLE_PARTS).is_some()
}

/// Shortens tables, before other steps spend time on each element.
pub(super) fn tables(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    without_elements(case.nodes().filter(|&node| is_table(node)))
}

/// Shortens the arrays that need more than their first two elements.
pub(super) fn elements(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    without_elements(case.nodes().filter(|&node| listed_length(case, node) > Some(2)))
}

/// Drops runs of the elements that arrays list, and the sizes that count them.
fn without_elements<'a>(tables: impl Iterator<Item = Node<'a>>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for table in tables {
        let declarator = Some(table.parent()).filter(|it| it.is(Kind::Declarator));
        let own_size = table.child(0).get(0).filter(|_| table.is(Kind::Construct));
        let sizes = [own_size.and_then(|sizes| sizes.get(0)), declarator.and_then(outer_size)];
        let elements: Vec<Node> = table.operands().collect();
        for run in elements.rchunks(elements.len().div_ceil(TABLE_PARTS)) {
            let mut edit = Edit::new(("elements", run[0].id(), run.len()));
            let lengths = sizes.iter().flatten().filter_map(|size| size.get(0));
            lengths.chain(run.iter().copied()).for_each(|node| edit.remove(node));
            edit.losses.push(run[0].position..run[run.len() - 1].range().end);
            edits.push(edit);
        }
    }
    edits
}

fn hoist(node: Node, operand: Node) -> Edit {
    Edit::replacing(("operand", operand.id()), node, operand.moved()).keeping_only(node, operand)
}

/// The outermost expressions inside `node` that have the type of `like`.
fn alike<'a>(
    case: &AnalyzedCase,
    node: Node<'a>,
    like: Node,
    reach: usize,
    found: &mut Vec<Node<'a>>,
) {
    if reach == 0 || is_table(node) {
        return;
    }
    for operand in node.operands() {
        if case.ty(operand) == case.ty(like) || case.ty(like).is_none() {
            found.push(operand);
        } else {
            alike(case, operand, like, reach - 1, found);
        }
    }
}

/// Replaces an expression by an operand of the same type, or by any if its value is not used.
pub(super) fn operands(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in case.nodes().filter(|node| node.kind().is_expression()) {
        let mut operands = Vec::new();
        if node.is_discarded() {
            // An assignment to a result is what the probes see.
            let is_seen = node.is(Kind::Assign) && case.has_probes();
            let has_effect =
                |it: Node| it.subtree().any(|it| case.is_written(it) || it.is(Kind::Call));
            let is_worth =
                |&it: &Node| !it.is_leaf() && (!is_seen || (has_effect(it) && it.rank() > 0));
            operands.extend(node.operands().filter(is_worth));
        } else {
            alike(case, node, node, REACH, &mut operands);
        }
        if !node.operands().all(is_plain_constant) {
            operands.retain(|operand| !operand.is(Kind::Literal));
        }
        operands.sort_by_key(|&operand| is_plain_constant(operand));
        edits.extend(operands.into_iter().map(|operand| hoist(node, operand)));
        if node.is(Kind::Construct) && node.get(2).is_some() && case.basic(node).is_some() {
            for kept in node.operands().filter(|&operand| !is_plain_constant(operand)) {
                // The scalar in `vec2(x)` fills any vector, and the pair does not.
                let is_splat = kept.is(Kind::Construct) && kept.get(2).is_none();
                let kept = kept.get(1).filter(|_| is_splat).unwrap_or(kept);
                let alone = node.with([node.child(0).moved(), kept.moved()]);
                edits.push(
                    Edit::replacing(("splat", kept.id()), node, alone).keeping_only(node, kept),
                );
            }
        }
        if node.is(Kind::Assign) && node.text() != "=" {
            let mut edit = Edit::new(("plain", node.id()));
            edit.change(node, Change::Rename("=".into()));
            edits.push(edit);
        }
    }
    edits
}

/// Replaces an expression by an operand of another type: as it is, with the variable that takes the
/// value changed to suit, or in a constructor.
pub(super) fn conversions(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in values(case).filter(|&node| !node.is_discarded() && !is_table(node)) {
        let differs = |&operand: &Node| case.ty(operand) != case.ty(node);
        let is_only = |operand: Node| !is_plain_constant(operand) || is_plain_constant(node);
        for operand in node.operands().filter(differs).filter(|&operand| is_only(operand)) {
            edits.push(hoist(node, operand));
            let (Some(outer), Some(inner)) = (case.basic(node), case.basic(operand)) else {
                continue;
            };
            let types = types_of_taker(case, node);
            if !types.is_empty() {
                let mut edit = hoist(node, operand);
                edit.key = Edit::new(("retype", edit.key)).key;
                types.iter().for_each(|&ty| edit.change(ty, Change::Rename(inner.to_string())));
                edits.push(edit);
            }
            let converted = Piece::construct(&outer.to_string(), [operand.moved()]);
            let edit = Edit::replacing(("convert", operand.id()), node, converted);
            edits.extend((!node.is(Kind::Construct)).then(|| edit.keeping_only(node, operand)));
        }
    }
    edits
}

/// The types in the declarations of the variable or function that `value` is given to.
fn types_of_taker<'a>(case: &'a AnalyzedCase, value: Node<'a>) -> Vec<Node<'a>> {
    let taker = value.parent();
    let declarations = match taker.kind() {
        Kind::Declarator => vec![taker.parent()],
        Kind::Jump => vec![taker.global()],
        Kind::Assign => {
            let variable = taker.child(0).bases().find_map(|base| case.entity(base));
            let declarators = variable.into_iter().flat_map(|it| case.declarations(it));
            declarators.filter(|it| it.is(Kind::Declarator)).map(Node::parent).collect()
        }
        _ => Vec::new(),
    };
    declarations.iter().filter_map(|it| it.get(1)).filter(|ty| ty.is(Kind::Type)).collect()
}

/// Replaces long numbers by 1.
pub(super) fn literals(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let long = case.all(Kind::Literal).filter(|&literal| {
        literal.text().len() > SHORT_LITERAL
            && case.basic(literal).is_some_and(|basic| basic.scalar != Scalar::BOOL)
    });
    let ones = long.filter_map(|it| {
        Some(Edit::replacing("one", it, constant(case, it, Choice::All(true))?.0))
    });
    ones.collect()
}
