//! Runs a case on the reference, to learn which statements run and what values expressions have.

use rustc_hash::FxHashSet;
use shakedown_glsl_edit::{Kind, Node, Validity};
use shakedown_reference::{Doubt, Ending, Mode, Options, Program, Reason, Value};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Span;
use shakedown_test_files::{Area, Command, Scope, ScriptLine, Section, Stage, survey};
use shakedown_typed_tree::Unit;

use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::front_end::unless_it_panics;

/// The fuel of a candidate is this many times what the case before it used, plus [`SPARE_FUEL`].
const FUEL_GROWTH: u64 = 4;
const SPARE_FUEL: u64 = 20_000;

/// What the last dispatch of the script did, or its draws. These shade what the probes see, or
/// with no probes everything.
pub(crate) struct Trace {
    pub(crate) is_out_of_fuel: bool,
    is_finished: bool,
    fuel_used: u64,
    /// Statements, each with the index of its object.
    never_ran: FxHashSet<(usize, Span)>,
    /// By object, and then by typed expression.
    values: Vec<Vec<Vec<Value>>>,
}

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

    /// Fills in the trace, if the reference can run the case. `earlier` bounds the fuel.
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
        let mut machine =
            ReferenceMachine::with_program(&Vec::from_iter(&sections), program, options);
        let mut script: Vec<ScriptLine> =
            self.script.iter().cloned().map(ScriptLine::from).collect();
        if self.draws() && !self.has_probes() {
            script.push(Command::ProbePixels { area: Area::All, color: Vec::new() }.into());
        }
        let scene = self.framebuffer.scene(&self.vertices, self.pipeline.as_ref());
        let is_finished = survey(scene, &script, Scope::Probed, &mut machine).is_ok();
        let run = machine.last_run()?;
        Some(Trace {
            is_out_of_fuel: matches!(run.ending, Ending::Inconclusive(it) if it.reason == Reason::Fuel),
            is_finished,
            fuel_used: fuel - machine.fuel(),
            never_ran: run
                .statistics
                .never_ran
                .iter()
                .map(|&it| machine.program().locate(it))
                .collect(),
            values: run.traces.clone(),
        })
    }

    /// The scalars of the first value that an expression had, or none.
    pub(crate) fn value(&self, node: Node) -> &[Value] {
        match (&self.trace, self.checked_expression(node)) {
            (Some(trace), Some(id)) => &trace.values[self.object_index(node)][id.index()],
            _ => &[],
        }
    }

    /// Whether a run went to its end without this statement.
    pub(crate) fn never_ran(&self, statement: Node) -> bool {
        let finished = self.trace.as_ref().filter(|trace| trace.is_finished);
        let place = (self.object_index(statement), self.span(statement));
        finished.is_some_and(|trace| trace.never_ran.contains(&place))
    }

    /// Whether a run went to its end, and started the fragment shader on its way.
    pub(crate) fn shades_fragments(&self) -> bool {
        let mains = self.all(Kind::Function).filter(|it| it.is_definition() && it.text() == "main");
        let bodies = mains.filter(|main| main.object().1 == Stage::Fragment).map(|it| it.child(3));
        let mut statements = bodies.flat_map(Node::subtree).filter(|node| {
            matches!(node.kind(), Kind::Statement | Kind::Jump) && node.is_statement()
        });
        self.trace.as_ref().is_some_and(|trace| trace.is_finished)
            && statements.any(|statement| !self.never_ran(statement))
    }
}
