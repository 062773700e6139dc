//! Steps that make one thing of two, or take away a container.

use super::varyings;
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::{Edit, declared_by};
use crate::glsl::failed_edits::NeededNodes;
use shakedown_glsl_edit::{Change, Kind, Node, Piece};
use shakedown_test_making::refit::PathChange;

/// Merges objects of a stage and buffer blocks, and drops instance names and other blocks' braces.
pub(super) fn containers(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let objects: Vec<Node> =
        case.tree().root().children().filter(|&it| !it.is_verbatim_object()).collect();
    let mut edits = Vec::new();
    for (index, &object) in objects.iter().enumerate() {
        let earlier = objects[..index].iter().rfind(|it| it.object().1 == object.object().1);
        edits.extend(earlier.map(|&earlier| join_objects(case, earlier, object)));
    }
    let is_plain_block = |node: Node| node.is(Kind::Block) && !node.is_reference();
    for (entity, block) in case.entities().filter(|entity| is_plain_block(entity.1)) {
        let copies: Vec<Node> = case.declarations(entity).collect();
        let has_instance = copies.iter().any(|copy| copy.get(2).is_some());
        if (block.is_input() || block.is_output()) && !block.text().starts_with("gl_") {
            edits.push(varyings::without_block(case, &copies));
            edits.extend(without_instance(case, &copies).filter(|_| has_instance));
        } else if has_instance {
            edits.extend(without_instance(case, &copies));
        } else if !block.has_qualifier("buffer") && case.pipeline.is_none() {
            edits.push(without_block(&copies));
        } else if let Some(first) =
            block.parent().children().find(|&it| is_plain_block(it) && it.has_qualifier("buffer"))
            && first != block
        {
            let mut edit = Edit::new(("join", block.id()));
            let lines = first.child(1).children().chain(block.child(1).children());
            edit.replace(first.child(1), [first.child(1).with(lines.map(Node::moved))]);
            edit.remove(block);
            edits.push(edit);
        }
    }
    edits
}

/// The globals of two objects without those that are repeated, in an order that may compile.
pub(super) fn joined<'a>(case: &AnalyzedCase, first: Node<'a>, second: Node<'a>) -> Vec<Node<'a>> {
    let is_new = |&global: &Node| {
        let declared = declared_by(case, global);
        let in_first =
            declared.iter().flat_map(|&it| case.declarations(it)).any(|it| first.contains(it));
        let is_repeated =
            first.children().any(|other| case.spelling(other) == case.spelling(global));
        global.is_definition()
            || !(in_first || is_repeated || global.text().starts_with("#version"))
    };
    // Only one of the declarations of a variable need have the initialiser.
    let initialized = |global: Node<'a>| {
        let is_set =
            |it: &Node| it.is(Kind::Variables) && it.get(2).and_then(|it| it.get(1)).is_some();
        let is_same = |&other: &Node| declared_by(case, other) == declared_by(case, global);
        [global].into_iter().chain(second.children()).filter(is_set).find(is_same).unwrap_or(global)
    };
    let mut globals: Vec<Node> =
        first.children().map(initialized).chain(second.children().filter(is_new)).collect();
    globals.sort_by_key(|it| {
        (!it.is(Kind::Directive), !it.has_qualifier("precision"), it.text() == "main")
    });
    globals
}

fn join_objects(case: &AnalyzedCase, first: Node, second: Node) -> Edit {
    let globals = joined(case, first, second).into_iter().map(Node::moved);
    let mut edit = Edit::replacing(("join", second.id()), first, first.with(globals));
    edit.replace(second, []);
    edit
}

fn without_instance(case: &AnalyzedCase, copies: &[Node]) -> Option<Edit> {
    let mut edit = Edit::new(("instance", copies[0].id()));
    for instance in copies.iter().filter_map(|copy| copy.get(2)) {
        edit.remove(instance);
        for used in case.uses(case.entity(instance)?) {
            let field = Some(used.parent()).filter(|parent| parent.is(Kind::Field))?;
            edit.replace(field, [Piece { kind: Kind::Name, ..field.with([]) }]);
        }
    }
    edit.paths.push(PathChange::Skip(copies[0].text().to_owned()));
    Some(edit)
}

/// `uniform B { int a; };` becomes `uniform int a;`.
fn without_block(copies: &[Node]) -> Edit {
    let mut edit = Edit::new(("dissolve", copies[0].id()));
    for &block in copies {
        let words = || block.child(0).children().filter(|it| it.is(Kind::Word)).map(Node::moved);
        let variables = block.child(1).children().map(|line| {
            let rest = line.children().skip(1).map(Node::moved);
            line.with([Piece::new(Kind::Qualifiers, words())].into_iter().chain(rest))
        });
        edit.replace(block, variables);
    }
    edit
}

/// Uses an earlier variable of the same type in the place of a later one.
pub(super) fn variables(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let named = case.entities().filter_map(|(entity, declarator)| {
        let used = case.uses(entity).find(|used| used.is(Kind::Name))?;
        let ty = (case.object_index(used), case.ty(used)?);
        declarator.is(Kind::Declarator).then_some((entity, declarator, ty))
    });
    let named: Vec<_> = named.collect();
    let mut edits = Vec::new();
    for (index, &(entity, declarator, ty)) in named.iter().enumerate() {
        let is_visible = |other: Node| {
            other.global().is(Kind::Block) || other.parent().parent().contains(declarator)
        };
        // The first declared is most often an input, whose value a compiler cannot fold away.
        let other = named[index + 1..].iter().rfind(|other| other.2 == ty && is_visible(other.1));
        if let Some(&(_, other, _)) = other {
            let mut edit = Edit::new(("unify", declarator.id(), other.id()));
            case.declarations(entity).for_each(|declaration| edit.remove(declaration));
            case.uses(entity)
                .for_each(|used| edit.change(used, Change::Rename(other.text().to_owned())));
            edit.losses.extend(declarator.get(1).map(Node::range));
            edits.push(edit);
        }
    }
    edits
}

/// `int a; int b;` becomes `int a, b;`.
pub(super) fn neighbours(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let head = |line: Node| {
        let is_plain =
            line.is(Kind::Variables) && line.get(2).is_some() && line.child(1).is(Kind::Type);
        let is_placed = |qualifiers: Node| qualifiers.children().any(|it| it.is(Kind::Layout));
        (is_plain && !is_placed(line.child(0)))
            .then(|| [0, 1].map(|rank| case.spelling(line.child(rank))))
    };
    let mut edits = Vec::new();
    for list in case
        .nodes()
        .filter(|it| matches!(it.kind(), Kind::Object { .. } | Kind::Members | Kind::Compound))
    {
        let lines: Vec<Node> = list.children().collect();
        for run in lines.chunk_by(|&left, &right| head(left).is_some() && head(left) == head(right))
        {
            let [first, rest @ ..] = run else { continue };
            if !rest.is_empty() {
                let parts =
                    first.children().chain(rest.iter().flat_map(|line| line.children().skip(2)));
                let mut edit =
                    Edit::replacing("neighbours", *first, first.with(parts.map(Node::moved)));
                rest.iter().for_each(|&line| edit.remove(line));
                edits.push(edit);
            }
        }
    }
    edits
}
