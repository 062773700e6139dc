//! Runs one input on the reference, and makes a test of it.

use rustc_hash::FxHashMap;
use shakedown_reference::{
    Doubt, Ending, Hazard, HazardCause, Mode, Options, Program, Reason, Run, Value,
};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Span;
use shakedown_test_files::{Observed, Scope, ShaderTest, Stop, run_scene, survey};
use shakedown_typed_tree::Unit;

use crate::flow::Keys;
use crate::goals::Approach;
use crate::inputs::Inputs;
use crate::resources::{Results, furnish};
use crate::subject::{Subject, check_all};
use crate::{Met, Obstacle, Place};

/// The fuel that a command of a script counts for, since large inputs take time too.
const STEPS_PER_COMMAND: u64 = 16;
/// A result with this many good bits counts as exact.
const ENOUGH_BITS: f64 = 12.0;
/// The error of a smaller result is measured against this.
const LEAST_MAGNITUDE: f64 = 1.0 / 256.0;
/// A result of 0 or 1 is mostly a constant or the bound of a clamp, and hides what led to it.
const WORTH_OF_A_BOUND: f64 = 0.25;
const MAX_ROOM: u32 = 3;

/// What came of one input.
#[derive(Debug, Default)]
pub(crate) struct Trial {
    pub(crate) inputs: Inputs,
    /// There if the run finished. It may have no probe.
    pub(crate) test: Option<ShaderTest>,
    /// From 0 to 1: how much its probes tell. It is 0 unless the input is conclusive.
    pub(crate) grade: f64,
    /// Whether it finished and changed nothing.
    pub(crate) is_idle: bool,
    pub(crate) has_side_effects: bool,
    /// Those that reached a result, a branch or an address.
    pub(crate) hazards: Vec<Met<HazardCause>>,
    pub(crate) doubts: Vec<Met<Reason>>,
    /// The places of all hazards that ran.
    pub(crate) hazardous: Vec<Place>,
    /// Why the run did not finish, if neither a hazard nor a doubt says so.
    pub(crate) obstacle: Option<Obstacle>,
    /// For each thing that went wrong, the inputs that it comes from.
    pub(crate) suspects: Vec<Keys>,
    /// For each statement and then each goal.
    pub(crate) approaches: Vec<Option<Approach>>,
    pub(crate) steps: u64,
}

impl Met<HazardCause> {
    /// An output that is never written is no fault until something reads it.
    pub(crate) fn spoils(&self) -> bool {
        self.cause != HazardCause::UnwrittenOutput || self.declaration.is_some()
    }
}

impl Trial {
    /// Whether larger buffers or images might avoid one of its hazards.
    pub(crate) fn lacks_room(&self) -> bool {
        use HazardCause::{
            IndexOutOfRange, InvalidReference, OutsideBuffer, OutsideImage, TextureLookup,
            UnboundDescriptor,
        };
        let causes = [
            IndexOutOfRange,
            InvalidReference,
            OutsideBuffer,
            OutsideImage,
            TextureLookup,
            UnboundDescriptor,
        ];
        self.inputs.room < MAX_ROOM && self.hazards.iter().any(|it| causes.contains(&it.cause))
    }

    pub(crate) fn is_starved(&self) -> bool {
        self.doubts.iter().any(|it| it.cause == Reason::Fuel)
    }

    pub(crate) fn is_conclusive(&self) -> bool {
        self.grade > 0.0
    }

    /// Whether it shows that the shaders can do their work with no undefined behaviour.
    pub(crate) fn is_clean(&self) -> bool {
        self.test.is_some() && !self.is_idle && !self.hazards.iter().any(Met::spoils)
    }

    pub(crate) fn reaches(&self, feature: usize) -> bool {
        self.approaches.get(feature).copied().flatten().is_some_and(|it| it.distance == 0.0)
    }
}

/// An input as a test that has yet to run.
pub(crate) struct Draft {
    pub(crate) inputs: Inputs,
    made: Result<(ShaderTest, Results), Obstacle>,
}

/// From 0 to 1: how narrow the results are, and how much they vary.
fn grade(outputs: &[Observed]) -> f64 {
    let (mut known, mut values) = (0.0, Vec::new());
    for output in outputs {
        let (low, high) = match *output {
            Observed::Exact(value) => (value.to_f64(), value.to_f64()),
            Observed::Range(low, high) => (low, high),
            Observed::Undefined(_) | Observed::Unknown(_) => continue,
        };
        let error = (high - low) / low.abs().max(high.abs()).max(LEAST_MAGNITUDE);
        // The exponent is the same on every machine, which a logarithm is not.
        let bits = 1023.0 - (error.to_bits() >> 52) as f64;
        let worth = if low == high { 1.0 } else { (bits / ENOUGH_BITS).clamp(0.0, 1.0) };
        known += if [0.0, 1.0].contains(&low) { worth * WORTH_OF_A_BOUND } else { worth };
        values.push(low.to_bits());
    }
    values.sort_unstable();
    values.dedup();
    let variety = 1.0 - 0.6 / (values.len().max(1) as f64).sqrt();
    known / outputs.len().max(1) as f64 * variety
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut all, item| {
        if !all.contains(&item) {
            all.push(item);
        }
        all
    })
}

impl Subject<'_> {
    pub(crate) fn draft(&self, mut inputs: Inputs) -> Draft {
        let mut test = self.bare.clone();
        let made =
            furnish(&mut test, &self.units, &self.flow, &mut inputs).map(|(results, free)| {
                self.staging.iter().for_each(|it| it.draw(&mut test, &mut inputs, free));
                (test, results)
            });
        Draft { inputs, made }
    }

    fn options(&self, fuel: u64) -> Options {
        Options { fuel, mode: Mode::Judge, api: self.plain.precision }
    }

    pub(crate) fn run(&self, Draft { inputs, made }: Draft, fuel: u64) -> Trial {
        let mut trial = Trial { inputs, ..Trial::default() };
        let outcome = made.and_then(|(test, results)| self.fill(&mut trial, test, &results, fuel));
        trial.obstacle = outcome.err();
        trial
    }

    fn fill(
        &self,
        trial: &mut Trial,
        mut test: ShaderTest,
        results: &Results,
        fuel: u64,
    ) -> Result<(), Obstacle> {
        let pipeline = test.pipeline.as_ref().filter(|it| !it.specializations.is_empty());
        let specialized = pipeline.map(|it| check_all(&test.shaders, Some(it), self.checker));
        let specialized = specialized.transpose().map_err(|(_, message)| Obstacle::new(message))?;
        let units = specialized.as_ref().unwrap_or(&self.units);
        let all: Vec<_> = units.iter().collect();
        let program = Program::traced(&all).map_err(|Doubt { reason, span }| {
            let (position, span) = Program::locate_in(&all, span);
            Obstacle { cause: reason.to_string(), place: self.place(position, span) }
        })?;
        let mut stages = units.iter().filter_map(|unit| program.shader(unit.stage));
        trial.has_side_effects = stages.any(|it| it.has_side_effects);
        let sections: Vec<_> = self.bare.shaders.iter().collect();
        let mut machine = ReferenceMachine::with_program(&sections, program, self.options(fuel));
        let sightings = survey(test.scene(), &test.script, Scope::AllFragments, &mut machine);
        trial.steps = fuel - machine.fuel() + STEPS_PER_COMMAND * test.script.len() as u64;
        let stop = sightings.as_ref().err().cloned();
        let mut outputs = Vec::new();
        if let Ok(sightings) = sightings {
            let staging = self.staging.as_ref();
            outputs = staging.map(|it| it.probe(&mut test, &sightings)).unwrap_or_default();
            let mut probes = Vec::new();
            results.probe(&machine, &mut probes, &mut outputs);
            trial.steps += STEPS_PER_COMMAND * (probes.len() + outputs.len()) as u64;
            test.script.extend(probes.into_iter().map(Into::into));
            let has_probes = test.script.iter().any(|it| it.command.is_probe());
            trial.grade = if has_probes { grade(&outputs) } else { 0.0 };
            (trial.is_idle, trial.test) = (outputs.is_empty(), Some(test));
        }
        self.note_troubles(trial, &machine, &outputs);
        if let Some(run) = machine.last_run() {
            trial.approaches = self.approaches(specialized.as_deref(), machine.program(), run);
        }
        // Of two inputs that tell as much, the better is all defined, small, and not bland.
        let flaw = if trial.is_clean() { 1.0 } else { 0.75 };
        let excess = 0.05 * f64::from(trial.inputs.room) + 0.15 * trial.inputs.bland.len() as f64;
        trial.grade *= flaw / (1.0 + excess);
        let is_explained = |trial: &Trial| trial.hazards.len() + trial.doubts.len() > 0;
        match stop {
            Some(Stop::Unsupported(what)) if !is_explained(trial) => {
                Err(Obstacle::new(format!("the reference does not run {what}")))
            }
            Some(stop) if !is_explained(trial) => Err(Obstacle::new(stop.detail())),
            _ => Ok(()),
        }
    }

    fn note_troubles(&self, trial: &mut Trial, machine: &ReferenceMachine, outputs: &[Observed]) {
        let (program, run) = (machine.program(), machine.last_run());
        let place = |span: Span| {
            let (position, span) = program.locate(span);
            self.place(position, span)
        };
        let mut spoilers = machine.spoilers();
        // The machine has also been asked for channels and pixels that hold no output.
        spoilers.retain(|spoiler| {
            trial.test.is_none()
                || outputs.iter().any(|it| match spoiler {
                    Value::Undefined(_) => matches!(it, Observed::Undefined(_)),
                    _ => matches!(it, Observed::Unknown(_)),
                })
        });
        match run.map(|it| it.ending) {
            Some(Ending::Undefined(hazard)) => spoilers = vec![Value::Undefined(hazard)],
            Some(Ending::Inconclusive(doubt)) => spoilers = vec![Value::Unknown(doubt)],
            _ => {}
        }
        let mut spans = Vec::new();
        for spoiler in spoilers {
            match spoiler {
                Value::Undefined(Hazard { cause, span, declaration }) => {
                    // An output that supplied code reads is at fault where it is declared.
                    let places = [Some(span), declaration].into_iter().flatten().filter_map(place);
                    let mut places = places.collect::<Vec<_>>().into_iter();
                    let met =
                        Met { cause, place: places.next(), declaration: places.next(), inputs: 1 };
                    spans.extend(met.spoils().then_some(span));
                    trial.hazards.extend((met.spoils() || met.place.is_some()).then_some(met));
                }
                Value::Unknown(Doubt { reason, span }) => {
                    spans.push(span);
                    trial.doubts.push(Met {
                        cause: reason,
                        place: place(span),
                        declaration: None,
                        inputs: 1,
                    });
                }
                _ => {}
            }
        }
        trial.hazards = distinct(trial.hazards.drain(..));
        trial.doubts = distinct(trial.doubts.drain(..));
        let Some(run) = run else { return };
        trial.hazardous = run.hazards.iter().filter_map(|it| place(it.span)).collect();
        // A doubt names where an interval began, and the latest ones name where it was too wide.
        if spans.is_empty() || !trial.doubts.is_empty() {
            spans.extend(run.doubts.iter().rev().take(3).map(|it| it.span));
        }
        let keys = |span| {
            let (position, span) = program.locate(span);
            self.flow.at(&self.units, position, span)
        };
        trial.suspects = spans.into_iter().take(8).map(keys).collect();
    }

    fn approaches(
        &self,
        specialized: Option<&[Unit]>,
        program: &Program,
        run: &Run,
    ) -> Vec<Option<Approach>> {
        let mut idle: FxHashMap<_, usize> = FxHashMap::default();
        for &span in &run.statistics.never_ran {
            *idle.entry(program.locate(span)).or_default() += 1;
        }
        let statements = self.statements.iter().map(|it| {
            let has_run = idle.get(&(it.position, it.span)).is_none_or(|&idle| idle < it.count);
            has_run.then_some(Approach { distance: 0.0, sides: [0.0; 2] })
        });
        let own = specialized.map(|units| self.goals_of(units));
        let (units, goals) =
            (specialized.unwrap_or(&self.units), own.as_ref().unwrap_or(&self.goals));
        let goals =
            goals.iter().map(|it| it.approach(&units[it.position], run.traces.get(it.position)?));
        let all = statements.chain(goals).chain(std::iter::repeat(None));
        all.take(self.statements.len() + self.goals.len()).collect()
    }

    /// Whether the reference passes `test` as a target will get it, which is from its text.
    pub(crate) fn confirm(&self, test: &ShaderTest, fuel: u64) -> Result<(), Obstacle> {
        let lost = |why: &str| Obstacle::new(format!("no script can hold the test: {why}"));
        let parse =
            if test.pipeline.is_some() { ShaderTest::parse_amber } else { ShaderTest::parse };
        let read = parse(&test.to_string()).map_err(|error| lost(&error.to_string()))?;
        let units = check_all(&read.shaders, read.pipeline.as_ref(), self.checker);
        let units = units.map_err(|(_, message)| lost(&message))?;
        let objects: Vec<_> = read.shaders.iter().zip(&units).collect();
        ReferenceMachine::new(&objects, self.options(fuel))
            .and_then(|mut machine| run_scene(read.scene(), &read.script, &mut machine))
            .map_err(|stop| lost(stop.detail()))
    }
}
