//! Steps that drop declarations and their parts.

use shakedown_glsl_edit::{Kind, Node};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::{Edit, declared_by};
use crate::glsl::failed_edits::NeededNodes;

/// Drops outputs, payloads and the members of buffers that are written. With each goes all that computes it.
pub(super) fn results(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let results = case.entities().filter(|&(entity, declarator)| {
        let global = declarator.global();
        (global.has_qualifier("buffer") || global.is_output() || global.is_payload())
            && declarator.is(Kind::Declarator)
            && !declarator.parent().is(Kind::Block)
            && case.uses(entity).any(|used| case.is_written(used))
    });
    results.map(|(_, declarator)| Edit::removing(case, declarator)).collect()
}

/// Drops globals, members and parameters, first from all objects at once and then from one.
pub(super) fn declarations(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (_, node) in case.entities() {
        let is_variable = node.is(Kind::Declarator)
            && node.parent().is(Kind::Variables)
            && (node.parent().is_global()
                || node.owner().is_some()
                || node.parent().parent().is(Kind::For));
        if is_variable || node.parent().is(Kind::Parameters) {
            edits.push(Edit::removing(case, node));
        }
    }
    let parts = case.nodes().filter(|node| node.is_global() || node.owner().is_some());
    edits.extend(parts.filter_map(|node| one_copy(case, node)));
    edits
}

/// Drops a declaration that others repeat, or one that declares no variable.
fn one_copy(case: &AnalyzedCase, node: Node) -> Option<Edit> {
    let declared = declared_by(case, node);
    let is_repeated = declared.iter().any(|&entity| case.declarations(entity).nth(1).is_some());
    let is_bare = declared.is_empty() && node.is(Kind::Variables);
    ((is_repeated && !node.is_definition()) || is_bare).then_some(())?;
    let mut edit = Edit::new(("one copy", node.id()));
    edit.remove(node);
    if !node.is(Kind::Function) {
        let uses = declared.into_iter().flat_map(|entity| case.uses(entity));
        uses.filter(|&used| node.object().0.contains(used)).for_each(|used| edit.orphan(used));
    }
    Some(edit)
}
