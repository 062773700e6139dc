//! The verdict on the modules that a tool has made of a test, one for each stage.
//!
//! The reader and the IR interpreter run them. A driver is asked only to confirm a failure, or to run
//! what they cannot.

mod declared;
mod input;
mod interface;
mod interpreter;
mod samples;
#[cfg(test)]
mod tests;

use shakedown_ir::{Environment, Shader};
use shakedown_ir_fuzz::oracles::invalid_module;
use shakedown_oracles::{Observer, read_stage};
use shakedown_spirv_read::{Cause as ReadCause, Error as ReadError};
use shakedown_test_files::{Module, Stop};
use shakedown_verdict::{Complaint, Failure, Kind, Step, Verdict};

pub use input::SpirvInput;
pub use interface::{check_interface, possible_misfit};
use interpreter::Symptom;

use crate::compute_test::ComputeTest;

/// How SPIRV-Tools refuses a number that is not in its grammar.
pub const UNKNOWN_WORD: [&str; 3] =
    ["Invalid capability operand", "Invalid execution mode operand", "Invalid opcode"];
const UNDEFINED_VALUE: &str = "an undefined value";
const ONLY_INTERPRETED: &str = "only on Shakedown's interpreter";

/// A failed run, for which nobody has been blamed yet.
pub struct Misrun {
    saw: Complaint,
    seen: Seen,
}

#[derive(PartialEq)]
enum Seen {
    WrongOnInterpreter,
    EndlessOnInterpreter,
    UndefinedOnInterpreter,
    WrongOnDriver,
}

/// `spirv-val`, or what stands in for it.
pub trait Validates {
    /// Blames `step` if the module is invalid. `case` says which rules of layout hold.
    fn validate(
        &self,
        case: Option<&ComputeTest>,
        module: &[u32],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict>;
}

/// A Vulkan driver.
pub trait RunsModules {
    /// Runs the script of `case` with valid modules as its shaders. The outer error is the verdict
    /// on an error of the API.
    fn run(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        observer: &mut dyn Observer,
    ) -> Result<Result<(), Stop>, Verdict>;

    /// Its device, once it has run a module.
    fn description(&self) -> String;
}

struct NoDriver;

impl RunsModules for NoDriver {
    fn run(
        &self,
        _: &ComputeTest,
        _: &[Module],
        _: &mut dyn Observer,
    ) -> Result<Result<(), Stop>, Verdict> {
        Ok(Err(Stop::Unsupported("the library loads none".into())))
    }

    fn description(&self) -> String {
        String::new()
    }
}

/// What judges a module, with the outside help that there is.
#[derive(Clone, Copy)]
pub struct SpirvJudge<'a> {
    pub validator: Option<&'a dyn Validates>,
    pub driver: &'a dyn RunsModules,
}

impl SpirvJudge<'_> {
    /// With only the reader and the interpreter.
    pub const ALONE: Self = Self { validator: None, driver: &NoDriver };

    /// The verdict on a module that `step` has made: it must be valid, fit `case`, and pass it.
    pub fn verdict(
        &self,
        case: Option<&ComputeTest>,
        modules: &[Module],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let misrun = self.examine(case, modules, step, observer)?;
        let Some((case, Misrun { saw, seen })) = case.zip(misrun) else { return Ok(()) };
        let failure = case.accuse(Stop::Mismatch(saw), step, observer)?;
        if seen == Seen::WrongOnDriver {
            return Err(self.clear_driver(case, failure, observer).into());
        }
        if interpreter::passes_source(case, observer) {
            return Err(self.confirm(case, modules, failure, &seen, observer).into());
        }
        let unfit =
            "the IR interpreter fails the test even without the tool: see the target `self`";
        match self.run_on_driver(case, modules, Stop::Inconclusive(unfit.into()), step, observer)? {
            Some(misrun) => {
                let failure = case.accuse(Stop::Mismatch(misrun.saw), step, observer)?;
                Err(self.clear_driver(case, failure, observer).into())
            }
            None => Ok(()),
        }
    }

    /// The cheap half of [`verdict`](Self::verdict), which lays no blame for a failed run.
    pub fn examine(
        &self,
        case: Option<&ComputeTest>,
        modules: &[Module],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<Option<Misrun>, Verdict> {
        let read = self.read_valid(case, modules, step, observer)?;
        for (case, module) in modules.iter().filter_map(|module| Some((case?, module))) {
            check_interface(case, module, step)?;
        }
        let (case, outcome) = match (read, case) {
            (Err(error @ ReadError { cause: ReadCause::Invalid(_), .. }), _) => {
                let doubt = format!("the validator takes what Shakedown's reader calls {error}");
                let Some(case) = case else { return Err(Verdict::Inconclusive(doubt)) };
                return self.misrun_despite(doubt, case, modules, step, observer).map(Some);
            }
            (Err(error), None) if self.validator.is_none() => {
                return Err(Verdict::Skip(error.cause.to_string()));
            }
            (_, None) => return Ok(None),
            (Err(error), Some(case)) => (case, Err(Stop::Unsupported(error.cause.to_string()))),
            (Ok(read), Some(case)) => (case, interpreter::run(case, &read, observer)),
        };
        match outcome {
            Ok(None) => Ok(None),
            Ok(Some(Symptom::Wrong(saw))) => {
                Ok(Some(Misrun { saw, seen: Seen::WrongOnInterpreter }))
            }
            Ok(Some(Symptom::Endless(saw))) => {
                Ok(Some(Misrun { saw, seen: Seen::EndlessOnInterpreter }))
            }
            Ok(Some(Symptom::Undefined(why))) => {
                Ok(Some(Misrun { saw: why.into(), seen: Seen::UndefinedOnInterpreter }))
            }
            Ok(Some(Symptom::MayBeHarmless(why))) => {
                let doubt = format!(
                    "in the output of {step}, {why}, but no number that was tried in its place \
                    fails the test"
                );
                self.misrun_despite(doubt, case, modules, step, observer).map(Some)
            }
            Err(stop @ Stop::BadScript(_)) => Err(case.verdict_on(stop, step, observer)),
            Err(stop) => self.run_on_driver(case, modules, stop, step, observer),
        }
    }

    /// As [`RunsModules::run`], but it keeps from the driver a module that may not fit the test.
    pub fn run_if_it_fits(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        observer: &mut dyn Observer,
    ) -> Result<Result<(), Stop>, Verdict> {
        match modules.iter().find_map(|module| possible_misfit(case, module)) {
            Some(why) => {
                Ok(Err(Stop::Inconclusive(format!("no driver may run a module with {why}"))))
            }
            None => self.driver.run(case, modules, observer),
        }
    }

    /// For a module that a driver can show to be wrong, but cannot clear of `doubt`.
    fn misrun_despite(
        &self,
        doubt: String,
        case: &ComputeTest,
        modules: &[Module],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<Misrun, Verdict> {
        let stop = Stop::Inconclusive(doubt.clone());
        self.run_on_driver(case, modules, stop, step, observer)?.ok_or(Verdict::Inconclusive(doubt))
    }

    /// Blames `step` if a module is invalid.
    pub fn validate(
        &self,
        case: Option<&ComputeTest>,
        modules: &[Module],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        for module in modules {
            if !self.passes_validator(case, module, step, observer)? {
                read(case, module, false, step, observer)?.ok();
            }
        }
        Ok(())
    }

    /// The validator says whether a module is valid. The reader does only where that cannot.
    fn read_valid(
        &self,
        case: Option<&ComputeTest>,
        modules: &[Module],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<Result<Vec<Shader>, ReadError>, Verdict> {
        let read_one = |module| {
            let is_validated = self.passes_validator(case, module, step, observer)?;
            read(case, module, is_validated, step, observer)
        };
        let all: Result<Vec<_>, Verdict> = modules.iter().map(read_one).collect();
        Ok(all?.into_iter().collect())
    }

    /// It is false if there is no validator, or one that is too old to know a word of the module.
    fn passes_validator(
        &self,
        case: Option<&ComputeTest>,
        module: &Module,
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<bool, Verdict> {
        let Some(validator) = self.validator else { return Ok(false) };
        match validator.validate(case, &module.words, step, observer) {
            Ok(()) => Ok(true),
            Err(Verdict::Fail(failure)) if failure.kind == Kind::InvalidSpirv => {
                let is_newer = UNKNOWN_WORD.iter().any(|phrase| failure.detail.contains(phrase))
                    && shakedown_spirv_read::read(&module.words, Environment::Vulkan).is_ok();
                if is_newer { Ok(false) } else { Err(invalid(case, module, failure)) }
            }
            Err(other) => Err(other),
        }
    }

    /// For a module that the interpreter cannot judge. `unjudged` says why, and stands if no driver
    /// runs it either.
    fn run_on_driver(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        unjudged: Stop,
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<Option<Misrun>, Verdict> {
        match self.run_if_it_fits(case, modules, observer)? {
            Ok(()) => Ok(None),
            Err(Stop::Mismatch(saw)) => Ok(Some(Misrun { saw, seen: Seen::WrongOnDriver })),
            Err(Stop::Unsupported(_)) => Err(case.verdict_on(unjudged, step, observer)),
            Err(stop) => Err(case.verdict_on(stop, step, observer)),
        }
    }

    /// Adds what a driver makes of a module that fails on the interpreter.
    fn confirm(
        &self,
        case: &ComputeTest,
        modules: &[Module],
        failure: Failure,
        seen: &Seen,
        observer: &mut dyn Observer,
    ) -> Failure {
        // A driver would hang, or give up on the loop as llvmpipe does and perhaps pass.
        if *seen == Seen::EndlessOnInterpreter {
            return failure.adding("No driver is given a module that does not end.");
        }
        let outcome = self.run_if_it_fits(case, modules, observer);
        let driver = self.driver.description();
        let unconfirmed = |why| format!("No driver confirms it: {why}");
        let remark = match outcome {
            Ok(Err(Stop::Mismatch(saw))) => {
                return failure.adding(&format!("A driver confirms it ({driver}): {saw}"));
            }
            Ok(Ok(())) if *seen == Seen::WrongOnInterpreter => {
                let remark = format!(
                    "A driver passes the test ({driver}), so Shakedown's reader or interpreter may \
                     be the wrong one."
                );
                let failure = Failure { kind: Kind::Mismatch, ..failure };
                return failure.adding(&remark).caused_by(ONLY_INTERPRETED);
            }
            Ok(Ok(())) => format!("A driver passes the test ({driver}), as it may by chance."),
            Ok(Err(stop)) => unconfirmed(stop.detail().into()),
            Err(fault) => unconfirmed(fault.detail()),
        };
        match seen {
            Seen::UndefinedOnInterpreter => failure.adding(&remark).caused_by(UNDEFINED_VALUE),
            Seen::WrongOnInterpreter | Seen::EndlessOnInterpreter | Seen::WrongOnDriver => {
                failure.adding(&remark)
            }
        }
    }

    /// A step is blamed for what only a driver has seen if that driver gets Shakedown's SPIR-V of
    /// the same program right, at both levels.
    fn clear_driver(
        &self,
        case: &ComputeTest,
        failure: Failure,
        observer: &mut dyn Observer,
    ) -> Failure {
        for &level in case.levels() {
            let run = case.modules(level, observer).and_then(|modules| {
                self.validate(Some(case), &modules, &Step::Spirv, observer)?;
                self.driver.run(case, &modules, observer)
            });
            match run {
                Ok(Ok(())) => {}
                Ok(Err(Stop::Mismatch(_))) => {
                    let why = "The driver gets Shakedown's SPIR-V wrong too.";
                    return Failure { step: Step::Vulkan, ..failure }.adding(why);
                }
                _ => {
                    let why =
                        "The driver is not cleared, since Shakedown's SPIR-V could not be run.";
                    return Failure { kind: Kind::Mismatch, ..failure }.adding(why);
                }
            }
        }
        failure.adding("Only a driver could run it, and that gets Shakedown's SPIR-V right.")
    }
}

/// Blames `step` for what the reader finds invalid, unless the module `is_validated`.
fn read(
    case: Option<&ComputeTest>,
    module: &Module,
    is_validated: bool,
    step: &Step,
    observer: &mut dyn Observer,
) -> Result<Result<Shader, ReadError>, Verdict> {
    observer.step(&Step::ReadSpirv);
    match read_stage(&module.words, case.and_then(|it| it.test.pipeline.as_ref())) {
        Err(error @ ReadError { cause: ReadCause::Invalid(rule), .. }) if !is_validated => {
            let failure = invalid_module(rule, &error, step);
            Err(invalid(case, module, failure.adding("No spirv-val has confirmed it.")))
        }
        read => Ok(read.map(|it| it.shader)),
    }
}

/// No step is to blame for a module that the test brings.
fn invalid(case: Option<&ComputeTest>, module: &Module, failure: Failure) -> Verdict {
    match case.is_some_and(|case| case.given_modules().contains(module)) {
        true => {
            let why = format!("its {} shader is invalid: {}", module.stage, failure.detail);
            Failure::new(Kind::BadTest, &Step::Read, why).into()
        }
        false => failure.into(),
    }
}

impl Misrun {
    /// As a failure of `step`. One with a cause may get another signature from
    /// [`SpirvJudge::verdict`], even if `step` is at fault.
    pub fn suspecting(self, step: &Step) -> Failure {
        let failure = Failure::new(Kind::WrongCode, step, self.saw);
        match self.seen {
            Seen::WrongOnInterpreter | Seen::EndlessOnInterpreter => failure,
            Seen::UndefinedOnInterpreter => failure.caused_by(UNDEFINED_VALUE),
            Seen::WrongOnDriver => failure.caused_by("only a driver can run it"),
        }
    }
}
