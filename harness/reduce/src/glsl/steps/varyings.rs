//! Steps on what one stage passes to the next. Each changes both sides at once.

use std::collections::BTreeMap;

use shakedown_glsl_edit::{Change, Entity, Kind, Node, Piece};
use shakedown_test_files::Command;
use shakedown_test_making::numbers::{script_number, script_type};
use shakedown_test_making::trace::number;
use shakedown_typed_tree::{Basic, Scalar};

use super::types::index_value;
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::case::POSITIONS;
use crate::glsl::edit::Edit;
use crate::glsl::failed_edits::NeededNodes;

const SWIZZLES: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// The inputs of all stages: variables and members of blocks, each with a declaration as an input.
pub(super) fn inputs(case: &AnalyzedCase) -> impl Iterator<Item = (Entity, Node<'_>)> {
    case.entities().filter_map(|(entity, _)| {
        let is_input = |it: &Node| it.is_port() && it.global().is_input();
        Some((entity, case.declarations(entity).find(is_input)?))
    })
}

/// Turns an input into uniforms, which a compiler cannot fold away as it would constants.
pub(super) fn uniforms(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let chosen = inputs(case).filter(|input| case.draws() && !POSITIONS.contains(&input.1.text()));
    let edits = chosen.map(|input| {
        let mut edit = Edit::new(("uniform", input.1.id()));
        as_uniforms(case, &mut edit, [input]);
        edit
    });
    edits.collect()
}

/// Drops inputs. Each part of them that is read becomes a uniform with the value that it had.
pub(super) fn as_uniforms<'a>(
    case: &'a AnalyzedCase,
    edit: &mut Edit,
    inputs: impl IntoIterator<Item = (Entity, Node<'a>)>,
) {
    // By the position of the declaration that they go before, and then by what they stand for.
    let mut uniforms: BTreeMap<usize, BTreeMap<&str, Piece>> = BTreeMap::new();
    for (entity, input) in inputs {
        edit.forget(case, entity);
        // Vulkan has no uniforms outside blocks, so there the reads become constants.
        let is_read = |used: &Node| used.object().1 == input.object().1 && case.pipeline.is_none();
        let reads = case.uses(entity).filter(is_read);
        for read in reads.map(Node::whole_access) {
            let home = case.declarations(entity).find(|it| it.object() == read.object());
            let (Some(home), Some((basic, values))) = (home, traced(case, read)) else { continue };
            let known = uniforms.entry(home.global().position).or_default();
            let declaration = known.entry(case.spelling(read)).or_insert_with(|| {
                let name = format!("input{}", read.id());
                let declaration = uniform(case, read, basic, &name);
                edit.inputs.push(Command::Uniform { ty: script_type(basic), name, values });
                declaration
            });
            edit.replace(read, [Piece::leaf(Kind::Name, &declaration.children[2].text)]);
        }
    }
    for (position, declarations) in uniforms {
        let global = case.tree().at(position);
        edit.replace(global, declarations.into_values().chain([global.moved()]));
    }
    // That a read cannot become a constant says nothing against this.
    edit.losses.clear();
}

fn traced(case: &AnalyzedCase, read: Node) -> Option<(Basic, Vec<shakedown_test_files::Scalar>)> {
    let basic = case.basic(read).filter(|it| it.components() == case.value(read).len())?;
    let values = case.value(read).iter().map(|&it| number(it, basic.scalar));
    let values = values.map(|it| Some(script_number(it?, basic.scalar))).collect::<Option<_>>()?;
    Some((basic, values))
}

fn uniform(case: &AnalyzedCase, read: Node, basic: Basic, name: &str) -> Piece {
    let is_es = case.typed(read).is_some_and(|(unit, _)| unit.version.is_es());
    let words = ["uniform"].into_iter().chain(is_es.then_some("highp"));
    let qualifiers = Piece::new(Kind::Qualifiers, words.map(|it| Piece::leaf(Kind::Word, it)));
    let declarator = Piece::named(Kind::Declarator, name, [Piece::new(Kind::Sizes, [])]);
    Piece::new(Kind::Variables, [qualifiers, Piece::plain_type(&basic.to_string()), declarator])
}

/// Gives a variable the name of its first declaration in all objects. Those that match by location
/// need not have it.
pub(super) fn same_name(case: &AnalyzedCase, edit: &mut Edit, entity: Entity) {
    let Some(name) = case.declarations(entity).next().map(Node::text) else { return };
    let others = case.declarations(entity).chain(case.uses(entity));
    for other in others.filter(|other| other.text() != name) {
        edit.change(other, Change::Rename(name.to_owned()));
    }
}

/// The members of a block of inputs or outputs become variables. `b[i].m` becomes `m[i]`.
pub(super) fn without_block(case: &AnalyzedCase, copies: &[Node]) -> Edit {
    let mut edit = Edit::new(("dissolve", copies[0].id()));
    // Another block may have members of the same names.
    let name = |member: Node| format!("{}_{}", member.text(), copies[0].id());
    for &block in copies {
        let outer_sizes = || block.get(2).into_iter().flat_map(|it| it.child(0).children());
        let variables = block.members().map(|member| {
            let line = member.parent();
            let (precision, mut words): (Vec<Node>, Vec<Node>) = (line.child(0).children())
                .chain(block.child(0).children())
                .filter(|it| it.is(Kind::Word))
                .partition(|it| it.is_precision());
            words.dedup_by_key(|word| word.text());
            let words = words.into_iter().chain(precision).map(Node::moved);
            let sizes = outer_sizes().chain(member.child(0).children()).map(Node::moved);
            let declarator =
                Piece::named(Kind::Declarator, &name(member), [Piece::new(Kind::Sizes, sizes)]);
            line.with([Piece::new(Kind::Qualifiers, words), line.child(1).moved(), declarator])
        });
        edit.replace(block, variables);
    }
    let members = copies[0].members().filter_map(|member| case.entity(member));
    for used in members.flat_map(|member| case.uses(member)) {
        let mut indices: Vec<Node> = used.bases().filter(|it| it.is(Kind::Index)).collect();
        let mut piece = Piece::leaf(Kind::Name, &name(used));
        while let Some(index) = indices.pop() {
            piece = index.with([piece, index.child(1).moved()]);
        }
        edit.replace(used, [piece]);
    }
    edit
}

/// A varying keeps only the component or the column that is read first.
pub(super) fn components(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let is_written = |entity| case.declarations(entity).any(|it| it.global().is_output());
    let varyings = inputs(case).filter(|input| is_written(input.0));
    varyings.filter_map(|(entity, input)| one_component(case, entity, input)).collect()
}

fn one_component(case: &AnalyzedCase, entity: Entity, input: Node) -> Option<Edit> {
    let values: Vec<Node> = case.uses(entity).map(|used| case.of_one_vertex(used)).collect();
    let whole = case.basic(*values.last()?).filter(|whole| !whole.is_scalar())?;
    let part = Basic::vector(whole.scalar, if whole.is_matrix() { whole.rows } else { 1 });
    let mut reads = values.iter().filter(|it| it.object().1 == input.object().1);
    let chosen = reads.find_map(|&read| selected(case, read)).unwrap_or(0);
    let mut edit = Edit::new(("component", input.id(), whole));
    for ty in case.declarations(entity).map(|declarator| declarator.parent().child(1)) {
        edit.change(ty, Change::Rename(part.to_string()));
    }
    for value in values {
        let outer = if value.is_base() { value.parent() } else { value };
        let (own, assignment) = (case.basic(outer)?, value.parent());
        if !case.is_written(value) {
            let widened = Piece::construct(&own.to_string(), [value.moved()]);
            edit.replace(outer, [if own == part { value.moved() } else { widened }]);
        } else if own == part && selected(case, value) == Some(chosen) {
            edit.replace(outer, [value.moved()]);
        } else if assignment.is(Kind::Assign) {
            edit.replace(assignment.child(1), [select(assignment.child(1), whole, chosen)]);
        } else {
            edit.orphan(value);
        }
    }
    Some(edit)
}

/// The first component or column that the access around `base` takes.
fn selected(case: &AnalyzedCase, base: Node) -> Option<usize> {
    let access = Some(base.parent()).filter(|_| base.is_base())?;
    let index = match access.get(1) {
        Some(index) => index_value(case, index)? as usize,
        None => SWIZZLES.iter().find_map(|letters| letters.find(access.text().get(..1)?))?,
    };
    (index < 4).then_some(index)
}

fn select(value: Node, ty: Basic, index: usize) -> Piece {
    if ty.is_matrix() {
        return Piece::new(Kind::Index, [value.moved(), Piece::literal(Scalar::INT, index as f64)]);
    }
    Piece::named(Kind::Field, &SWIZZLES[0][index..=index], [value.moved()])
}
