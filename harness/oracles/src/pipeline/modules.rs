//! Reads back the SPIR-V of a program, and runs it against the probes.

use shakedown_ir::{Environment, Shader};
use shakedown_ir_fuzz::oracles::listing;
use shakedown_link::Program;
use shakedown_test_files::{Command, DepthMode, Stop, TextureParameter};

use super::blame::wrong_code;
use super::{Pipeline, UNDECIDED};
use crate::back_end::{Source, round_trip};
use crate::run::{self, Allowance, Script};
use crate::{Failure, Observer, Step, Verdict};

/// Why some module could not be judged. It is the verdict only if nothing fails later.
pub(super) type Doubt = Option<Verdict>;

/// The IR that modules are written from.
#[derive(Clone, Copy)]
pub(super) enum Written {
    First,
    Last,
    /// After the case's own order of passes.
    Reordered,
}

impl Written {
    /// The APIs differ in declarations and hardly in code, so the smallest IR serves for Vulkan.
    fn apis(self, script: Script) -> &'static [Environment] {
        match self {
            _ if script.scene.pipeline.is_some() => &[Environment::Vulkan],
            Self::First | Self::Reordered => &[Environment::OpenGl],
            Self::Last => &[Environment::OpenGl, Environment::Vulkan],
        }
    }
}

impl Pipeline<'_> {
    /// Checks the modules of a program whose IR is right. They run if there is an `allowance`.
    pub(super) fn check_modules(
        &self,
        program: &mut Program,
        written: Written,
        allowance: Option<Allowance>,
        observer: &mut dyn Observer,
    ) -> Result<Doubt, Failure> {
        let mut doubt = None;
        for &api in written.apis(self.script) {
            match self.check_modules_for(api, written, program, allowance, observer) {
                Ok(()) => {}
                Err(Verdict::Fail(failure)) => {
                    let detail = format!("{}, {}", describe(api, written), failure.detail);
                    return Err(Failure { detail, ..failure });
                }
                Err(other) => doubt = doubt.or(Some(other)),
            }
        }
        Ok(doubt)
    }

    /// SPIR-V has no depth modes, so the probes of such a script say nothing of a module.
    fn sets_depth_mode(&self) -> bool {
        self.script.steps.iter().any(|step| match step.command {
            Command::TextureParameter(_, TextureParameter::DepthMode(mode)) => {
                mode != DepthMode::Luminance
            }
            _ => false,
        })
    }

    fn check_modules_for(
        &self,
        api: Environment,
        written: Written,
        Program { stages, reflection }: &mut Program,
        allowance: Option<Allowance>,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let is_unoptimized = matches!(written, Written::First);
        let read = stages.iter_mut().zip(&reflection.stages).map(|(stage, interface)| {
            let source = Source::new(self.shaders, reflection, interface, is_unoptimized);
            let source = source.in_pipeline(self.script.scene.pipeline);
            round_trip(stage, &source, api, self.writer, observer)
        });
        let read: Vec<Option<Shader>> = read.collect::<Result<_, _>>()?;
        let can_run = read.iter().any(Option::is_some) && !self.sets_depth_mode();
        let Some(allowance) = allowance.filter(|_| can_run) else { return Ok(()) };
        let mixed: Vec<_> =
            read.iter().zip(&*stages).map(|(read, own)| read.as_ref().unwrap_or(own)).collect();
        let run = run::on_ir(&mixed, reflection, self.script, allowance.fuel, observer);
        let has_fuel_left = run.used.0 < allowance.fuel.0;
        let stop = match run.outcome_within(allowance) {
            Ok(()) => return Ok(()),
            Err(Stop::Unsupported(why)) => return Err(unjudged(&why)),
            Err(Stop::Inconclusive(why)) if has_fuel_left => return Err(unjudged(&why)),
            Err(stop) => stop,
        };
        // SPIR-V may leave open what the IR fixes, but only where GLSL does too.
        let why = match self.reference().run(observer).outcome {
            Ok(()) => {
                let read: Vec<_> = read.into_iter().flatten().collect();
                let failure = wrong_code(&Step::Spirv, stop, listing(&read));
                return Err(self.reference().qualify(failure, observer).into());
            }
            Err(Stop::Undefined(why)) => return Err(Verdict::Undefined(why)),
            Err(other) => other.into_complaint(),
        };
        Err(unjudged(&format!("{}\n{UNDECIDED}: {why}", stop.detail())))
    }
}

fn describe(api: Environment, written: Written) -> String {
    let api = match api {
        Environment::OpenGl => "OpenGL",
        Environment::Vulkan => "Vulkan",
    };
    let passes = match written {
        Written::First => "at -O0",
        Written::Last => "at -O1",
        Written::Reordered => "after the test's own passes",
    };
    format!("for {api} {passes}")
}

fn unjudged(why: &str) -> Verdict {
    Verdict::Inconclusive(format!("the IR passes, but as read back from SPIR-V: {why}"))
}
