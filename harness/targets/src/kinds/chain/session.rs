//! Takes a test through the steps of a chain, and decides which of them a failure is put down to.

use std::ffi::OsString;
use std::fs;

use anyhow::{Result, anyhow};
use shakedown_cases::TestFile;
use shakedown_judge::blame;
use shakedown_judge::compute_test::{self, ComputeTest};
use shakedown_judge::dispatch::{self, Job};
use shakedown_judge::spirv::possible_misfit;
use shakedown_oracles::{Choices, Observer};
use shakedown_test_files::{Module, Section, Stage, Stop, VulkanVersion, decode};
use shakedown_verdict::{Failure, Kind, Step, Verdict};

use super::start::Start;
use super::steps::{any_of, excuse};
use super::{Chain, ChainStep, Language, glsl, job};
use crate::Session;
use crate::session::check_made;
use crate::shared::compiler::TARGET_ENV;
use crate::shared::smoke_test::{self, SmokeTest};
use crate::shared::spirv::{self, SpirvRunner};
use crate::shared::tool::{self, Scratch};

/// What the file is called in which a step gets a case.
const STEM: &str = "input";

pub(super) struct ChainSession {
    pub(super) chain: Chain,
    pub(super) spirv: SpirvRunner,
}

/// A test on its way through the chain.
struct Passage<'a> {
    start: &'a Start,
    stem: &'a str,
    /// For each stage, what the last step wrote, or else the start.
    program: Vec<(Stage, Vec<u8>)>,
    /// How many steps lead to the last program that is known to be valid.
    valid_steps: usize,
    /// Likewise to the last that has passed the test.
    right_steps: usize,
}

impl<'a> Passage<'a> {
    fn new(start: &'a Start, stem: &'a str) -> Self {
        Self { start, stem, program: start.program(), valid_steps: 0, right_steps: 0 }
    }

    /// The program, if it is SPIR-V.
    fn modules(&self) -> Vec<Module> {
        let module = |(stage, bytes): &(Stage, Vec<u8>)| {
            Module::new(
                *stage,
                bytes.as_chunks().0.iter().map(|&it| u32::from_ne_bytes(it)).collect(),
            )
        };
        self.program.iter().map(module).collect()
    }
}

impl Session for ChainSession {
    fn check(&mut self, test: &TestFile, _: &str, observer: &mut dyn Observer) -> Verdict {
        let start = Start::new(&self.chain.steps[0].input, test, observer);
        let outcome = start.and_then(|start| self.follow(&start, observer));
        self.spirv.conclude(test, outcome, observer)
    }

    fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        check_made(self, compute_test::generate(choices, observer), None, observer)
    }

    fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        self.check_steps(self.chain.steps.len(), observer)?;
        self.spirv.check_validator(observer)
    }
}

impl ChainSession {
    /// The first failure of a step, or else the verdict on the last step's output.
    fn follow(&self, start: &Start, observer: &mut dyn Observer) -> Result<(), Verdict> {
        let is_plain = start.version() == VulkanVersion::V1_0
            && start
                .case()
                .is_none_or(|case| case.test.shaders.iter().all(|it| it.stage == Stage::Compute));
        if !is_plain && !self.chain.takes_any_vulkan {
            return Err(Verdict::Skip(format!(
                "this version or stage, with no `{TARGET_ENV}` in any step"
            )));
        }
        let (mut passage, mut outcome) = (Passage::new(start, STEM), Ok(()));
        for (index, step) in self.chain.steps.iter().enumerate() {
            let taken = self.take(index, &mut passage, observer);
            taken.map_err(|verdict| self.blame(verdict, index, &passage, observer))?;
            outcome = self.judge(step, &passage, observer);
            match outcome {
                Ok(()) => (passage.valid_steps, passage.right_steps) = (index + 1, index + 1),
                // A module is validated before anything can keep it from running.
                Err(Verdict::Skip(_) | Verdict::Inconclusive(_)) => {
                    if step.output == Language::Spirv {
                        passage.valid_steps = index + 1;
                        // A later step must not be blamed for crashing on it.
                        let misfit = |case| {
                            passage.modules().iter().find_map(|it| possible_misfit(case, it))
                        };
                        if start.case().and_then(misfit).is_some() {
                            break;
                        }
                    }
                }
                Err(verdict) => return Err(self.blame(verdict, index, &passage, observer)),
            }
        }
        outcome.and_then(|()| start.case().map_or(Ok(()), ComputeTest::require_work_if_probed))
    }

    /// The SPIR-V that the step at `index` writes.
    pub(super) fn modules_after(&self, index: usize, start: &Start) -> Option<Vec<Module>> {
        let mut passage = Passage::new(start, STEM);
        (0..=index).try_for_each(|index| self.take(index, &mut passage, &mut ())).ok()?;
        Some(passage.modules())
    }

    /// Replaces the program with the output of the step at `index`, or runs it if that is a runner.
    fn take(
        &self,
        index: usize,
        passage: &mut Passage,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let step = &self.chain.steps[index];
        if step.is_runner() {
            return self.run(passage, observer);
        }
        for at in 0..passage.program.len() {
            observer.step(&step.step());
            passage.program[at].1 = self.execute(step, passage, at, None)?;
            if passage.program[at].1.is_empty() {
                return Err(blame::rejected(
                    "it reports success, but writes nothing",
                    &step.step(),
                ));
            }
        }
        Ok(())
    }

    fn run(&self, passage: &Passage, observer: &mut dyn Observer) -> Result<(), Verdict> {
        let suspects = &self.chain.steps[passage.right_steps..];
        let step = suspects.last().expect("the runner is among them");
        let no_case = || Verdict::Skip("a function that can only be validated".into());
        let (case, mut failed) = (passage.start.case().ok_or_else(no_case)?, None);
        let outcome = dispatch::run(case, &mut |job| {
            // A wrong program may be what keeps it from ending.
            observer.step(&any_of(suspects));
            match self.execute(step, passage, 0, Some(job)) {
                Ok(reply) => job::read_reply(job, &decode(&reply)).map_err(|why| {
                    Stop::Inconclusive(format!("the runner's reply is bad: {why:#}"))
                }),
                Err(verdict) => Err(Stop::Inconclusive(failed.insert(verdict).detail())),
            }
        });
        failed.map_or(Ok(()), Err)?;
        outcome.map_err(|stop| case.verdict_on(stop, &step.step(), observer))
    }

    /// Runs the command of `step` on the stage at `index`, and returns what it writes.
    fn execute(
        &self,
        step: &ChainStep,
        Passage { start, stem, program, .. }: &Passage,
        index: usize,
        job: Option<&Job>,
    ) -> Result<Vec<u8>, Verdict> {
        let (stage, ref program) = program[index];
        let scratch = Scratch::new()?;
        let input = scratch.write(&format!("{stem}.{}", step.input.extension(stage)), program)?;
        let output = scratch.path(&format!("output.{}", step.output.extension(stage)));
        let job = job
            .map(|job| scratch.write("job.txt", job::text(job).to_string().as_bytes()))
            .transpose()?;
        let job = job.unwrap_or_default();
        let [input, output, job] = [&input, &output, &job].map(|path| path.to_string_lossy());
        let command = step.command_for(stage, start.version(), [&input, &output, &job]);
        let ran = scratch.run(&Vec::from_iter(command.into_iter().map(OsString::from)))?;
        ran.verdict(&self.chain.unsupported, &step.step())?.map_err(|log| match start {
            Start::Glsl(case) => blame::refused_shader(&log, &case.test, &step.step()),
            Start::Spirv(_) => blame::rejected(&log, &step.step()),
        })?;
        if step.output == Language::Spirv {
            return Ok(spirv::bytes(&spirv::read(output.as_ref().as_ref(), &step.step())?));
        }
        Ok(fs::read(&*output).unwrap_or_default())
    }

    /// The verdict on what `step` has written.
    fn judge(
        &self,
        step: &ChainStep,
        passage @ Passage { start, program, .. }: &Passage,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        match &step.output {
            Language::Glsl => {
                let section = |(stage, bytes): &(Stage, Vec<u8>)| {
                    Section::new(*stage, String::from_utf8_lossy(bytes).into())
                };
                glsl::judge(
                    &self.spirv,
                    start.case(),
                    &Vec::from_iter(program.iter().map(section)),
                    &step.step(),
                    observer,
                )
            }
            Language::Spirv => {
                self.spirv.judge().verdict(start.case(), &passage.modules(), &step.step(), observer)
            }
            Language::Opaque(language) => {
                Err(Verdict::Skip(format!("running `{language}`, with no runner")))
            }
            // Taking that step has run the probes.
            Language::Buffers => Ok(()),
        }
    }

    /// What `verdict`, which the step at `index` has led to, says of the tools under test.
    fn blame(
        &self,
        verdict: Verdict,
        index: usize,
        passage: &Passage,
        observer: &mut dyn Observer,
    ) -> Verdict {
        let step = &self.chain.steps[index];
        let mut failure = match verdict {
            Verdict::Fail(it) if it.step == step.step() && it.kind != Kind::BadTest => it,
            other => return other,
        };
        let is_of_a_run = matches!(failure.kind, Kind::WrongCode | Kind::Mismatch)
            || failure.kind == Kind::Timeout && step.is_runner();
        let first_suspect = match failure.kind {
            _ if is_of_a_run => passage.right_steps,
            Kind::Rejected => passage.valid_steps,
            _ => index,
        };
        let suspects = &self.chain.steps[first_suspect..=index];
        if let Err(doubt) = self.rule_out_doubts(&failure, index, passage, observer) {
            return doubt;
        }
        if step.is_helper && failure.kind == Kind::Rejected {
            return Verdict::Skip(format!(
                "the helper {} refuses it: {}",
                step.name, failure.cause
            ));
        }
        if let [.., before, _] = suspects {
            failure.step = any_of(suspects);
            failure.detail = format!(
                "{}\nIt shows in {}, but Shakedown could not judge the `{}` that {} wrote.",
                failure.detail, step.name, before.output, before.name
            );
        }
        excuse(suspects, &failure).unwrap_or(failure.into())
    }

    /// An error is the verdict if `failure` may be due to Shakedown's SPIR-V, or to the setup.
    fn rule_out_doubts(
        &self,
        failure: &Failure,
        index: usize,
        Passage { start, right_steps, .. }: &Passage,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        if let (Start::Spirv(input), 0) = (start, right_steps) {
            let (judge, case) = (self.spirv.judge(), start.case());
            match failure.kind {
                Kind::WrongCode => judge.verdict(case, &input.modules, &Step::Spirv, observer)?,
                _ => judge.validate(case, &input.modules, &Step::Spirv, observer)?,
            }
        }
        let is_wrong_reply = failure.kind == Kind::WrongCode && self.chain.steps[index].is_runner();
        if failure.kind != Kind::Rejected && !is_wrong_reply {
            return Ok(());
        }
        if let Start::Glsl(case) = start {
            let test = &case.test;
            let like = SmokeTest::like(
                &test.shaders,
                test.glsl_version(),
                &smoke_test::requirements(test),
            );
            let Err(verdict) = self.try_trivial(&like, index + 1, observer) else { return Ok(()) };
            self.check_steps(index + 1, observer).map_err(tool::broken)?;
            return Err(match verdict {
                Verdict::Fail(it) if it.kind == Kind::Crash => {
                    Verdict::Inconclusive(format!("the chain cannot be trusted: on {like}, {it}"))
                }
                _ => Verdict::Skip(format!("the chain fails even on {like}")),
            });
        }
        self.check_steps(index + 1, observer).map_err(tool::broken)?;
        for (extension, trivial) in start.trivial_uses() {
            if let Err(Verdict::Fail(Failure { kind: Kind::Rejected, .. })) =
                self.take_all(&trivial, index + 1, observer)
            {
                return Err(Verdict::Skip(format!(
                    "the chain refuses even one use of {extension}"
                )));
            }
        }
        Ok(())
    }

    /// An error is that the first `count` steps take no trivial program, as after a wrong option.
    /// One that crashes is let through, since its crashes are real.
    fn check_steps(&self, count: usize, observer: &mut dyn Observer) -> Result<()> {
        let mut first_error = None;
        for like in SmokeTest::all(&[&[Stage::Compute]]) {
            let why = match self.try_trivial(&like, count, observer) {
                Ok(()) | Err(Verdict::Fail(Failure { kind: Kind::Crash, .. })) => return Ok(()),
                Err(verdict) => verdict.detail(),
            };
            first_error.get_or_insert(anyhow!(
                "the chain fails even on {like}, so its verdicts mean nothing: {why}"
            ));
        }
        first_error.map_or(Ok(()), Err)
    }

    fn try_trivial(
        &self,
        like: &SmokeTest,
        count: usize,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        self.take_all(&Start::trivial(&self.chain.steps[0].input, like)?, count, observer)
    }

    /// Takes a trivial program through the first `count` steps.
    fn take_all(
        &self,
        trivial: &Start,
        count: usize,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let mut passage = Passage::new(trivial, smoke_test::STEM);
        (0..count).try_for_each(|index| self.take(index, &mut passage, observer))
    }
}
