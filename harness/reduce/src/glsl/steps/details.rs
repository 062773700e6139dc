//! Steps that save a few tokens each, once little else is left.

use shakedown_glsl_edit::{Change, Kind, Node, Piece};
use shakedown_syntax::Environment;
use shakedown_typed_tree::Scalar;

use super::commands::is_local_size;
use super::varyings;
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::{Edit, declared_by};
use crate::glsl::failed_edits::NeededNodes;

const STORAGE: [&str; 7] = ["uniform", "buffer", "shared", "in", "out", "inout", "const"];
/// Each comparison with its negation.
const OPPOSITES: [(&str, &str); 6] =
    [("<", ">="), (">=", "<"), (">", "<="), ("<=", ">"), ("==", "!="), ("!=", "==")];

/// Drops qualifiers, initialisers, array sizes, clauses of `for`, directives, unused names and an
/// empty `main`. Those that matter least come first.
pub(super) fn details(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits: Vec<(bool, Edit)> = Vec::new();
    let is_vulkan = case.front_end.environment == Environment::Vulkan;
    for node in case.nodes() {
        let (mut edit, parent) = (Edit::new(("detail", node.id())), node.parent());
        let matters = node.is(Kind::Function) || STORAGE.contains(&node.text());
        let is_unused = case.entity(node).is_some_and(|it| case.uses(it).next().is_none());
        match (node.kind(), parent.kind()) {
            // Amber's compiler needs these, even where a default would do.
            _ if case.pipeline.is_some()
                && (node.text() == "binding" || node.text().starts_with("#version")) =>
            {
                continue;
            }
            (Kind::Word | Kind::Item, _) => {
                edits.extend(with_twins(case, node).map(|edit| (matters, edit)));
                edit.remove(node);
            }
            // In Vulkan, neither the `in` nor the location of an input can go without the other.
            (Kind::Qualifiers, Kind::Variables)
                if is_vulkan && parent.has_qualifier("location") =>
            {
                node.children().for_each(|qualifier| edit.remove(qualifier));
            }
            (Kind::Directive | Kind::Defaults, _) | (_, Kind::Size) => edit.remove(node),
            (Kind::Function, _) if node.get(3).is_some_and(Node::is_leaf) => edit.remove(node),
            (Kind::Empty, _) => continue,
            (_, Kind::For) if node.rank() < 3 => edit.remove(node),
            (_, Kind::Declarator) if node.rank() == 1 => {
                edit.remove(node);
                edit.losses.push(node.range());
            }
            (Kind::Declarator, Kind::Block) if is_unused => edit.remove(node),
            (Kind::Declarator, _) if is_unused && parent.parent().is(Kind::Parameters) => {
                edit.replace(parent, [parent.with(parent.children().take(2).map(Node::moved))]);
            }
            _ => continue,
        }
        edits.push((matters, edit));
    }
    edits.sort_by_key(|edit| edit.0);
    edits.into_iter().map(|edit| edit.1).collect()
}

/// Drops a qualifier from all declarations of one thing, since they may have to agree.
fn with_twins(case: &AnalyzedCase, qualifier: Node) -> Option<Edit> {
    let declaration = qualifier.ancestry().find(|it| it.is(Kind::Qualifiers))?.parent();
    let entity = case.entity(declaration).or_else(|| declared_by(case, declaration).pop())?;
    let is_name = |it: Node| matches!(it.kind(), Kind::Declarator | Kind::Name);
    let holders = case.declarations(entity).map(|it| if is_name(it) { it.parent() } else { it });
    let qualifiers = holders.flat_map(|holder| holder.child(0).subtree());
    let twins: Vec<Node> = qualifiers.filter(|it| it.text() == qualifier.text()).collect();
    let mut edit = Edit::new(("twins", qualifier.id()));
    twins.iter().for_each(|&twin| edit.remove(twin));
    if qualifier.text() == "location" {
        // From now on they match by name.
        varyings::same_name(case, &mut edit, entity);
    }
    (twins.len() > 1 && twins.last() == Some(&qualifier)).then_some(edit)
}

/// Says the same, or nearly, in a shorter way.
pub(super) fn spellings(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let edits = case.nodes().filter_map(|node| match node.kind() {
        Kind::For | Kind::While | Kind::Do => as_while(node),
        Kind::Function => as_void(case, node),
        Kind::Qualifiers => one_layout(node),
        Kind::Defaults => one_default(node),
        Kind::Layout => one_dimension(node),
        Kind::Index if node.child(0).text() == "gl_FragData" && node.child(1).text() == "0" => {
            Some(Edit::replacing("color", node, Piece::leaf(Kind::Name, "gl_FragColor")))
        }
        Kind::Word if node.text() == "flat" => as_float(case, node),
        Kind::Literal if node.text().starts_with('"') && node.text().len() > 2 => {
            Some(Edit::replacing("string", node, Piece::leaf(Kind::Literal, "\"\"")))
        }
        _ => None,
    });
    edits.collect()
}

/// Drops the last arguments of a builtin, of which the checker knows which are optional.
pub(super) fn optional_arguments(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let is_builtin = |&call: &Node| case.entity(call).is_none() && case.ty(call).is_some();
    let mut edits = Vec::new();
    for call in case.all(Kind::Call).filter(is_builtin) {
        let arguments: Vec<Node> = call.children().collect();
        for kept in 0..arguments.len() {
            let mut edit = Edit::new(("arguments", call.id(), kept));
            arguments[kept..].iter().for_each(|&argument| edit.remove(argument));
            edit.losses.push(arguments[kept].position..call.range().end);
            edits.push(edit);
        }
    }
    edits
}

/// `for (; c;)` and `for (;;) { if (!c) break; ... }` become `while (c)`.
fn as_while(node: Node) -> Option<Edit> {
    let body = node.children().find(|child| child.is_body())?;
    let mut clauses = node.children().filter(|&it| it != body && !it.is(Kind::Empty));
    let condition = clauses.next().filter(|it| it.text() != "true");
    let mut edit = Edit::new(("while", node.id()));
    let test = match condition {
        Some(condition)
            if condition.kind().is_expression()
                && condition.rank() == 1
                && clauses.next().is_none() =>
        {
            condition.moved()
        }
        Some(_) => return None,
        None => {
            let is_exit = |it: &Node| {
                it.is(Kind::If)
                    && it.child(1).jump_target().is_some()
                    && it.child(1).text() == "break"
                    && it.child(1).is_last()
            };
            let exit = body.children().find(is_exit)?;
            edit.remove(exit);
            negation(exit.child(0))
        }
    };
    edit.replace(node, [Piece::new(Kind::While, [test, body.moved()])]);
    Some(edit)
}

fn negation(condition: Node) -> Piece {
    match OPPOSITES.iter().find(|pair| pair.0 == condition.text()) {
        Some(pair) => Piece::named(condition.kind(), pair.1, condition.children().map(Node::moved)),
        None if condition.text() == "!" => condition.child(0).moved(),
        None => Piece::named(Kind::Prefix, "!", [condition.moved()]),
    }
}

/// A function whose result nothing takes returns none.
fn as_void(case: &AnalyzedCase, function: Node) -> Option<Edit> {
    let entity = case.entity(function).filter(|_| function.is_definition())?;
    (function.child(1).text() != "void" && case.uses(entity).all(Node::is_discarded))
        .then_some(())?;
    let mut edit = Edit::new(("void", function.id()));
    case.declarations(entity).for_each(|it| edit.replace(it.child(1), [Piece::plain_type("void")]));
    for result in function.subtree().filter(|it| it.parent().is(Kind::Jump)) {
        let is_last = result.parent().parent() == function.child(3);
        edit.remove(if is_last { result.parent() } else { result });
        edit.losses.push(result.range());
    }
    Some(edit)
}

/// `layout(a) layout(b)` becomes `layout(a, b)`.
fn one_layout(qualifiers: Node) -> Option<Edit> {
    let layouts =
        || qualifiers.children().filter(|it| it.is(Kind::Layout) && it.text() == "layout");
    let first = layouts().next().filter(|_| layouts().count() > 1)?;
    let mut edit = Edit::replacing(
        "layout",
        first,
        first.with(layouts().flat_map(Node::children).map(Node::moved)),
    );
    layouts().skip(1).for_each(|later| edit.remove(later));
    Some(edit)
}

/// `layout(a) out; layout(b) out;` becomes `layout(a, b) out;`.
fn one_default(later: Node) -> Option<Edit> {
    fn parts(global: Node<'_>) -> Option<(Node<'_>, &str)> {
        let qualifiers = global.get(0).filter(|_| global.is(Kind::Defaults))?;
        match qualifiers.children().collect::<Vec<_>>()[..] {
            [layout, storage] if layout.is(Kind::Layout) => Some((layout, storage.text())),
            _ => None,
        }
    }
    let (layout, storage) = parts(later)?;
    let mut earlier = later.parent().children().take(later.rank()).filter_map(parts);
    let (first, _) = earlier.find(|other| other.1 == storage)?;
    let items = first.children().chain(layout.children()).map(Node::moved);
    let mut edit = Edit::replacing(("default", later.id()), first, first.with(items));
    edit.remove(later);
    Some(edit)
}

/// A work group gets all its invocations in a row.
fn one_dimension(layout: Node) -> Option<Edit> {
    (layout.children().all(is_local_size) && layout.get(1).is_some()).then_some(())?;
    let sizes = layout.children().map(|item| item.get(0)?.text().parse::<f64>().ok());
    let count = Piece::literal(Scalar::INT, sizes.product::<Option<f64>>()?);
    Some(Edit::replacing(
        "row",
        layout,
        layout.with([Piece::named(Kind::Item, "local_size_x", [count])]),
    ))
}

/// A `float` needs no `flat`.
fn as_float(case: &AnalyzedCase, flat: Node) -> Option<Edit> {
    let declaration = Some(flat.parent().parent()).filter(|it| it.is(Kind::Variables))?;
    let mut edit = Edit::new(("float", flat.id()));
    let copies = case.declarations(case.entity(declaration.get(2)?)?).map(Node::parent);
    for copy in copies.filter(|copy| copy.is(Kind::Variables) && copy.child(1).is(Kind::Type)) {
        edit.change(copy.child(1), Change::Rename("float".into()));
        copy.child(0).children().filter(|it| it.text() == "flat").for_each(|it| edit.remove(it));
    }
    Some(edit)
}
