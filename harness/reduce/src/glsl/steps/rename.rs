//! Gives short names to all that the shaders declare.

use rustc_hash::FxHashSet;
use shakedown_glsl_edit::{Change, Kind, Node};
use shakedown_test_files::{Command, Stage};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::case::POSITIONS;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;
use shakedown_test_making::refit::PathChange;

/// The letters for each kind of name. When they run out they are used again, with a number.
fn letters(declaration: Node) -> &'static str {
    match declaration.kind() {
        Kind::Function => "fgh",
        Kind::Struct => "STU",
        Kind::Block => "BCD",
        _ => "abcdeijkmnpqrstuvw",
    }
}

/// One spelling is renamed alike everywhere, so no name comes to hide another.
pub(super) fn names(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    if case.tree().root().children().any(Node::is_verbatim_object) {
        return Vec::new();
    }
    let is_declaration = |node: &Node| {
        matches!(node.kind(), Kind::Declarator | Kind::Function | Kind::Struct | Kind::Block)
    };
    let (named, others): (Vec<Node>, Vec<Node>) =
        case.nodes().rev().partition(|&it| case.entity(it).is_some());
    let mut taken: FxHashSet<String> =
        others.iter().filter(|it| !it.is(Kind::Field)).map(|it| it.text().to_owned()).collect();
    for command in &case.script {
        if let Command::Unsupported(line) = command {
            taken.extend(line.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
        }
    }
    taken.extend(
        named.iter().filter(|&&node| is_fixed(case, node)).map(|node| node.text().to_owned()),
    );
    let kept = taken.clone();
    let mut pairs: Vec<(String, String)> = Vec::new();
    for declaration in named.iter().copied().filter(is_declaration) {
        let old = declaration.text();
        if !kept.contains(old) && pairs.iter().all(|pair| pair.0 != old) {
            let numbers = [String::new()].into_iter().chain((2..).map(|it: usize| it.to_string()));
            let mut all = numbers.flat_map(|number| {
                letters(declaration).chars().map(move |it| format!("{it}{number}"))
            });
            pairs
                .extend(all.find(|new| taken.insert(new.clone())).map(|new| (old.to_owned(), new)));
        }
    }
    let mut edit = Edit::new("names");
    for node in named {
        if let Some((_, new)) = pairs.iter().find(|pair| pair.0 == node.text()) {
            edit.change(node, Change::Rename(new.clone()));
        }
    }
    edit.paths.push(PathChange::Rename(pairs));
    vec![edit]
}

/// Whether something knows this name that the script cannot follow.
fn is_fixed(case: &AnalyzedCase, node: Node) -> bool {
    let name = node.text();
    let has_column =
        || case.vertices.columns.iter().any(|it| it.name.split('[').next() == Some(name));
    let may_be_fed = |it: &Command| matches!(it, Command::Draw(_) | Command::Unsupported(_));
    let is_attribute = node.object().1 == Stage::Vertex && node.global().is_input();
    name == "main"
        || ["gl_", "piglit_"].iter().any(|prefix| name.starts_with(prefix))
        || POSITIONS.contains(&name)
        || (is_attribute
            && case.pipeline.is_none()
            && case.script.iter().any(may_be_fed)
            && !has_column())
}
