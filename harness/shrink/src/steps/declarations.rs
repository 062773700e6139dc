//! Steps that drop declarations and their parts.

use crate::edit::{Edit, declared_by};
use crate::memory::Needs;
use crate::study::Study;
use crate::tree::{Kind, Node, Piece};

/// Drops outputs and the members of buffers that are written. With each goes all that computes it.
pub(super) fn results(study: &Study, _: &Needs) -> Vec<Edit> {
    let results = study.entities().filter(|&(entity, declarator)| {
        let global = declarator.global();
        (global.has_qualifier("buffer") || global.has_qualifier("out"))
            && declarator.is(Kind::Declarator)
            && !declarator.parent().is(Kind::Block)
            && study.uses(entity).any(|used| study.is_written(used))
    });
    results.map(|(_, declarator)| Edit::removing(study, declarator)).collect()
}

/// Drops globals, members and parameters, first from all objects at once and then from one.
pub(super) fn declarations(study: &Study, _: &Needs) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (_, node) in study.entities() {
        let is_variable = node.is(Kind::Declarator)
            && node.parent().is(Kind::Variables)
            && (node.parent().is_global() || node.owner().is_some() || node.parent().rank() == 0);
        if is_variable || node.parent().is(Kind::Parameters) {
            edits.push(Edit::removing(study, node));
        }
    }
    for node in study.nodes().filter(|node| node.is_global()) {
        let declared = declared_by(study, node);
        let is_repeated =
            declared.iter().any(|&entity| study.declarations(entity).nth(1).is_some());
        let is_definition = node.is(Kind::Function) && node.get(3).is_some();
        if (is_repeated && !is_definition) || (declared.is_empty() && node.is(Kind::Variables)) {
            let mut edit = Edit::new(("one copy", node.label()));
            edit.remove(node);
            let uses = declared.into_iter().flat_map(|entity| study.uses(entity));
            let here =
                uses.filter(|&used| node.parent().contains(used) && !node.is(Kind::Function));
            here.for_each(|used| edit.orphan(used));
            edits.push(edit);
        }
    }
    edits
}

/// Drops qualifiers, initialisers, array sizes, clauses of `for`, directives and an empty `main`.
/// Those that matter least come first.
pub(super) fn details(study: &Study, _: &Needs) -> Vec<Edit> {
    const STORAGE: [&str; 7] = ["uniform", "buffer", "shared", "in", "out", "inout", "const"];
    let mut edits: Vec<(bool, Edit)> = Vec::new();
    for node in study.nodes() {
        let mut edit = Edit::new(("detail", node.label()));
        match (node.kind(), node.parent().kind()) {
            (Kind::Item, _) if fixes_offsets(study, node) => continue,
            (Kind::Word | Kind::Item | Kind::Directive | Kind::Defaults, _) => edit.remove(node),
            (Kind::Function, _) if node.get(3).is_some_and(Node::is_leaf) => edit.remove(node),
            (Kind::Empty, _) => continue,
            (_, Kind::For) if node.rank() < 3 => edit.remove(node),
            (_, Kind::Declarator) if node.rank() == 1 => {
                edit.remove(node);
                edit.losses.push(node.range());
            }
            (_, Kind::Size) => edit.remove(node),
            (Kind::Declarator, Kind::Variables) if node.parent().parent().is(Kind::Parameters) => {
                edit.replace(
                    node.parent(),
                    [node.parent().with(node.parent().children().take(2).map(Node::moved))],
                );
            }
            (Kind::Jump, _) if !node.is_leaf() => {
                edit.replace(node, [Piece::leaf(Kind::Jump, "return")])
            }
            _ => continue,
        }
        let matters = node.is(Kind::Function) || STORAGE.contains(&node.text());
        edits.push((matters, edit));
    }
    edits.sort_by_key(|edit| edit.0);
    edits.into_iter().map(|edit| edit.1).collect()
}

/// Whether a probe could miss its member without this layout item. The offsets in a `shared` or
/// `packed` block are up to the driver, so the test would fail for no fault of it.
fn fixes_offsets(study: &Study, item: Node) -> bool {
    let global = item.global();
    let is_lone_vector = |member: Node| {
        let ty = member.parent().child(1);
        let is_array = !ty.child(0).is_leaf() || !member.child(0).is_leaf();
        ty.is(Kind::Type) && !is_array && study.entity(ty).is_none() && !ty.text().contains("mat")
    };
    let is_trivial = global.is(Kind::Block)
        && global.members().count() == 1
        && global.members().all(is_lone_vector);
    matches!(item.text(), "std140" | "std430")
        && global.has_qualifier("buffer")
        && study.has_probes()
        && !is_trivial
}
