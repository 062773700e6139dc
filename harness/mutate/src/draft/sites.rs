//! Finds the places that a mutation can take, and what is in scope there.

use std::fmt;

use shakedown_glsl_edit::{Kind, Node};
use shakedown_syntax::Environment;
use shakedown_typed_tree::{Basic, ExprKind, Scalar, Storage};

use super::Draft;
use crate::frame::is_own;
use crate::portable::is_constant;
use crate::variant::root_variable;

/// Code with more nodes than this is not copied.
const MAX_COPIED: usize = 400;

/// Statements that follow each other, and whose declarations nothing after them uses. It displays as
/// their holes.
pub(crate) struct Run<'a>(pub(crate) Vec<Node<'a>>);

impl fmt::Display for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|statement| write!(f, "{statement} "))
    }
}

impl Run<'_> {
    /// Whether a `break` or `continue` leads out of it.
    pub(crate) fn is_left(&self) -> bool {
        let mut targets = self.0.iter().flat_map(|it| it.subtree()).filter_map(Node::jump_target);
        targets.any(|target| target.position < self.0[0].position)
    }

    pub(crate) fn may_be_copied(&self) -> bool {
        self.0.iter().map(|it| it.range().len()).sum::<usize>() <= MAX_COPIED
    }
}

/// The keywords of the jumps that belong to a loop or a switch.
pub(crate) fn jumps_of<'a>(target: Node<'a>) -> Vec<&'a str> {
    target.subtree().filter(|it| it.jump_target() == Some(target)).map(Node::text).collect()
}

impl<'a> Draft<'a, '_> {
    /// The types that the object may compute with. On Vulkan some need a feature of the device.
    pub(crate) fn scalars(&self) -> Vec<Scalar> {
        let mut scalars = vec![Scalar::BOOL, Scalar::INT, Scalar::FLOAT];
        scalars.extend(self.has_full_integers().then_some(Scalar::UINT));
        let has_doubles =
            self.frame.api != Environment::Vulkan && self.unit.version.at_least(400, u16::MAX);
        scalars.extend(has_doubles.then_some(Scalar::DOUBLE));
        for (_, expr) in self.unit.exprs.iter() {
            if let (ExprKind::Binary { .. }, Some(basic)) = (expr.kind, expr.ty.basic())
                && !scalars.contains(&basic.scalar)
            {
                scalars.push(basic.scalar);
            }
        }
        scalars
    }

    /// The object's [values](crate::variant::Variant::values), with their types.
    pub(crate) fn values(&self) -> Vec<(Node<'a>, Basic)> {
        let (of, scalars) = (self.of, self.scalars());
        let own = of.values().filter(|&it| self.object.contains(it));
        own.filter_map(|it| Some((it, of.basic(it).filter(|it| scalars.contains(&it.scalar))?)))
            .collect()
    }

    pub(crate) fn pick_value(
        &mut self,
        fits: impl Fn(Node, Basic) -> bool,
    ) -> Option<(Node<'a>, Basic)> {
        let mut values = self.values();
        values.retain(|&(node, basic)| fits(node, basic));
        self.pick_site(&values, |it| it.0)
    }

    /// One that ran.
    pub(crate) fn pick_statement(&mut self, fits: impl Fn(Node) -> bool) -> Option<Node<'a>> {
        let own = self.of.statements().filter(|&it| self.object.contains(it) && fits(it));
        self.pick_site(&own.collect::<Vec<_>>(), |it| *it)
    }

    /// Spliced code may be many times the original, so mostly one of the original's own functions.
    fn pick_site<T: Copy>(&mut self, all: &[T], node: fn(&T) -> Node<'a>) -> Option<T> {
        let is_old = |it: &T| !is_own(node(it).global().text(), &self.frame.prefix);
        let old: Vec<_> = all.iter().copied().filter(is_old).collect();
        let among = if old.is_empty() || self.choices.one_in(5) { all } else { &old };
        self.choices.pick_any(among)
    }

    pub(crate) fn pick_run(&mut self, least: usize) -> Option<Run<'a>> {
        let declares = |it: &Node| matches!(it.kind(), Kind::Variables | Kind::Function);
        let longest = |first: Node<'a>| -> Vec<Node<'a>> {
            let block = first.parent();
            if !block.is(Kind::Compound) {
                return vec![first];
            }
            let rest = block.children().skip(first.rank()).take_while(|it| !it.is(Kind::Label));
            rest.take_while(|it| !block.parent().is(Kind::Switch) || !declares(it)).collect()
        };
        let tree = self.of.tree();
        let first =
            self.pick_statement(|it| longest(tree.at(it.position)).len() >= least.max(1))?;
        let mut run = longest(first);
        let length = run.len().min(least + self.choices.below(4) as usize).max(1);
        if !run[..length].iter().any(declares) {
            run.truncate(length);
        }
        Some(Run(run))
    }

    /// Whether all that `node` names is declared where `site` is.
    pub(crate) fn is_in_scope(&self, node: Node, site: Node) -> bool {
        let reaches = |declaration: Node| {
            let is_scope = |it: &Node| {
                matches!(
                    it.kind(),
                    Kind::Compound | Kind::For | Kind::While | Kind::Function | Kind::Object { .. }
                ) || it.is_body()
            };
            let scope = declaration.ancestry().skip(1).find(is_scope);
            declaration.range().end <= site.position && scope.is_some_and(|it| it.contains(site))
        };
        let names = node.subtree().filter(|it| it.is(Kind::Name) || it.is(Kind::Call));
        names.filter_map(|it| self.of.entity(it)).all(|it| self.of.declarations(it).any(reaches))
    }

    /// A variable or a part of one that most likely has a value at `site`.
    pub(crate) fn pick_variable(
        &mut self,
        site: Node,
        fits: impl Fn(Basic) -> bool,
    ) -> Option<(Node<'a>, Basic)> {
        let is_access =
            |it: Node| matches!(it.kind(), Kind::Name | Kind::Literal) || it.kind().is_access();
        let mut variables = self.values();
        variables.retain(|&(node, basic)| {
            fits(basic)
                && node.subtree().all(is_access)
                && !is_constant(self.of, node)
                && !site.contains(node)
                && (node.position < site.position || self.is_input(node))
                && self.is_in_scope(node, site)
        });
        self.choices.pick_recent(&variables)
    }

    fn is_input(&self, node: Node) -> bool {
        root_variable(self.of, node)
            .is_some_and(|it| matches!(it.1.storage, Storage::In | Storage::Uniform))
    }
}
