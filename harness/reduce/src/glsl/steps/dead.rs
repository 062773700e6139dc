//! Drops all that cannot reach a result, and braces that do nothing.
//!
//! Liveness ignores the order of statements: a variable is live if live code names it, and a
//! statement is live if it writes to a live variable or has another effect.

use shakedown_glsl_edit::{Entity, Kind, Node};
use shakedown_test_files::{Command, Stage};

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::edit::{Edit, declared_by};
use crate::glsl::failed_edits::NeededNodes;

/// The builtin functions that do more than return a value have one of these in their names.
const EFFECTS: [&str; 18] = [
    "atomic",
    "Atomic",
    "imageStore",
    "arrier",
    "Emit",
    "EndPrimitive",
    "EndStream",
    "Interlock",
    "traceRay",
    "executeCallable",
    "reportIntersection",
    "QueryInitialize",
    "QueryProceed",
    "QueryTerminate",
    "IntersectionEXT",
    "SetMeshOutputs",
    "coopMatStore",
    "debugPrintf",
];

/// The dead code, and the members of blocks that nothing names.
pub(super) fn everywhere(case: &AnalyzedCase, needs: &NeededNodes) -> Vec<Edit> {
    edits(case, needs, true)
}

/// The dead code. Members stay, since without them the others move.
pub(crate) fn in_code(case: &AnalyzedCase, needs: &NeededNodes) -> Vec<Edit> {
    edits(case, needs, false)
}

fn edits(case: &AnalyzedCase, needs: &NeededNodes, with_members: bool) -> Vec<Edit> {
    let liveness = Liveness::of(case, needs);
    let is_live = |node: Node| liveness.nodes[node.position];
    let edits = case.nodes().filter_map(|node| {
        if is_live(node) {
            return without_braces(node);
        }
        let may_go = match (node.kind(), node.owner()) {
            (Kind::Declarator, Some(owner)) => {
                with_members && owner.is(Kind::Block) && is_live(owner)
            }
            (Kind::Declarator, None) => {
                let list = node.parent();
                is_live(list) && list.is(Kind::Variables) && is_unit(list)
            }
            (Kind::Empty | Kind::Compound, _) if node.is_body() && node.rank() != 2 => {
                !node.is(Kind::Empty) && is_live(node.parent())
            }
            _ => is_unit(node) && is_live(node.parent()),
        };
        may_go.then(|| Edit::removing(case, node))
    });
    edits.collect()
}

/// Whether a node is a statement or a global declaration.
fn is_unit(node: Node) -> bool {
    node.is_statement() || node.is_global()
}

fn without_braces(node: Node) -> Option<Edit> {
    (node.is(Kind::Compound) && node.is_statement()).then_some(())?;
    let has_else = node.parent().is(Kind::If) && !node.is_last();
    let is_needed = node.children().any(|inner| inner.is(Kind::Variables))
        || (node.is_body() && node.get(1).is_some())
        || (has_else && node.children().any(Node::takes_else));
    let mut edit = Edit::new(("braces", node.id()));
    edit.replace(node, node.children().map(Node::moved));
    (!is_needed).then_some(edit)
}

struct Liveness<'a> {
    case: &'a AnalyzedCase,
    /// By position. Only statements, declarations and what holds them are marked.
    nodes: Vec<bool>,
    /// By entity: whether live code names it, and whether it is a function that has an effect.
    entities: Vec<bool>,
    has_effect: Vec<bool>,
    /// Live entities whose declarations are still to be marked.
    newly_live: Vec<Entity>,
    is_changed: bool,
}

impl<'a> Liveness<'a> {
    fn of(case: &'a AnalyzedCase, needs: &NeededNodes) -> Self {
        let (nodes, entities) =
            (vec![false; case.tree().node_count()], vec![false; case.entity_count()]);
        let mut liveness = Self {
            case,
            nodes,
            has_effect: entities.clone(),
            entities,
            newly_live: Vec::new(),
            is_changed: true,
        };
        for node in needs.positions().map(|position| case.tree().at(position)) {
            liveness.keep(node);
            if !matches!(node.kind(), Kind::Object { .. } | Kind::Function) {
                node.subtree().for_each(|inner| liveness.keep(inner));
            }
        }
        case.nodes().filter(|&node| is_root(node)).for_each(|root| liveness.keep(root));
        let results = results(case);
        while std::mem::take(&mut liveness.is_changed) {
            // Effects spread from callees to callers, and liveness the other way.
            case.nodes().rev().chain(case.nodes()).for_each(|node| liveness.visit(node, &results));
        }
        liveness
    }

    fn visit(&mut self, node: Node, results: &[bool]) {
        let case = self.case;
        while let Some(entity) = self.newly_live.pop() {
            case.declarations(entity).for_each(|declaration| self.keep(declaration));
        }
        let is_place = case.is_written(node) && !node.is_base();
        let written = is_place.then(|| case.variable_of(node));
        let is_effect = match (node.kind(), written) {
            (_, Some(variable)) => {
                variable.is_none_or(|it| results[it.index()] || self.entities[it.index()])
            }
            (Kind::Call, _) => match case.entity(node) {
                Some(function) => self.has_effect[function.index()],
                None => EFFECTS.iter().any(|part| node.text().contains(part)),
            },
            (Kind::Jump, _) => node.jump_target().is_none_or(|target| self.nodes[target.position]),
            (Kind::Label, _) => self.nodes[node.parent().position],
            _ => false,
        };
        if !is_effect || self.nodes[node.position] {
            return;
        }
        let global = node.global();
        if self.nodes[global.position] || !global.is(Kind::Function) {
            self.keep(node);
        } else if let Some(function) = case.entity(global) {
            let is_own = |variable| {
                case.declarations(variable)
                    .all(|it| !it.is_global() && it.global().is(Kind::Function))
            };
            let is_private = written.flatten().is_some_and(is_own)
                || node.is(Kind::Label)
                || (node.is(Kind::Jump) && !node.ends_invocation());
            self.is_changed |=
                !is_private && !std::mem::replace(&mut self.has_effect[function.index()], true);
        }
    }

    /// Marks a node and all around it, with what each of them cannot do without.
    fn keep(&mut self, node: Node) {
        for outer in node.ancestry() {
            if std::mem::replace(&mut self.nodes[outer.position], true) {
                return;
            }
            self.is_changed = true;
            if let Some(entity) = self.case.entity(outer)
                && !std::mem::replace(&mut self.entities[entity.index()], true)
            {
                self.newly_live.push(entity);
            }
            self.case.payloads_of(outer).into_iter().for_each(|payload| self.keep(payload));
            let is_optional = |child: Node| {
                let is_listed = child.is(Kind::Declarator) && outer.is(Kind::Variables);
                let is_member =
                    child.is(Kind::Variables) && child.parent().parent().is(Kind::Block);
                let in_struct = child.owner().is_some_and(|owner| owner.is(Kind::Struct));
                let is_body = child.is(Kind::Compound) && outer.is(Kind::Switch);
                outer.is(Kind::Program)
                    || is_unit(child)
                    || is_member
                    || is_body
                    || (is_listed && !in_struct)
            };
            outer
                .children()
                .filter(|&child| !is_optional(child))
                .for_each(|child| self.keep(child));
        }
    }
}

fn is_root(node: Node) -> bool {
    match node.kind() {
        Kind::Object { .. } | Kind::Directive | Kind::Verbatim => true,
        Kind::Defaults => node.get(1).is_none(),
        Kind::Function => node.text() == "main" || node.has_qualifier("subroutine"),
        Kind::Variables => node.has_qualifier("precision"),
        _ => false,
    }
}

/// By entity: whether a write to it can be seen from outside.
fn results(case: &AnalyzedCase) -> Vec<bool> {
    let layout = case.has_probes().then(|| case.layout()).flatten();
    let probed: Option<Vec<&str>> = layout.map(|layout| {
        let names = case.script.iter().filter_map(|command| match *command {
            Command::ProbeBuffer { binding, offset, .. } => layout.name(binding, offset),
            _ => None,
        });
        names.filter_map(|(path, _)| path.split(['.', '[']).next()).collect()
    });
    let mut results = vec![false; case.entity_count()];
    for global in case.nodes().filter(|node| node.is_global()) {
        let is_buffer = global.has_qualifier("buffer");
        // A probe sees a varying only through the code that reads it, unless it is a builtin.
        let is_builtin = || global.subtree().any(|it| it.text().starts_with("gl_"));
        let is_seen = global.object().1 == Stage::Fragment
            || !case.has_probes()
            || global.is_output() && is_builtin();
        if is_buffer || global.is_payload() || (global.is_output() && is_seen) {
            let is_probed = |entity: Entity| {
                let mut names = case.declarations(entity).map(Node::text);
                probed.as_ref().is_none_or(|probed| names.any(|name| probed.contains(&name)))
            };
            for entity in declared_by(case, global) {
                results[entity.index()] |= !is_buffer || global.is_reference() || is_probed(entity);
            }
        }
    }
    results
}
