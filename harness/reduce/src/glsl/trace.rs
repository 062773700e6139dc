//! Runs a case on the reference, to learn which statements run and what values expressions have.

use shakedown_glsl_edit::{Kind, Node, Validity};
use shakedown_reference::{Doubt, Mode, Options, Program, Value};
use shakedown_test_files::{Area, Command, Scope, ScriptLine, Section, Stage};
use shakedown_test_making::trace::Trace;
use shakedown_typed_tree::Unit;

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::front_end::unless_it_panics;

/// The fuel of a candidate is this many times what the case before it used, plus [`SPARE_FUEL`].
const FUEL_GROWTH: u64 = 4;
const SPARE_FUEL: u64 = 20_000;

impl AnalyzedCase {
    /// What `prepare` makes of the objects, if all of them compile.
    pub(crate) fn program(
        &self,
        prepare: fn(&[&Unit]) -> Result<Program, Doubt>,
    ) -> Option<Program> {
        let units = self
            .objects()
            .iter()
            .map(|it| it.unit.as_ref().filter(|_| it.validity == Validity::Compiles));
        let units: Vec<&Unit> = units.collect::<Option<_>>()?;
        unless_it_panics(|| prepare(&units).ok())?
    }

    /// Fills in the trace, if the reference can run the case. `earlier` bounds the fuel. Draws
    /// shade what the probes see, or with no probes everything.
    pub(crate) fn run(&mut self, earlier: Option<&Trace>) {
        let fuel = earlier.map_or(Options::default().fuel, |earlier| {
            earlier.fuel_used.saturating_mul(FUEL_GROWTH) + SPARE_FUEL
        });
        self.trace = unless_it_panics(|| self.trace_with(fuel)).flatten();
    }

    fn trace_with(&self, fuel: u64) -> Option<Trace> {
        self.script.iter().find(|it| matches!(it, Command::Compute(_) | Command::Draw(_)))?;
        let sections: Vec<_> =
            self.objects().iter().map(|it| Section::new(it.stage, it.text.clone())).collect();
        let (program, options) =
            (self.program(Program::traced)?, Options { fuel, mode: Mode::Judge, api: self.api });
        let mut script: Vec<ScriptLine> =
            self.script.iter().cloned().map(ScriptLine::from).collect();
        if self.draws() && !self.has_probes() {
            script.push(Command::ProbePixels { area: Area::All, color: Vec::new() }.into());
        }
        let scene = self.framebuffer.scene(&self.vertices, self.pipeline.as_ref());
        Trace::of(&sections, program, scene, &script, Scope::Probed, options).ok()
    }

    /// The scalars of the first value that an expression had, or none.
    pub(crate) fn value(&self, node: Node) -> &[Value] {
        match (&self.trace, self.checked_expression(node)) {
            (Some(trace), Some(id)) => trace.value(self.object_index(node), id),
            _ => &[],
        }
    }

    /// Whether a run went to its end without this statement.
    pub(crate) fn never_ran(&self, statement: Node) -> bool {
        let place = (self.object_index(statement), self.span(statement));
        self.trace.as_ref().is_some_and(|trace| trace.never_ran(place))
    }

    /// Whether a run went to its end, and started the fragment shader on its way.
    pub(crate) fn shades_fragments(&self) -> bool {
        let mains = self.all(Kind::Function).filter(|it| it.is_definition() && it.text() == "main");
        let bodies = mains.filter(|main| main.object().1 == Stage::Fragment).map(|it| it.child(3));
        let mut statements = bodies.flat_map(Node::subtree).filter(|node| {
            matches!(node.kind(), Kind::Statement | Kind::Jump) && node.is_statement()
        });
        self.trace.as_ref().is_some_and(|trace| trace.outcome.is_ok())
            && statements.any(|statement| !self.never_ran(statement))
    }
}
