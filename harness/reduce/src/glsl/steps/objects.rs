//! Steps on whole objects, and on text that is kept as the user wrote it.

use std::cmp::Reverse;

use shakedown_glsl_edit::{Kind, Node, Object, Piece};
use shakedown_test_files::{Command, Stage};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::case::is_passthrough;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;

/// Expands macros and includes, and drops comments, which opens an object to all other steps.
pub(super) fn expand(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let verbatim = case.tree().root().children().filter(|&object| object.is_verbatim_object());
    let expanded = verbatim.filter_map(|object| {
        let Object { origin, stage, ref text, .. } = *case.object(object);
        let globals = case.front_end.import(origin, stage, text)?;
        // It must stay without a `#version`, to be written as a mere header.
        let globals = globals
            .into_iter()
            .skip(usize::from(is_passthrough(stage, text) && case.pipeline.is_none()));
        Some(Edit::replacing("expand", object, object.with(globals)))
    });
    expanded.collect()
}

/// Drops declarations, statements and lines of an object whose expansion lost the bug.
pub(super) fn verbatim_parts(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let parts = case.all(Kind::Verbatim).filter(|part| !part.is_global());
    let mut parts: Vec<_> = parts.filter(|&part| case.tokens(part) > 0).collect();
    // A whole comes before its parts, since a batch that ends among them would hardly ever parse.
    parts.sort_by_key(|part| (Reverse(part.range().end), part.position));
    parts.into_iter().map(|part| Edit::removing(case, part)).collect()
}

/// Drops the white space that follows other white space in such an object.
pub(super) fn blanks(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let is_idle = |&part: &Node| {
        let before = &case.object(part).text[..case.span(part).range().start];
        case.tokens(part) == 0 && !part.is_global() && before.ends_with(char::is_whitespace)
    };
    case.all(Kind::Verbatim).filter(is_idle).map(|part| Edit::removing(case, part)).collect()
}

/// Drops all objects of a stage. Only the compatibility profile draws without a vertex stage.
pub(super) fn stages(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let stages = Stage::ALL.into_iter().filter(|&it| it != Stage::Vertex || !case.draws());
    let stages = stages.filter_map(|stage| {
        let mut edit = Edit::new(("stage", stage));
        for object in case.tree().root().children().filter(|it| it.object().1 == stage) {
            edit.remove(object);
            edit.losses.push(object.range());
        }
        (!edit.changes.is_empty()).then_some(edit)
    });
    stages.collect()
}

/// A geometry or tessellation stage becomes a vertex or fragment stage, which needs no layout. Only
/// a test that does no more than link can have its stages changed so.
pub(super) fn plainer_stages(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let only_links = |it: &Command| matches!(it, Command::Link { .. } | Command::Directive(_));
    if case.script.is_empty() || !case.script.iter().all(only_links) {
        return Vec::new();
    }
    let objects = |stage| case.tree().root().children().filter(move |it| it.object().1 == stage);
    let mut edits = Vec::new();
    for from in [Stage::TessControl, Stage::TessEvaluation, Stage::Geometry] {
        for stage in [Stage::Vertex, Stage::Fragment] {
            let mut edit = Edit::new(("plainer", from, stage));
            for object in objects(from) {
                let Kind::Object { origin, .. } = object.kind() else { continue };
                let globals = object.children().filter(|it| !it.is(Kind::Defaults));
                let kind = Kind::Object { origin, stage };
                edit.replace(object, [Piece { kind, ..object.with(globals.map(Node::moved)) }]);
            }
            if !edit.changes.is_empty() {
                objects(stage).for_each(|object| edit.remove(object));
                edits.push(edit);
            }
        }
    }
    edits
}

/// Drops one of several objects of a stage, with the calls of the functions that only it defines.
pub(super) fn objects(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let all = || case.tree().root().children();
    let has_sibling =
        |object: &Node| all().any(|it| it != *object && it.object().1 == object.object().1);
    let has_main =
        |object: &Node| object.children().any(|it| it.is_definition() && it.text() == "main");
    let mut objects: Vec<_> = all().filter(has_sibling).collect();
    objects.sort_by_key(has_main);
    let edits = objects.into_iter().map(|object| {
        let mut edit = Edit::removing(case, object);
        for entity in
            object.children().filter(|it| it.is_definition()).filter_map(|it| case.entity(it))
        {
            if case
                .declarations(entity)
                .filter(|it| it.is_definition())
                .all(|it| object.contains(it))
            {
                edit.forget(case, entity);
            }
        }
        edit
    });
    edits.collect()
}
