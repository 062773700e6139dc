//! Finds what each name means, also in text that does not compile and across objects.

use rustc_hash::FxHashMap;
use shakedown_syntax::Stage;

use crate::{AnalyzedShaders, Kind, Node, Validity};

/// A variable, parameter, member, function, structure or block, with all its declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entity(usize);

impl Entity {
    /// For dense side tables.
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Default)]
pub(super) struct Names {
    /// By position.
    entities: Vec<Option<Entity>>,
    /// These two are by entity, and hold positions. A parameter is declared by its `Variables`.
    declarations: Vec<Vec<usize>>,
    uses: Vec<Vec<usize>>,
}

impl Names {
    pub(super) fn resolve(shaders: &AnalyzedShaders) -> Self {
        let names = Self { entities: vec![None; shaders.tree.node_count()], ..Self::default() };
        let (known, scopes, members) = Default::default();
        let mut resolver = Resolver { shaders, names, known, scopes, members, bound: Vec::new() };
        for object in shaders.tree.root().children() {
            resolver.visit(object);
        }
        resolver.names
    }

    pub(super) fn len(&self) -> usize {
        self.uses.len()
    }

    pub(super) fn entity(&self, node: Node) -> Option<Entity> {
        self.entities[node.position]
    }

    pub(super) fn declarations(&self, entity: Entity) -> &[usize] {
        &self.declarations[entity.0]
    }

    pub(super) fn uses(&self, entity: Entity) -> &[usize] {
        &self.uses[entity.0]
    }
}

/// Declarations with equal keys declare one entity.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Local(usize),
    /// With no stage, all stages share it.
    Global(Option<Stage>, &'a str),
    /// An output of this stage and the inputs that match it, by the output's name or block name.
    Varying(Stage, &'a str),
    Type(&'a str),
    Member(&'a str, &'a str),
    Function(Stage, &'a str, Vec<&'a str>),
    Parameter(Entity, usize),
}

struct Resolver<'a> {
    shaders: &'a AnalyzedShaders,
    names: Names,
    known: FxHashMap<Key<'a>, Entity>,
    /// The meanings of each name, innermost last.
    scopes: FxHashMap<&'a str, Vec<Entity>>,
    /// The names in `scopes`, in the order in which they were declared.
    bound: Vec<&'a str>,
    /// The latest member of each name, for a base whose type is not known.
    members: FxHashMap<&'a str, Entity>,
}

impl<'a> Resolver<'a> {
    fn declare(&mut self, node: Node, key: Key<'a>) -> Entity {
        let names = &mut self.names;
        let entity = *self.known.entry(key).or_insert_with(|| {
            names.declarations.push(Vec::new());
            names.uses.push(Vec::new());
            Entity(names.uses.len() - 1)
        });
        names.declarations[entity.0].push(node.position);
        names.entities[node.position] = Some(entity);
        entity
    }

    fn bind(&mut self, name: &'a str, entity: Entity) {
        self.scopes.entry(name).or_default().push(entity);
        self.bound.push(name);
    }

    fn declare_type(&mut self, node: Node<'a>) {
        let entity = self.declare(node, Key::Type(node.text()));
        self.bind(node.text(), entity);
    }

    fn visit(&mut self, node: Node<'a>) {
        let outer = self.bound.len();
        if node.is(Kind::Function) {
            return self.function(node);
        }
        node.children().for_each(|child| self.visit(child));
        match node.kind() {
            Kind::Declarator => self.declarator(node),
            Kind::Struct if node.text().is_empty() => {}
            Kind::Struct => self.declare_type(node),
            Kind::Block if node.is_reference() => self.declare_type(node),
            Kind::Name if node.parent().is_reference() => self.declare_type(node),
            Kind::Block => _ = self.declare(node, Key::Type(node.text())),
            Kind::Name | Kind::Type | Kind::Call | Kind::Field | Kind::Item => {
                if let Some(entity) = self.meaning(node) {
                    self.names.entities[node.position] = Some(entity);
                    self.names.uses[entity.0].push(node.position);
                }
            }
            Kind::Object { .. } | Kind::Compound | Kind::If | Kind::For | Kind::While => {
                self.leave_scope(outer);
            }
            _ => {}
        }
    }

    fn leave_scope(&mut self, outer: usize) {
        for name in self.bound.drain(outer..) {
            self.scopes.get_mut(name).and_then(Vec::pop);
        }
    }

    fn meaning(&self, node: Node<'a>) -> Option<Entity> {
        let (shaders, name) = (self.shaders, node.text());
        let in_scope = self.scopes.get(name).and_then(|meanings| meanings.last().copied());
        let is_function =
            |entity| shaders.tree.at(self.names.declarations(entity)[0]).is(Kind::Function);
        match node.kind() {
            Kind::Field => match shaders.struct_name(node.child(0)) {
                Some(owner) => self.known.get(&Key::Member(owner, name)).copied(),
                None if shaders.ty(node.child(0)).is_some() => None,
                None => self.members.get(name).copied(),
            },
            Kind::Call if shaders.object(node).validity == Validity::Compiles => {
                match shaders.callee(node) {
                    // The checker names the definition, which may come later.
                    Some(callee) => self.known.get(&self.signature(callee)).copied(),
                    None => in_scope.filter(|&entity| !is_function(entity)),
                }
            }
            Kind::Item if node.parent().text() != "subroutine" => None,
            _ => in_scope,
        }
    }

    fn signature(&self, function: Node<'a>) -> Key<'a> {
        let parameters = function.get(2).into_iter().flat_map(Node::children);
        let types = parameters.flat_map(|parameter| {
            let sizes = [Some(parameter.child(1)), parameter.get(2)].into_iter().flatten();
            let sizes = sizes.flat_map(|sized| sized.child(0).children());
            let parts = sizes.chain(parameter.child(1).children().skip(1));
            [parameter.child(1).text()].into_iter().chain(parts.map(|it| self.shaders.spelling(it)))
        });
        Key::Function(function.object().1, function.text(), types.collect())
    }

    fn function(&mut self, function: Node<'a>) {
        function.children().take(2).for_each(|child| self.visit(child));
        let entity = self.declare(function, self.signature(function));
        self.bind(function.text(), entity);
        let outer = self.bound.len();
        for parameter in function.child(2).children() {
            parameter.children().take(2).for_each(|child| self.visit(child));
            let variable = self.declare(parameter, Key::Parameter(entity, parameter.rank()));
            if let Some(declarator) = parameter.get(2) {
                self.visit(declarator.child(0));
                self.names.entities[declarator.position] = Some(variable);
                self.bind(declarator.text(), variable);
            }
        }
        function.get(3).into_iter().for_each(|body| self.visit(body));
        self.leave_scope(outer);
    }

    fn global(&self, declarator: Node<'a>) -> Key<'a> {
        let (declaration, stage) = (declarator.parent(), declarator.object().1);
        let stages = self.shaders.objects.iter().map(|object| object.stage);
        let earlier = stages.filter(|&it| order(it) < order(stage)).max_by_key(|&it| order(it));
        let name = if declaration.is(Kind::Block) { declaration } else { declarator }.text();
        match earlier.filter(|_| declaration.is_input()) {
            Some(earlier) => Key::Varying(earlier, self.source_of(name, stage, earlier)),
            None if declaration.is_output() => Key::Varying(stage, name),
            None => {
                let is_shared =
                    ["uniform", "buffer"].iter().any(|it| declaration.has_qualifier(it));
                Key::Global((!is_shared).then_some(stage), declarator.text())
            }
        }
    }

    /// The name of the output of `earlier` that an input of `stage` matches.
    fn source_of(&self, input: &'a str, stage: Stage, earlier: Stage) -> &'a str {
        let shaders = self.shaders;
        let place = |global: Node| {
            let value = |item| global.layout_value(item).map(|it| shaders.spelling(it));
            Some((value("location")?, value("component").unwrap_or("0")))
        };
        let placed = |stage| {
            let objects = shaders.tree.root().children().filter(move |it| it.object().1 == stage);
            let variables = objects.flat_map(Node::children).filter(|it| it.is(Kind::Variables));
            variables.filter_map(|global| Some((global, place(global)?, global.get(2)?.text())))
        };
        let own = placed(stage).find(|it| it.2 == input && it.0.is_input());
        let output =
            own.and_then(|own| placed(earlier).find(|it| it.1 == own.1 && it.0.is_output()));
        output.map_or(input, |output| output.2)
    }

    fn declarator(&mut self, node: Node<'a>) {
        let (name, declaration) = (node.text(), node.parent());
        let key = match node.owner() {
            Some(owner) => Key::Member(owner.text(), name),
            None if declaration.is_global() => self.global(node),
            None => Key::Local(node.position),
        };
        let entity = self.declare(node, key);
        match node.owner() {
            Some(owner)
                if owner.is(Kind::Struct) || owner.get(2).is_some() || owner.is_reference() =>
            {
                self.members.insert(name, entity);
            }
            _ => self.bind(name, entity),
        }
    }
}

/// Sorts stages as a pipeline has them.
fn order(stage: Stage) -> (bool, Stage) {
    (stage == Stage::Fragment, stage)
}
