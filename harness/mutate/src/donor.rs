//! Cuts a function out of one shader, with all that it needs, for another to call.

use std::collections::btree_map::{BTreeMap, Entry};

use shakedown_glsl_edit::{AnalyzedShaders, Kind, Node, Piece};
use shakedown_test_files::ShaderTest;
use shakedown_test_making::Checker;
use shakedown_typed_tree::{Basic, Callee, ExprKind, Passing, Storage, Type, TypeId, VariableId};

use crate::front_end::FrontEnd;
use crate::variant::root_variable;

/// In nodes.
const SIZES: std::ops::RangeInclusive<usize> = 16..=2000;
const MAX_PORTS: usize = 24;
/// What `main` is called in a loan.
const ENTRY: &str = "lent_main";

/// Shaders whose functions the mutants of other shaders can borrow.
pub struct Donor(Option<AnalyzedShaders>);

/// A scalar, vector or matrix that goes into a loan or comes out of it.
#[derive(Clone)]
pub(crate) struct Port {
    /// That of a global, or none for a parameter.
    pub(crate) name: Option<String>,
    pub(crate) ty: Basic,
    pub(crate) is_written: bool,
}

/// GLSL that needs nothing else, and has no precisions.
pub(crate) struct Loan {
    pub(crate) text: String,
    pub(crate) function: String,
    /// The function's parameters in their order, and globals that stand for the donor's inputs,
    /// outputs, resources and look-ups.
    pub(crate) ports: Vec<Port>,
    pub(crate) result: Option<Basic>,
}

impl Donor {
    /// If a shader of `test` is invalid, it has nothing to lend.
    pub fn new(test: &ShaderTest, checker: Checker) -> Self {
        Self(FrontEnd::read(test, checker).map(|read| read.1))
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = (&AnalyzedShaders, Node<'_>)> {
        self.0.iter().flat_map(|shaders| {
            let definitions = shaders.all(Kind::Function).filter(|it| it.is_definition());
            definitions.filter(|it| SIZES.contains(&it.range().len())).map(move |it| (shaders, it))
        })
    }
}

impl Loan {
    /// `None` if it needs what cannot be cut out, or gives nothing.
    pub(crate) fn of(shaders: &AnalyzedShaders, function: Node) -> Option<Self> {
        let unit = shaders.object(function).unit.as_ref()?;
        let range = shaders.span(function).range();
        let mut checked = unit.functions.iter().map(|it| it.1);
        let checked = checked.find(|it| range.contains(&it.span.range().start))?;
        let parameter = |&id: &VariableId| {
            let is_written = unit[id].storage != Storage::Parameter(Passing::In);
            Some(Port { name: None, ty: unit[id].ty.basic()?, is_written })
        };
        let mut ports = checked.parameters.iter().map(parameter).collect::<Option<Vec<_>>>()?;
        let waiting = vec![shaders.tree().at(function.position)];
        let mut cutter = Cutter { shaders, waiting, ports: BTreeMap::new() };
        let (mut globals, mut size) = (BTreeMap::new(), 0);
        while let Some(global) = cutter.waiting.pop() {
            if let Entry::Vacant(entry) = globals.entry(global.position) {
                size += global.range().len();
                (size <= *SIZES.end()).then_some(())?;
                entry.insert(cutter.copy(global)?);
            }
        }
        let declare = |it: &Port| Some(format!("{} {};\n", it.ty, it.name.as_ref()?));
        let mut text: String = cutter.ports.values().filter_map(declare).collect();
        let object = Piece::new(function.parent().kind(), globals.into_values());
        text += &object.to_string();
        ports.extend(cutter.ports.into_values());
        let result = checked.return_type.basic();
        let gives = result.is_some() || ports.iter().any(|it| it.is_written);
        let function = if function.text() == "main" { ENTRY } else { function.text() };
        (gives && ports.len() <= MAX_PORTS).then(|| Self {
            text,
            function: function.into(),
            ports,
            result,
        })
    }
}

struct Cutter<'a> {
    shaders: &'a AnalyzedShaders,
    /// Globals that the copies name.
    waiting: Vec<Node<'a>>,
    /// By the spelling of what they stand for.
    ports: BTreeMap<&'a str, Port>,
}

impl<'a> Cutter<'a> {
    fn copy(&mut self, node: Node<'a>) -> Option<Piece> {
        let shaders = self.shaders;
        match node.kind() {
            Kind::Attributed => return self.copy(node.child(1)),
            Kind::Jump if node.ends_invocation() => return Some(Piece::new(Kind::Empty, [])),
            Kind::Statement
                if self.is_builtin_call(node.child(0))
                    && shaders.ty(node.child(0)) == Some(TypeId::VOID) =>
            {
                return Some(Piece::new(Kind::Empty, []));
            }
            Kind::Block => return None,
            Kind::Word if node.parent().parent().is_global() && node.text() != "const" => {
                return None;
            }
            _ if self.is_outside(node)
                && !(node.kind().is_access() && shaders.basic(node.child(0)).is_some()) =>
            {
                return self.port(node);
            }
            Kind::Name | Kind::Call | Kind::Type => {
                let declarations =
                    shaders.entity(node).into_iter().flat_map(|it| shaders.declarations(it));
                let own =
                    declarations.filter(|it| it.object().0 == node.object().0).map(Node::global);
                let own: Vec<_> = own.collect();
                let is_missing = !own.is_empty()
                    && own.iter().all(|it| it.is(Kind::Function) && !it.is_definition());
                (!is_missing).then_some(())?;
                self.waiting.extend(own);
            }
            _ => {}
        }
        let is_kept = |it: &Node| {
            !(it.is(Kind::Word) && it.is_precision()
                || matches!(it.kind(), Kind::Layout | Kind::Attributes))
        };
        let children = node.children().filter(is_kept).map(|it| self.copy(it));
        let children = children.collect::<Option<Vec<_>>>()?;
        let is_main = node.is(Kind::Function) && node.text() == "main";
        Some(Piece::named(node.kind(), if is_main { ENTRY } else { node.text() }, children))
    }

    fn callee(&self, node: Node) -> Option<Callee> {
        match self.shaders.typed(node)?.0[self.shaders.checked_expression(node)?].kind {
            ExprKind::Call { callee, .. } => Some(callee),
            _ => None,
        }
    }

    fn is_builtin_call(&self, node: Node) -> bool {
        self.callee(node).is_some_and(|it| !matches!(it, Callee::User(_)))
    }

    /// Whether its value comes from outside the invocation, or goes there.
    fn is_outside(&self, node: Node) -> bool {
        let is_opaque = |it: Node| {
            self.shaders.typed(it).is_some_and(|(unit, ty)| !matches!(unit[ty], Type::Basic(_)))
        };
        match self.callee(node) {
            Some(Callee::User(_)) => false,
            Some(Callee::Builtin(_)) => {
                let starts = |start: &&str| node.text().starts_with(start);
                ["atomic", "interpolateAt", "dFd", "fwidth", "ftransform"].iter().any(starts)
                    || node.operands().any(is_opaque)
            }
            Some(_) => true,
            None => root_variable(self.shaders, node).is_some_and(|(_, variable)| {
                !matches!(
                    variable.storage,
                    Storage::Const | Storage::Local | Storage::Parameter(_) | Storage::Global
                )
            }),
        }
    }

    fn port(&mut self, node: Node<'a>) -> Option<Piece> {
        let (ty, name) =
            (self.shaders.basic(node)?, Some(format!("lent_port{}", self.ports.len())));
        let port = self.ports.entry(self.shaders.spelling(node)).or_insert(Port {
            name,
            ty,
            is_written: false,
        });
        port.is_written |= self.shaders.is_written(node);
        Some(Piece::leaf(Kind::Name, port.name.as_ref()?))
    }
}
