//! A tree with its text, its types and the meanings of its names.

mod facts;
mod names;

use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{Basic, ExprId, TypeId, Unit};

use crate::print::{Extent, print};
use crate::{Kind, Node, Tree};
use facts::{Fact, note_facts};
pub use names::Entity;
use names::Names;

/// How far a front end gets with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Validity {
    /// It does not parse.
    Unreadable,
    /// It parses, but was not checked or has errors.
    Parses,
    /// It has no errors.
    Compiles,
}

/// One shader object, printed and checked.
pub struct Object {
    /// As in its [`Kind::Object`].
    pub origin: usize,
    /// The stage that it is for.
    pub stage: Stage,
    /// Its GLSL.
    pub text: String,
    /// What the front end said of that.
    pub validity: Validity,
    /// Incomplete unless the object compiles.
    pub unit: Option<Unit>,
}

/// A [`Tree`] with all that an edit needs to know of it. Names have meanings even without types.
pub struct AnalyzedShaders {
    tree: Tree,
    objects: Vec<Object>,
    /// These two are by position.
    extents: Vec<Extent>,
    facts: Vec<Fact>,
    names: Names,
}

impl AnalyzedShaders {
    /// Prints each object of `tree`, and gives its origin, stage and text to `front_end`.
    pub fn new(
        tree: Tree,
        front_end: impl Fn(usize, Stage, &str) -> (Validity, Option<Unit>),
    ) -> Self {
        let mut extents = vec![Extent::default(); tree.node_count()];
        let mut facts = vec![Fact::default(); tree.node_count()];
        let mut objects = Vec::new();
        for node in tree.root().children() {
            if let Kind::Object { origin, stage } = node.kind() {
                let text = print(node, &mut extents);
                let (validity, unit) = front_end(origin, stage, &text);
                note_facts(node, unit.as_ref(), &extents, &mut facts);
                objects.push(Object { origin, stage, text, validity, unit });
            }
        }
        let mut shaders = Self { tree, objects, extents, facts, names: Names::default() };
        shaders.names = Names::resolve(&shaders);
        shaders
    }

    /// The tree that all nodes given to the other methods must be of.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// One for each child of the root.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// All nodes but the root, from the last to the first. So uses come before their declarations,
    /// and parts before the whole.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (1..self.tree.node_count()).rev().map(|position| self.tree.at(position))
    }

    /// The nodes of one kind, from the last to the first.
    pub fn all(&self, kind: Kind) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.nodes().filter(move |node| node.is(kind))
    }

    /// How many tokens the node takes, without any parentheses around it.
    pub fn tokens(&self, node: Node) -> usize {
        self.extents[node.position].tokens
    }

    /// Where the node is in the text of its object.
    pub fn span(&self, node: Node) -> Span {
        self.extents[node.position].span
    }

    /// Of the objects that the checker has seen.
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.objects.iter().filter_map(|object| object.unit.as_ref())
    }

    /// The index in [`Self::objects`] of the one that holds a node.
    pub fn object_index(&self, node: Node) -> usize {
        self.facts[node.position].object
    }

    /// The object that holds a node.
    pub fn object(&self, node: Node) -> &Object {
        &self.objects[self.object_index(node)]
    }

    /// The node as it is printed.
    pub fn spelling(&self, node: Node) -> &str {
        &self.object(node).text[self.span(node).range()]
    }

    /// The expression that stands for a node in the unit of its object.
    pub fn checked_expression(&self, node: Node) -> Option<ExprId> {
        self.facts[node.position].typed
    }

    /// The user's function that a call chose.
    pub(crate) fn callee(&self, call: Node) -> Option<Node<'_>> {
        self.facts[call.position].callee.map(|position| self.tree.at(position))
    }

    /// The type of an expression, with the unit that explains it.
    pub fn typed(&self, node: Node) -> Option<(&Unit, TypeId)> {
        let unit = self.object(node).unit.as_ref()?;
        Some((unit, unit[self.checked_expression(node)?].ty))
    }

    /// The type of an expression.
    pub fn ty(&self, node: Node) -> Option<TypeId> {
        self.typed(node).map(|typed| typed.1)
    }

    /// The type of an expression, if it is a scalar, a vector or a matrix.
    pub fn basic(&self, node: Node) -> Option<Basic> {
        self.ty(node)?.basic()
    }

    /// The name of the structure or block that an expression has for its type, or refers to.
    pub fn struct_name(&self, node: Node) -> Option<&str> {
        let (unit, ty) = self.typed(node)?;
        let id = unit.types.fields_of(ty)?;
        Some(unit[id].name.map_or("", |name| unit.name(name)))
    }

    /// Whether a node is a place that is written, or a base of one.
    pub fn is_written(&self, node: Node) -> bool {
        self.facts[node.position].is_written
    }

    /// The bound of [`Entity::index`].
    pub fn entity_count(&self) -> usize {
        self.names.len()
    }

    /// What a node declares or names.
    pub fn entity(&self, node: Node) -> Option<Entity> {
        self.names.entity(node)
    }

    /// In all objects. A parameter is declared by its [`Kind::Variables`].
    pub fn declarations(&self, entity: Entity) -> impl Iterator<Item = Node<'_>> {
        self.names.declarations(entity).iter().map(|&position| self.tree.at(position))
    }

    /// The nodes that name `entity`, but do not declare it.
    pub fn uses(&self, entity: Entity) -> impl Iterator<Item = Node<'_>> {
        self.names.uses(entity).iter().map(|&position| self.tree.at(position))
    }

    /// Each entity with its first declaration, the last of those first.
    pub fn entities(&self) -> impl Iterator<Item = (Entity, Node<'_>)> {
        let declared = self.nodes().filter_map(|node| Some((self.entity(node)?, node)));
        declared.filter(|&(entity, node)| self.declarations(entity).next() == Some(node))
    }

    /// The variable or member of a block that a place is part of.
    pub fn variable_of(&self, place: Node) -> Option<Entity> {
        let named = || place.bases().filter_map(|base| self.entity(base));
        let in_block = |&entity: &Entity| {
            self.declarations(entity).any(|it| it.owner().is_some_and(|it| it.is(Kind::Block)))
        };
        let root = place.bases().last()?;
        named().find(in_block).or_else(|| self.entity(root))
    }

    /// The declarators of the variables that a call may name by their location.
    pub fn payloads_of<'a>(&self, call: Node<'a>) -> Vec<Node<'a>> {
        let words = match (call.kind(), call.text()) {
            (Kind::Call, "traceRayEXT") => ["rayPayloadEXT", "rayPayloadInEXT"],
            (Kind::Call, "executeCallableEXT") => ["callableDataEXT", "callableDataInEXT"],
            _ => return Vec::new(),
        };
        let is_of_kind = |global: &Node| words.iter().any(|word| global.has_qualifier(word));
        let mut globals: Vec<Node> = call.object().0.children().filter(is_of_kind).collect();
        let wanted = call.children().last().map(|location| self.spelling(location));
        let is_named =
            |it: &Node| it.layout_value("location").map(|it| self.spelling(it)) == wanted;
        if globals.iter().any(is_named) {
            globals.retain(is_named);
        }
        let declarators = |global: Node<'a>| global.subtree().filter(|it| it.is(Kind::Declarator));
        globals.into_iter().flat_map(declarators).collect()
    }

    /// `v[i]` for the `v` in that, if it has an element for each vertex. Otherwise `used` itself.
    pub fn of_one_vertex<'a>(&self, used: Node<'a>) -> Node<'a> {
        let mut declarations = self.entity(used).into_iter().flat_map(|it| self.declarations(it));
        let is_per_vertex = |it: Node| it.is_per_vertex() && it.object().1 == used.object().1;
        if used.is_base() && declarations.any(is_per_vertex) { used.parent() } else { used }
    }
}
