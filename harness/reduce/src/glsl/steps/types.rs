//! Steps that make types simpler: arrays, structures, matrices and vectors.

use std::collections::BTreeSet;

use shakedown_glsl_edit::{Change, Entity, Kind, Node, Piece};
use shakedown_test_making::trace::number;
use shakedown_typed_tree::{Basic, Scalar, Type};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::{Edit, constructors};
use crate::glsl::failed_edits::NeededNodes;
use shakedown_test_making::refit::PathChange;

/// Turns an array into one of its elements, and a structure of one member into that member.
pub(super) fn aggregates(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let edits = case.entities().filter_map(|(entity, node)| match node.kind() {
        Kind::Struct => flatten(case, entity, node),
        _ => one_element(case, entity, node),
    });
    edits.collect()
}

/// The outermost size of a variable, member, parameter or function result, vertices aside.
pub(super) fn outer_size(declaration: Node) -> Option<Node> {
    let (declarator, ty) = match declaration.kind() {
        Kind::Declarator => {
            let list = Some(declaration.parent())
                .filter(|it| it.is(Kind::Variables) && it.get(3).is_none());
            (Some(declaration), list.map(|list| list.child(1)))
        }
        Kind::Variables => (declaration.get(2), declaration.get(1)),
        Kind::Function => (None, declaration.get(1)),
        _ => return None,
    };
    let mut sizes = declarator.into_iter().chain(ty).flat_map(|sized| sized.child(0).children());
    sizes.nth(usize::from(declaration.is_per_vertex()))
}

/// The value of an index: as written, or else the first that it had.
pub(super) fn index_value(case: &AnalyzedCase, index: Node) -> Option<u32> {
    let traced = || Some(number(*case.value(index).first()?, Scalar::UINT)? as u32);
    index.text().trim_end_matches('u').parse().ok().or_else(traced)
}

fn one_element(case: &AnalyzedCase, entity: Entity, first: Node) -> Option<Edit> {
    let mut edit = Edit::new(("element", first.id()));
    let uses = || case.uses(entity).map(|used| case.of_one_vertex(used));
    let indexed = || uses().filter(|it| it.is_base() && it.parent().is(Kind::Index));
    let index = indexed().find_map(|used| index_value(case, used.parent().child(1))).unwrap_or(0);
    let mut wholes = Vec::new();
    for declaration in case.declarations(entity) {
        edit.remove(outer_size(declaration)?);
        match declaration.kind() {
            Kind::Declarator => wholes.extend(declaration.get(1)),
            Kind::Function => {
                wholes.extend(declaration.subtree().filter(|it| it.parent().is(Kind::Jump)))
            }
            _ => {}
        }
    }
    for used in uses() {
        let user = used.parent();
        match (user.kind(), used.rank()) {
            (Kind::Index, 0) => {
                edit.replace(user, [used.moved()]);
                edit.losses.push(user.child(1).range());
            }
            (Kind::Method, _) => edit.orphan(user),
            (Kind::Assign, 0) => wholes.push(user.child(1)),
            _ => {}
        }
    }
    for whole in wholes.into_iter().filter(|it| matches!(it.kind(), Kind::Construct | Kind::List)) {
        let element = whole.operands().nth(index as usize).or(whole.operands().next())?;
        edit.replace(whole, [element.moved()]);
    }
    edit.paths.push(PathChange::Element { array: first.text().to_owned(), index });
    Some(edit)
}

fn flatten(case: &AnalyzedCase, entity: Entity, structure: Node) -> Option<Edit> {
    let [member] = structure.members().collect::<Vec<_>>()[..] else { return None };
    let inner = Some(member.parent().child(1)).filter(|ty| ty.is(Kind::Type))?;
    let mut edit = Edit::new(("flatten", structure.id()));
    let own_sizes = || member.child(0).children().chain(inner.child(0).children());
    for ty in case.uses(entity).filter(|it| it.is(Kind::Type)).chain(case.declarations(entity)) {
        if ty.is(Kind::Struct) && ty.parent().get(2).is_none() {
            edit.remove(ty.parent());
        } else {
            let sizes =
                Piece::new(Kind::Sizes, ty.child(0).children().chain(own_sizes()).map(Node::moved));
            let parts = [sizes].into_iter().chain(inner.children().skip(1).map(Node::moved));
            edit.replace(ty, [Piece::named(Kind::Type, inner.text(), parts)]);
        }
    }
    for wrapper in case.uses(case.entity(member)?).chain(constructors(case, structure)) {
        edit.replace(wrapper, [wrapper.get(0)?.moved()]);
    }
    edit.paths.push(PathChange::Skip(member.text().to_owned()));
    Some(edit)
}

/// Changes a type everywhere at once: arrays lose elements, matrices become vectors, vectors become
/// scalars, types of an extension get 32 bits, and `uint` becomes `int`.
pub(super) fn narrower(case: &AnalyzedCase, _: &NeededNodes) -> Vec<Edit> {
    let lengths: BTreeSet<u32> =
        case.nodes().filter_map(|node| listed_length(case, node)).collect();
    let shorter = lengths.into_iter().flat_map(|from| (1..from.min(3)).map(move |to| (from, to)));
    let mut edits: Vec<Edit> = shorter.map(|(from, to)| shorten(case, from, to)).collect();
    let written: BTreeSet<&str> = case.all(Kind::Type).map(Node::text).collect();
    for scalar in Scalar::ALL {
        let shapes = (1..=4)
            .flat_map(|columns| (2..=4).map(move |rows| Basic::matrix(scalar, columns, rows)));
        for from in shapes.filter(|shape| written.contains(shape.to_string().as_str())) {
            let to = Basic::vector(scalar, if from.is_matrix() { from.rows } else { 1 });
            edits.push(narrow(case, from, to));
        }
    }
    let is_of_extension = |scalar: &Scalar| scalar.bits() != 32 && *scalar != Scalar::DOUBLE;
    edits.extend(
        Scalar::ALL.into_iter().filter(is_of_extension).filter_map(|it| usual_width(case, it)),
    );
    edits.extend(written.contains("uint").then(|| signed(case)));
    edits
}

fn length(case: &AnalyzedCase, node: Node) -> Option<u32> {
    let (unit, ty) = case.typed(node)?;
    let Type::Array { length, .. } = unit[ty] else { return None };
    length
}

/// The length of an array whose elements `node` lists.
pub(super) fn listed_length(case: &AnalyzedCase, node: Node) -> Option<u32> {
    length(case, node)
        .filter(|_| matches!(node.kind(), Kind::Construct | Kind::List) && !node.is_leaf())
}

fn shorten(case: &AnalyzedCase, from: u32, to: u32) -> Edit {
    let mut edit = Edit::new(("shorten", from, to));
    for node in case.nodes() {
        let is_index = node.rank() == 1 && node.parent().is(Kind::Index);
        if node.parent().is(Kind::Size) && index_value(case, node) == Some(from) {
            edit.replace(node, [Piece::literal(Scalar::INT, to.into())]);
        } else if is_index
            && node.is(Kind::Literal)
            && length(case, node.parent().child(0)) == Some(from)
        {
            edit.replace(
                node,
                [Piece::literal(Scalar::INT, (index_value(case, node).unwrap_or(0) % to).into())],
            );
        } else if listed_length(case, node) == Some(from) {
            for surplus in node.operands().skip(to as usize) {
                edit.remove(surplus);
                edit.losses.push(surplus.range());
            }
        }
    }
    edit
}

fn narrow(case: &AnalyzedCase, from: Basic, to: Basic) -> Edit {
    let mut edit = Edit::new(("narrow", from));
    let (old, new) = (from.to_string(), to.to_string());
    for node in case.nodes() {
        let base = node.get(0).filter(|&base| base.is_base() && case.basic(base) == Some(from));
        // A builtin variable keeps its type.
        let is_builtin = |base: Node| base.is(Kind::Name) && case.entity(base).is_none();
        match (node.kind(), base.filter(|&base| !is_builtin(base)), case.basic(node)) {
            (Kind::Type, ..) if node.text() == old => {
                edit.change(node, Change::Rename(new.clone()))
            }
            (_, Some(base), Some(own)) => {
                let fits = own == to || own == from || case.is_written(node);
                let piece = if fits {
                    base.moved()
                } else {
                    Piece::construct(&own.to_string(), [base.moved()])
                };
                edit.replace(node, [piece]);
                edit.losses.extend(node.get(1).map(Node::range));
            }
            (Kind::Field, _, Some(own)) if own == from && case.entity(node).is_none() => {
                edit.change(node, Change::Rename(node.text()[..1].to_owned()));
            }
            (Kind::Construct, _, Some(own)) if own == from => {
                let Some(first) = node.get(1) else { continue };
                let is_exact = case.basic(first) == Some(to);
                edit.replace(
                    node,
                    [if is_exact {
                        first.moved()
                    } else {
                        Piece::construct(&new, [first.moved()])
                    }],
                );
            }
            _ => {}
        }
    }
    edit
}

fn usual_width(case: &AnalyzedCase, from: Scalar) -> Option<Edit> {
    let to = match from {
        Scalar::Bool => return None,
        Scalar::Int(_) => Scalar::INT,
        Scalar::Uint(_) => Scalar::UINT,
        Scalar::Float(_) => Scalar::FLOAT,
    };
    let mut edit = Edit::new(("width", from));
    for node in case.nodes() {
        let text = node.text();
        let new = match node.kind() {
            Kind::Type if text == from.name() => Some(to.name().to_owned()),
            Kind::Type => (text.strip_prefix(from.prefix()))
                .filter(|shape| shape.starts_with("vec") || shape.starts_with("mat"))
                .map(|shape| format!("{}{shape}", to.prefix())),
            Kind::Literal if case.basic(node).is_some_and(|it| it.scalar == from) => {
                let digits = Piece::suffix(from).and_then(|suffix| text.strip_suffix(suffix));
                digits.zip(Piece::suffix(to)).map(|(digits, suffix)| format!("{digits}{suffix}"))
            }
            _ => None,
        };
        new.into_iter().for_each(|new| edit.change(node, Change::Rename(new)));
    }
    (!edit.changes.is_empty()).then_some(edit)
}

fn signed(case: &AnalyzedCase) -> Edit {
    let mut edit = Edit::new("signed");
    for node in case.nodes() {
        let signed = match node.kind() {
            Kind::Type => node.text().strip_prefix('u').filter(|&rest| rest == "int"),
            Kind::Literal => node.text().strip_suffix('u'),
            _ => None,
        };
        signed.into_iter().for_each(|text| edit.change(node, Change::Rename(text.to_owned())));
    }
    edit
}
