//! One version of the shaders, with what the reference saw of it.

use std::cell::OnceCell;
use std::ops::Deref;

use shakedown_glsl_edit::{AnalyzedShaders, Kind, Node};
use shakedown_reference::{Program, Value};
use shakedown_test_files::{Command, Scope, ShaderTest, Stop};
use shakedown_test_making::probes::refresh;
use shakedown_test_making::trace::{Trace, number};
use shakedown_typed_tree::{ExprKind, Storage, Type, Unit, Variable};

use crate::frame::Frame;
use crate::portable::is_restricted;

/// Shaders that compile. It answers all that [`AnalyzedShaders`] does.
pub(crate) struct Variant {
    shaders: AnalyzedShaders,
    /// With these shaders, and the original's probes.
    pub(crate) test: ShaderTest,
    pub(crate) trace: Trace,
    /// The positions of the values and the statements that a mutation may take.
    sites: OnceCell<[Vec<usize>; 2]>,
}

impl Deref for Variant {
    type Target = AnalyzedShaders;

    fn deref(&self) -> &AnalyzedShaders {
        &self.shaders
    }
}

/// Runs every fragment, as a driver does: one that no probe sees can still crash or hang.
pub(crate) fn trace(
    frame: &Frame,
    test: &ShaderTest,
    shaders: &AnalyzedShaders,
    fuel: u64,
) -> Result<Trace, Stop> {
    let units: Vec<_> = shaders.units().collect();
    let program = Program::traced(&units)
        .map_err(|doubt| Stop::Unsupported(format!("this program: {}", doubt.reason)))?;
    Trace::of(
        &test.shaders,
        program,
        test.scene(),
        &test.script,
        Scope::AllFragments,
        frame.options(fuel),
    )
}

/// The script of `test` with true probes.
pub(crate) fn true_script(
    frame: &Frame,
    test: &ShaderTest,
    shaders: &AnalyzedShaders,
    fuel: u64,
) -> Result<Vec<Command>, Stop> {
    let units: Vec<_> = shaders.units().collect();
    Ok(refresh(test, &units, frame.options(fuel), Scope::Probed)?.script)
}

/// The variable that an expression is, or is a part of.
pub(crate) fn root_variable<'a>(
    shaders: &'a AnalyzedShaders,
    node: Node,
) -> Option<(&'a Unit, &'a Variable)> {
    let (unit, mut id) = (shaders.typed(node)?.0, shaders.checked_expression(node)?);
    loop {
        id = match unit[id].kind {
            ExprKind::Variable(variable) => return Some((unit, &unit[variable])),
            ExprKind::Field { base, .. }
            | ExprKind::Index { base, .. }
            | ExprKind::Swizzle { base, .. } => base,
            _ => return None,
        };
    }
}

impl Variant {
    pub(crate) fn new(shaders: AnalyzedShaders, test: ShaderTest, trace: Trace) -> Self {
        Self { shaders, test, trace, sites: OnceCell::new() }
    }

    /// The scalars of the first value that an expression had, or none.
    pub(crate) fn value(&self, node: Node) -> &[Value] {
        self.checked_expression(node)
            .map_or(&[], |id| self.trace.value(self.object_index(node), id))
    }

    /// The first of those.
    pub(crate) fn number(&self, node: Node) -> Option<f64> {
        number(*self.value(node).first()?, self.basic(node)?.scalar)
    }

    fn ran(&self, statement: Node) -> bool {
        statement.subtree().any(|node| match node.kind() {
            Kind::Statement | Kind::Jump => {
                !self.trace.never_ran((self.object_index(node), self.span(node)))
            }
            _ => !self.value(node).is_empty(),
        })
    }

    /// Scalars, vectors and matrices in functions that had a known value, and may be any other.
    pub(crate) fn values(&self) -> impl Iterator<Item = Node<'_>> {
        self.sites()[0].iter().map(|&position| self.tree().at(position))
    }

    /// Those that ran.
    pub(crate) fn statements(&self) -> impl Iterator<Item = Node<'_>> {
        self.sites()[1].iter().map(|&position| self.tree().at(position))
    }

    fn sites(&self) -> &[Vec<usize>; 2] {
        self.sites.get_or_init(|| {
            let [mut values, mut statements] = [Vec::new(), Vec::new()];
            let bodies = self.all(Kind::Function).rev().filter_map(|function| function.get(3));
            for body in bodies {
                let mut pinned_until = 0;
                for node in body.subtree() {
                    if node.position >= pinned_until && self.is_pinned(node) {
                        pinned_until = node.range().end;
                    }
                    if node.position >= pinned_until && self.is_value(node) {
                        values.push(node.position);
                    }
                    let is_loose = node.is_statement() && !node.parent().is(Kind::Attributed);
                    if is_loose && !node.is(Kind::Label) && self.ran(node) {
                        statements.push(node.position);
                    }
                }
            }
            [values, statements]
        })
    }

    fn is_value(&self, node: Node) -> bool {
        let (value, is_known) =
            (self.value(node), |it: &Value| matches!(it, Value::Bits(_) | Value::Float(_)));
        self.basic(node).is_some()
            && !value.is_empty()
            && value.iter().all(is_known)
            && !(self.is_written(node)
                || node.is_base()
                || node.is_discarded()
                || node.is(Kind::List))
    }

    /// Whether all in it has to stay as constant, or as uniform, as it is.
    fn is_pinned(&self, node: Node) -> bool {
        let parent = node.parent();
        let is_restricted =
            || self.object(node).unit.as_ref().is_some_and(|it| is_restricted(it.version));
        match (parent.kind(), node.rank()) {
            (Kind::Sizes | Kind::Label | Kind::Attributes | Kind::Method, _) => true,
            (Kind::Variables, _) => parent.has_qualifier("const"),
            (Kind::For, 0..=2) => is_restricted(),
            (Kind::Index, 1) => is_restricted() || self.selects_resource(parent),
            (Kind::Call, 0) => {
                parent.text().starts_with("atomic") || parent.text().starts_with("interpolateAt")
            }
            (Kind::Call, 2..) => {
                parent.text().contains("Offset") || parent.text().contains("Gather")
            }
            _ => false,
        }
    }

    /// Another index into descriptors or builtins may need a feature, or pass a limit.
    fn selects_resource(&self, index: Node) -> bool {
        let Some((unit, variable)) = root_variable(self, index) else { return false };
        let Some(element) = self.ty(index).map(|ty| unit.types.innermost(ty)) else { return true };
        let is_data = match unit[element] {
            Type::Struct(id) => !unit[id].is_block,
            other => matches!(other, Type::Basic(_)),
        };
        !is_data || variable.builtin.is_some() || variable.storage == Storage::Out
    }
}
