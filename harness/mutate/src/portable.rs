//! What our checker accepts, but a driver, a device or a script need not.

use std::collections::BTreeSet;

use shakedown_glsl_edit::{AnalyzedShaders, Kind, Node};
use shakedown_syntax::{Environment, Version};
use shakedown_typed_tree::{Modifiers, Scalar, Storage, Unit};

use crate::frame::is_own;

/// What a program asks of an implementation. A mutant may ask for no more than its original.
pub(crate) struct Demands {
    liberties: BTreeSet<&'static str>,
    /// Each variable that the script, the API or another stage knows, with all that they rely on.
    ports: BTreeSet<String>,
}

impl Demands {
    /// Names with `prefix` are the mutations' own.
    pub(crate) fn of(shaders: &AnalyzedShaders, prefix: &str) -> Self {
        let mut demands = Self { liberties: BTreeSet::new(), ports: BTreeSet::new() };
        for (object, unit) in shaders.tree().root().children().zip(shaders.units()) {
            if unit.version.is_es() {
                demands
                    .liberties
                    .extend(object.subtree().filter_map(|it| liberty(shaders, unit, it)));
            }
            if unit.environment == Environment::Vulkan {
                let scalars =
                    unit.exprs.iter().filter_map(|it| it.1.ty.basic()).map(|it| it.scalar);
                let optional = scalars.filter(|it| it.bits() != 32 && *it != Scalar::BOOL);
                demands.liberties.extend(optional.map(Scalar::name));
            }
            for variable in unit.globals.iter().map(|&id| &unit[id]) {
                let name = variable.name.map_or("", |name| unit.name(name));
                let ty = unit.type_name(variable.ty);
                if !matches!(variable.storage, Storage::Global | Storage::Const)
                    && !is_own(&ty, prefix)
                    && !is_own(name, prefix)
                {
                    let qualifiers = variable.qualifiers;
                    let uses = qualifiers.modifiers & (Modifiers::USED | Modifiers::WRITTEN);
                    let (object, precision) = (object.rank(), qualifiers.precision);
                    demands
                        .ports
                        .insert(format!("{object} {precision:?} {ty} {name} {}", uses.bits()));
                }
            }
        }
        demands
    }

    /// The first thing that these have beyond `original`.
    pub(crate) fn excess(&self, original: &Self) -> Option<&'static str> {
        let has_lost = !self.ports.is_superset(&original.ports);
        let liberty = self.liberties.difference(&original.liberties).next().copied();
        liberty.or(has_lost.then_some("another interface"))
    }
}

/// Whether only the loops and indices of Appendix A are sure to be accepted.
pub(crate) fn is_restricted(version: Version) -> bool {
    version == Version::es(100)
}

/// What a node of GLSL ES takes for granted.
fn liberty(shaders: &AnalyzedShaders, unit: &Unit, node: Node) -> Option<&'static str> {
    match node.kind() {
        Kind::Method if shaders.basic(node.child(0)).is_some() => Some("the length of a vector"),
        _ if !is_restricted(unit.version) => None,
        Kind::While | Kind::Do => Some("a loop other than `for`"),
        Kind::For if !is_plain_loop(shaders, node) => Some("a `for` of another form"),
        Kind::Index if !is_plain_index(shaders, node.child(1)) => Some("a computed index"),
        Kind::Type if !node.child(0).is_leaf() => Some("an array size after the type"),
        Kind::Struct if node.parent().parent().is(Kind::Members) => Some("a nested struct"),
        Kind::Declarator | Kind::Function if node.text().contains("__") => Some("a reserved name"),
        _ => None,
    }
}

pub(crate) fn is_constant(shaders: &AnalyzedShaders, node: Node) -> bool {
    let checked = shaders.typed(node).zip(shaders.checked_expression(node));
    checked.is_some_and(|((unit, _), id)| unit[id].is_constant)
}

/// The declarator of a `for` that declares one variable, which its condition compares and only its
/// step changes.
pub(crate) fn counter<'a>(shaders: &AnalyzedShaders, the_loop: Node<'a>) -> Option<Node<'a>> {
    let start = the_loop.get(0).filter(|it| the_loop.is(Kind::For) && it.is(Kind::Variables))?;
    let declarator = start.get(2).filter(|it| it.is_last() && it.get(1).is_some())?;
    let entity = shaders.entity(declarator)?;
    let names_it = |clause: Node| {
        clause.get(0).is_some_and(|it| it.is(Kind::Name) && shaders.entity(it) == Some(entity))
    };
    let (condition, step) = (the_loop.child(1), the_loop.child(2));
    let is_counted = matches!(condition.text(), "<" | "<=" | ">" | ">=" | "==" | "!=")
        && matches!(step.text(), "++" | "--" | "+=" | "-=")
        && names_it(condition)
        && names_it(step)
        && shaders.uses(entity).all(|it| !shaders.is_written(it) || it.parent() == step);
    is_counted.then_some(declarator)
}

fn is_plain_loop(shaders: &AnalyzedShaders, the_loop: Node) -> bool {
    counter(shaders, the_loop).is_some_and(|counter| {
        let values = [counter, the_loop.child(1), the_loop.child(2)].map(|it| it.get(1));
        matches!(counter.parent().child(1).text(), "int" | "float")
            && values.into_iter().flatten().all(|it| is_constant(shaders, it))
    })
}

/// Whether it is made of constants and of the counters of loops.
fn is_plain_index(shaders: &AnalyzedShaders, index: Node) -> bool {
    let is_counter = |name: Node| {
        let mut declarations =
            shaders.entity(name).into_iter().flat_map(|it| shaders.declarations(it));
        declarations.any(|it| it.parent().parent().is(Kind::For))
    };
    index.subtree().all(|node| match node.kind() {
        Kind::Name => is_constant(shaders, node) || is_counter(node),
        Kind::Call => is_constant(shaders, node),
        kind => kind != Kind::Sequence,
    })
}
