//! Runs a script on the IR interpreter, and says how any run ended.

use shakedown_ir::Shader;
use shakedown_ir_machine::IrMachine;
use shakedown_link::Reflection;
use shakedown_reference::{Mode, Options};
use shakedown_syntax::Environment;
use shakedown_test_files::{Scene, Stop, run_scene};

use crate::{Failure, Kind, Observer, Step, Verdict};

/// How many steps all dispatches of one run may take.
#[derive(Clone, Copy)]
pub(crate) struct Fuel(pub(crate) u64);

impl Fuel {
    /// About a second's worth.
    pub(crate) const FOR_TESTS: Self = Self(50_000_000);

    /// So much more than this that a program which needs it does other work.
    pub(crate) fn with_ample_margin(self) -> Self {
        Self(self.0.saturating_mul(100).saturating_add(10_000))
    }

    pub(crate) fn reference_options(self, api: Environment) -> Options {
        Options { fuel: self.0, mode: Mode::Judge, api }
    }
}

/// The commands of a test, and what they draw with.
#[derive(Clone, Copy)]
pub(crate) struct Script<'a> {
    pub(crate) scene: Scene<'a>,
    pub(crate) steps: &'a [shakedown_test_files::ScriptLine],
}

/// How a script ended, and what it took.
pub(crate) struct Run {
    pub(crate) outcome: Result<(), Stop>,
    pub(crate) used: Fuel,
    pub(crate) has_strayed: bool,
}

/// What a later IR may do, going by a run of the first.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub(crate) fuel: Fuel,
    may_stray: bool,
}

impl Run {
    pub(crate) fn allowance(&self) -> Allowance {
        Allowance { fuel: self.used.with_ample_margin(), may_stray: self.has_strayed }
    }

    /// An index out of range is harmless in the IR, but in SPIR-V it may end the program.
    pub(crate) fn outcome_within(self, allowance: Allowance) -> Result<(), Stop> {
        self.outcome?;
        match self.has_strayed && !allowance.may_stray {
            true => Err(Stop::Undefined("an index is out of range, as none was before".into())),
            false => Ok(()),
        }
    }
}

pub(crate) fn on_ir(
    stages: &[&Shader],
    reflection: &Reflection,
    script: Script,
    fuel: Fuel,
    observer: &mut dyn Observer,
) -> Run {
    observer.step(&Step::Interpret);
    let mut machine = IrMachine::new(stages, reflection, fuel.0);
    let outcome = run_scene(script.scene, script.steps, &mut machine);
    Run { outcome, used: Fuel(fuel.0 - machine.fuel()), has_strayed: machine.has_strayed() }
}

/// The verdict on a run that stopped, when no compiler is to blame.
pub fn verdict_for(stop: Stop, step: &Step) -> Verdict {
    match stop {
        Stop::Mismatch(detail) => Failure::new(Kind::Mismatch, step, detail).into(),
        Stop::BadScript(detail) => Failure::new(Kind::BadTest, step, detail).into(),
        Stop::Undefined(why) => Verdict::Undefined(why),
        Stop::Inconclusive(why) => Verdict::Inconclusive(why),
        Stop::Unsupported(what) => Verdict::Skip(what),
    }
}
