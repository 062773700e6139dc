//! Steps that drop declarations and their parts.

use crate::edit::{Edit, declared_by};
use crate::memory::Needs;
use crate::study::Study;
use crate::tree::{Kind, Node};

/// Drops outputs and the members of buffers that are written. With each goes all that computes it.
pub(super) fn results(study: &Study, _: &Needs) -> Vec<Edit> {
    let results = study.entities().filter(|&(entity, declarator)| {
        let global = declarator.global();
        (global.has_qualifier("buffer") || global.is_output())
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
            && (node.parent().is_global()
                || node.owner().is_some()
                || node.parent().parent().is(Kind::For));
        if is_variable || node.parent().is(Kind::Parameters) {
            edits.push(Edit::removing(study, node));
        }
    }
    let parts = study.nodes().filter(|node| node.is_global() || node.owner().is_some());
    edits.extend(parts.filter_map(|node| one_copy(study, node)));
    edits
}

/// Drops a declaration that others repeat, or one that declares no variable.
fn one_copy(study: &Study, node: Node) -> Option<Edit> {
    let declared = declared_by(study, node);
    let is_repeated = declared.iter().any(|&entity| study.declarations(entity).nth(1).is_some());
    let is_bare = declared.is_empty() && node.is(Kind::Variables);
    ((is_repeated && !node.is_definition()) || is_bare).then_some(())?;
    let mut edit = Edit::new(("one copy", node.label()));
    edit.remove(node);
    if !node.is(Kind::Function) {
        let uses = declared.into_iter().flat_map(|entity| study.uses(entity));
        uses.filter(|&used| node.object().0.contains(used)).for_each(|used| edit.orphan(used));
    }
    Some(edit)
}
