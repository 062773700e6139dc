//! Runs modules that have been read back on the IR interpreter.

use shakedown_ir::Shader;
use shakedown_oracles::{Observer, read_stage};
use shakedown_test_files::{Module, Stop};
use shakedown_verdict::{Complaint, Level, Step};

use super::samples;
use crate::compute_test::ComputeTest;

/// Enough for most tests, and little enough that an endless loop is soon seen.
const FIRST_FUEL: u64 = 300_000;
/// A longer run takes about a second, and is left to a driver.
const MAX_FUEL: u64 = 50_000_000;
/// A module that takes this many times the steps of its source does other work.
const ENDLESS_FACTOR: u64 = 200;
const POISON_RULE: &str = "This rests on the rule that whatever is computed from an operation \
    outside its domain is undefined, even `x & 0`.";

/// How a module fails a test.
pub(super) enum Symptom {
    /// A probe sees another value.
    Wrong(Complaint),
    /// It runs far longer than its source.
    Endless(Complaint),
    /// An undefined value reaches a probe, a branch or an address.
    Undefined(String),
    /// Likewise, but no number that was tried in its place fails the test.
    MayBeHarmless(String),
}

/// An error says why the interpreter cannot tell, or is a mistake in the script.
pub(super) fn run(
    case: &ComputeTest,
    stages: &[Shader],
    observer: &mut dyn Observer,
) -> Result<Option<Symptom>, Stop> {
    let why = match run_once(case, stages, observer)? {
        Some(Symptom::Undefined(why)) => why,
        other => return Ok(other),
    };
    if case.pipeline().is_robust() {
        return Err(Stop::Unsupported(format!("robust access, without which: {why}")));
    }
    let mut stays_undefined = false;
    for sample in samples::of(stages) {
        match run_once(case, &sample, observer) {
            Ok(Some(Symptom::Wrong(saw) | Symptom::Endless(saw))) => {
                let why = format!("{why}\nWith numbers in place of undefined values: {saw}");
                return Ok(Some(Symptom::Undefined(why)));
            }
            other => stays_undefined |= matches!(other, Ok(Some(_))),
        }
    }
    Ok(Some(match stays_undefined {
        true => Symptom::Undefined(format!("{why}\n{POISON_RULE}")),
        false => Symptom::MayBeHarmless(why),
    }))
}

fn run_once(
    case: &ComputeTest,
    stages: &[Shader],
    observer: &mut dyn Observer,
) -> Result<Option<Symptom>, Stop> {
    let mut run = Run::new(case, stages, FIRST_FUEL, observer);
    if run.is_out_of_fuel && !case.given_modules().is_empty() {
        // There is no source to compare with.
        run = Run::new(case, stages, MAX_FUEL, observer);
    } else if run.is_out_of_fuel {
        let source = Run::new(case, &case.program.stages, MAX_FUEL, observer);
        if let (true, Err(too_long)) = (source.is_out_of_fuel, source.outcome.clone()) {
            return Err(too_long);
        }
        let ample = FIRST_FUEL + source.used * ENDLESS_FACTOR;
        run = Run::new(case, stages, ample.min(MAX_FUEL), observer);
        if run.is_out_of_fuel && ample <= MAX_FUEL && source.outcome.is_ok() {
            let used = source.used;
            let saw = format!("it has not ended after {ample} steps, and its source takes {used}");
            return Ok(Some(Symptom::Endless(saw.into())));
        }
    }
    match run.outcome {
        Ok(()) => Ok(None),
        Err(Stop::Mismatch(saw)) => Ok(Some(Symptom::Wrong(saw))),
        Err(Stop::Undefined(why)) => Ok(Some(Symptom::Undefined(why))),
        Err(other) => Err(other),
    }
}

/// Whether the interpreter passes the test with no tool in between.
pub(super) fn passes_source(case: &ComputeTest, observer: &mut dyn Observer) -> bool {
    if case.given_modules().is_empty() {
        return Run::new(case, &case.program.stages, MAX_FUEL, observer).outcome.is_ok();
    }
    let read = |it: &Module| Some(read_stage(&it.words, case.test.pipeline.as_ref()).ok()?.shader);
    let modules = case.modules(Level::O0, observer).ok();
    let stages: Option<Vec<_>> = modules.and_then(|modules| modules.iter().map(read).collect());
    stages.is_some_and(|stages| Run::new(case, &stages, MAX_FUEL, observer).outcome.is_ok())
}

struct Run {
    outcome: Result<(), Stop>,
    used: u64,
    is_out_of_fuel: bool,
}

impl Run {
    fn new(case: &ComputeTest, stages: &[Shader], fuel: u64, observer: &mut dyn Observer) -> Self {
        // Each run gets the whole time limit.
        observer.step(&Step::Interpret);
        let mut machine = case.interpreter(&Vec::from_iter(stages), fuel);
        let outcome = case.run(&mut machine);
        let is_out_of_fuel = outcome.is_err() && machine.fuel() == 0;
        Self { outcome, used: fuel - machine.fuel(), is_out_of_fuel }
    }
}
