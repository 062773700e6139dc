//! Runs a script on the reference, and finds out what its outcome rests on.

use shakedown_reference::{Mode, Options};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Scope, Stop, run_scene, survey};

use crate::compile::CheckedShader;
use crate::run::{Fuel, Run, Script};
use crate::{Failure, Observer, Step, specialization};

/// A test as the reference gets it.
pub(crate) struct Reference<'a> {
    pub(crate) shaders: &'a [CheckedShader<'a>],
    pub(crate) script: Script<'a>,
    pub(crate) fuel: Fuel,
    pub(crate) api: Environment,
}

impl Reference<'_> {
    pub(crate) fn run(&self, observer: &mut dyn Observer) -> Run {
        observer.step(&Step::Reference);
        self.explained(Mode::Judge)
    }

    /// Adds to the `failure` of a test that the reference passes whether that needed a generous
    /// bound.
    pub(crate) fn qualify(&self, mut failure: Failure, observer: &mut dyn Observer) -> Failure {
        observer.step(&Step::Reference);
        if let Err(Stop::Inconclusive(why)) = self.explained(Mode::Strict).outcome {
            failure.detail = format!(
                "{}\nA probe of this test rests on a generous bound of Shakedown's own. Without it: {why}",
                failure.detail.trim_end()
            );
        }
        failure
    }

    /// Why the fragments that no probe sees may have upset a driver, which runs them too.
    pub(crate) fn unseen_trouble(&self) -> Option<String> {
        let Script { scene, steps } = self.script;
        steps.iter().find(|step| matches!(step.command, Command::Draw(_)))?;
        let mut machine = self.machine(Mode::Judge).ok()?;
        match survey(scene, steps, Scope::AllFragments, &mut machine).err()? {
            Stop::Undefined(why) => Some(why),
            // Unless the fuel would do for every pixel at the cost of the probed ones, it is no
            // sign of an endless loop.
            Stop::Inconclusive(why) if machine.fuel() == 0 => {
                let pixels = u64::from(scene.size[0]) * u64::from(scene.size[1]);
                let probed = self.attempt(steps, Mode::Judge).0.used;
                (probed.0.saturating_mul(pixels) <= self.fuel.0).then_some(why)
            }
            _ => None,
        }
    }

    fn machine(&self, mode: Mode) -> Result<ReferenceMachine<'_>, Stop> {
        let pipeline = self.script.scene.pipeline;
        let specialized = self.shaders.iter().map(|shader| {
            pipeline.map_or(Ok(None), |it| specialization::specialized(shader.section, it))
        });
        let specialized = specialized.collect::<Result<Vec<_>, _>>()?;
        let objects = self.shaders.iter().zip(&specialized);
        let objects: Vec<_> =
            objects.map(|(it, unit)| (it.section, unit.as_ref().unwrap_or(&it.unit))).collect();
        ReferenceMachine::new(&objects, Options { mode, ..self.fuel.reference_options(self.api) })
    }

    /// A run in which a probe that an interval leaves open names where the interval comes from.
    fn explained(&self, mode: Mode) -> Run {
        let (mut run, cause) = self.attempt(self.script.steps, mode);
        if let Err(Stop::Inconclusive(why)) = &mut run.outcome {
            let alone = self.first_open_probe(mode, run.used);
            if let Some(cause) = alone.map_or(cause, |steps| self.attempt(&steps, mode).1) {
                *why = format!("{why}; the least precise result is from {cause}");
            }
        }
        run
    }

    /// The script up to the first probe that is open, without the probes before it. There is none
    /// if the search would take more than the fuel, at `cost` for each run.
    fn first_open_probe(
        &self,
        mode: Mode,
        cost: Fuel,
    ) -> Option<Vec<shakedown_test_files::ScriptLine>> {
        let steps = self.script.steps;
        let probes: Vec<usize> =
            (0..steps.len()).filter(|&at| steps[at].command.is_probe()).collect();
        let runs = u64::from(probes.len().checked_ilog2()?) + 3;
        if probes.len() == 1 || cost.0.saturating_mul(runs) > self.fuel.0 {
            return None;
        }
        let passed =
            probes.partition_point(|&at| self.attempt(&steps[..=at], mode).0.outcome.is_ok());
        let open = *probes.get(passed)?;
        let before = steps[..open].iter().filter(|step| !step.command.is_probe());
        Some(before.chain([&steps[open]]).cloned().collect())
    }

    /// One run, and why its results are intervals.
    fn attempt(
        &self,
        steps: &[shakedown_test_files::ScriptLine],
        mode: Mode,
    ) -> (Run, Option<String>) {
        let (outcome, used, cause) = match self.machine(mode) {
            Ok(mut machine) => {
                let outcome = run_scene(self.script.scene, steps, &mut machine);
                let cause = outcome.is_err().then(|| machine.why_inexact()).flatten();
                (outcome, Fuel(self.fuel.0 - machine.fuel()), cause)
            }
            Err(stop) => (Err(stop), Fuel(0), None),
        };
        (Run { outcome, used, has_strayed: false }, cause)
    }
}
