//! Runs a case on the reference, to learn which statements run and what values expressions have.

use rustc_hash::FxHashSet;
use shakedown_cases::{Command, Section, Step, run_script};
use shakedown_machines::ReferenceMachine;
use shakedown_reference::{Mode, Options, Program, Reason, Value, Verdict};
use shakedown_syntax::Span;

use crate::study::{Health, Object, Study, is_probe, unless_it_panics};
use crate::tree::Node;

/// The fuel of a candidate is this many times what the case before it used, plus [`SPARE_FUEL`].
const FUEL_GROWTH: u64 = 4;
const SPARE_FUEL: u64 = 20_000;

/// What the last dispatch of the script did.
pub(crate) struct Trace {
    pub(crate) is_out_of_fuel: bool,
    is_finished: bool,
    fuel_used: u64,
    never_ran: FxHashSet<Span>,
    /// By typed expression.
    values: Vec<Vec<Value>>,
}

impl Study {
    /// The program, if the case is one compute shader that compiles.
    pub(crate) fn program(&self) -> Option<Program> {
        let [Object { health: Health::Compiles, unit: Some(unit), .. }] = &self.objects[..] else {
            return None;
        };
        unless_it_panics(|| Program::traced(&[unit]).ok())?
    }

    /// Fills in the trace, if the reference can run the case. `earlier` bounds the fuel.
    pub(crate) fn run(&mut self, earlier: Option<&Trace>) {
        let fuel = earlier.map_or(Options::default().fuel, |earlier| {
            earlier.fuel_used.saturating_mul(FUEL_GROWTH) + SPARE_FUEL
        });
        self.trace = unless_it_panics(|| self.trace_with(fuel)).flatten();
    }

    fn trace_with(&self, fuel: u64) -> Option<Trace> {
        self.script.iter().find(|command| matches!(command, Command::Compute(_)))?;
        let section =
            Section::new(self.objects[0].source.stage, self.objects[0].source.text.clone());
        let options = Options { fuel, mode: Mode::Judge };
        let mut machine = ReferenceMachine::with_program(&[&section], self.program()?, options);
        let commands = self.script.iter().filter(|command| !is_probe(command));
        let script: Vec<Step> = commands.cloned().map(Step::from).collect();
        let is_finished = run_script(&script, &mut machine).is_ok();
        let run = machine.last_run()?;
        Some(Trace {
            is_out_of_fuel: matches!(run.verdict, Verdict::Inconclusive(it) if it.reason == Reason::Fuel),
            is_finished,
            fuel_used: fuel - machine.fuel(),
            never_ran: run.statistics.never_ran.iter().copied().collect(),
            values: run.first_values[0].clone(),
        })
    }

    /// The scalars of the first value that an expression had, or none.
    pub(crate) fn value(&self, node: Node) -> &[Value] {
        match (&self.trace, self.facts[node.position].typed) {
            (Some(trace), Some(id)) => &trace.values[id.index()],
            _ => &[],
        }
    }

    /// Whether a run went to its end without this statement.
    pub(crate) fn never_ran(&self, statement: Node) -> bool {
        let finished = self.trace.as_ref().filter(|trace| trace.is_finished);
        finished.is_some_and(|trace| trace.never_ran.contains(&self.span(statement)))
    }
}
