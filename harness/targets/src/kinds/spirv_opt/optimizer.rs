//! Runs a list of passes on a module, and finds the guilty one.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use shakedown_judge::blame;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::spirv::UNKNOWN_WORD;
use shakedown_oracles::Observer;
use shakedown_test_files::{Module, Stop};
use shakedown_verdict::{Failure, Kind, Log, PassList, Step, Verdict};

use super::passes;
use crate::shared::smoke_test;
use crate::shared::spirv::{self, INSTALL_TOOLS, SpirvInput, SpirvRunner};
use crate::shared::tool::{self, Scratch};

const STEP: &Step = &Step::SpirvOpt;
/// A list that takes longer is run again pass by pass, so that a time-out names its pass.
const SLOW_LIST: Duration = Duration::from_secs(2);
/// The passes before the guilty one are cut down with at most this many runs.
const MAX_CUTS: usize = 24;
/// Validating its input takes it about as long as an average list does.
const SKIP_VALIDATION: &str = "--skip-validation";
/// The phrases by which it refuses a module that is valid.
const UNSUPPORTED: [&str; 4] =
    ["Run dead branch elimination", "not supported", "not implemented", "Unknown flag"];

pub(super) struct Optimizer {
    program: String,
    pub(super) version: String,
    /// The passes of each of [`passes::LEVELS`].
    levels: [Vec<String>; 2],
}

impl Optimizer {
    pub(super) fn open(program: &str) -> Result<Self> {
        let ask =
            |flag| tool::ask(&[program, flag]).map_err(|why| anyhow!("{why}; {INSTALL_TOOLS}"));
        let version = tool::first_line(&ask("--version")?).to_owned();
        let help = ask("--help")?;
        let levels = passes::LEVELS.map(|level| passes::of_level(&help, level));
        Ok(Self { program: program.to_owned(), version, levels })
    }

    /// An error is a program that does not take a trivial module.
    pub(super) fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        observer.step(STEP);
        let verdict = self.copy_trivial_module().unwrap_or_else(|other| Err(Log(other.detail())));
        verdict.map_err(|log| tool::unfit(&[&self.program], "a trivial module", &log))
    }

    /// With no pass, nothing but a wrong setup can make it fail.
    fn copy_trivial_module(&self) -> Result<Result<(), Log>, Verdict> {
        let scratch = Scratch::new()?;
        let name = format!("{}.spv", smoke_test::STEM);
        let input = scratch.write(&name, &spirv::bytes(&smoke_test::MODULE))?;
        let output = scratch.path("output.spv");
        let verdict = scratch.run(&self.command(&[], &input, &output))?.verdict(&[""; 0], STEP)?;
        if verdict.is_ok() {
            spirv::read(&output, STEP)?;
        }
        Ok(verdict)
    }

    fn command(&self, list: &[&str], input: &Path, output: &Path) -> Vec<OsString> {
        let mut command: Vec<OsString> = vec![(&self.program).into()];
        command.extend(list.iter().map(OsString::from));
        command.extend([input.into(), "-o".into(), output.into()]);
        command
    }

    /// Optimises `input` with the list in a test's `text`. A failure with a `familiar` signature is
    /// only traced to its pass: a campaign has others of it, and cuts down those that it keeps.
    pub(super) fn check(
        &self,
        runner: &SpirvRunner,
        SpirvInput { modules: input, case }: &SpirvInput,
        text: &str,
        familiar: &BTreeSet<String>,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        let list = passes::read(text, &self.levels.concat()).map_err(|word| {
            let why = format!("`{word}` is no pass that a test may name");
            Failure::new(Kind::BadTest, &Step::Read, why)
        })?;
        let case = case.as_ref();
        let mut search = PassSearch { optimizer: self, runner, input, case, runs: true, observer };
        let Err(verdict) = search.run(&list) else {
            return case.map_or(Ok(()), ComputeTest::require_work_if_probed);
        };
        let failure = search.rule_out_others(verdict)?;
        let (mut list, mut failure) = search.find_guilty(list, failure);
        let Some(step) = list.last().copied().map(step_of) else { return Err(failure.into()) };
        if !familiar.contains(&Failure { step: step.clone(), ..failure.clone() }.signature()) {
            (list, failure) = search.drop_needless(list, failure);
            if failure.kind == Kind::WrongCode {
                let output = search.optimize(&list)?;
                failure = match runner.judge().verdict(case, &output, STEP, search.observer) {
                    Err(Verdict::Fail(failure)) if failure.step == *STEP => failure,
                    outcome => return outcome,
                };
            }
        }
        Err(Failure { step, ..failure }.with_passes(list.into_iter().collect()).into())
    }

    pub(super) fn optimize(
        &self,
        modules: &[Module],
        list: &[&str],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Module>, Verdict> {
        let optimize = |module: &Module| {
            Ok(Module {
                words: self.optimize_one(&module.words, list, observer)?,
                ..module.clone()
            })
        };
        modules.iter().map(optimize).collect()
    }

    fn optimize_one(
        &self,
        module: &[u32],
        list: &[&str],
        observer: &mut dyn Observer,
    ) -> Result<Vec<u32>, Verdict> {
        let scratch = Scratch::new()?;
        let input = scratch.write("input.spv", &spirv::bytes(module))?;
        let output = scratch.path("output.spv");
        let command =
            |list: &[&str]| self.command(&[list, &[SKIP_VALIDATION]].concat(), &input, &output);
        observer.step(STEP);
        let ran = match scratch.run_for(&command(list), SLOW_LIST)? {
            Some(ran) => ran,
            None => {
                let passes = self.spell_out(list);
                for (index, pass) in passes.iter().enumerate() {
                    observer.step(&step_of(pass));
                    scratch.run(&command(&passes[..=index]))?;
                }
                observer.step(STEP);
                scratch.run(&command(list))?
            }
        };
        ran.verdict(&[&UNSUPPORTED[..], &UNKNOWN_WORD].concat(), STEP)?
            .map_err(|log| blame::rejected(&log, STEP))?;
        spirv::read(&output, STEP)
    }

    /// `list` with the passes of each level in its place.
    fn spell_out<'a>(&'a self, list: &[&'a str]) -> Vec<&'a str> {
        let spell_out = |&flag: &&'a str| {
            let level = passes::LEVELS.iter().zip(&self.levels).find(|level| *level.0 == flag);
            match level.filter(|level| !level.1.is_empty()) {
                Some((_, passes)) => passes.iter().map(String::as_str).collect(),
                None => vec![flag],
            }
        };
        list.iter().flat_map(spell_out).collect()
    }
}

/// The modules of one test, on which lists are tried.
struct PassSearch<'a> {
    optimizer: &'a Optimizer,
    runner: &'a SpirvRunner,
    input: &'a [Module],
    case: Option<&'a ComputeTest>,
    /// Whether outputs are run, and not only validated.
    runs: bool,
    observer: &'a mut dyn Observer,
}

impl<'a> PassSearch<'a> {
    fn run(&mut self, list: &[&str]) -> Result<(), Verdict> {
        let output = self.optimize(list)?;
        if !self.runs {
            return self.runner.judge().validate(self.case, &output, STEP, self.observer);
        }
        match self.runner.judge().examine(self.case, &output, STEP, self.observer)? {
            Some(misrun) => Err(misrun.suspecting(STEP).into()),
            None => Ok(()),
        }
    }

    /// The failure in `verdict`, unless it is due to the test, or to Shakedown's SPIR-V. That is
    /// looked at only now, since what is made of an invalid module is seldom valid and right.
    fn rule_out_others(&mut self, verdict: Verdict) -> Result<Failure, Verdict> {
        let failure = match verdict {
            Verdict::Fail(failure) if failure.step == *STEP => failure,
            other => return self.validate_input().and(Err(other)),
        };
        // For any other failure, running each shorter list's output would clear no pass.
        self.runs = failure.kind == Kind::WrongCode;
        let Some(case) = self.case.filter(|_| self.runs) else {
            return self.validate_input().map(|()| failure);
        };
        case.accuse(Stop::Mismatch(failure.clone().into_complaint()), STEP, self.observer)?;
        self.runner
            .judge()
            .verdict(self.case, self.input, &Step::Spirv, self.observer)
            .map(|()| failure)
    }

    fn validate_input(&mut self) -> Result<(), Verdict> {
        self.runner.judge().validate(self.case, self.input, &Step::Spirv, self.observer)
    }

    fn optimize(&mut self, list: &[&str]) -> Result<Vec<Module>, Verdict> {
        self.optimizer.optimize(self.input, list, self.observer)
    }

    fn failure(&mut self, list: &[&str]) -> Option<Failure> {
        match self.run(list) {
            Err(Verdict::Fail(failure)) if failure.step == *STEP => Some(failure),
            _ => None,
        }
    }

    /// Ends a failing list at a pass whose input is right and whose output is not.
    fn find_guilty(
        &mut self,
        given: Vec<&'a str>,
        mut failure: Failure,
    ) -> (Vec<&'a str>, Failure) {
        let mut list = self.optimizer.spell_out(&given);
        // The help may be out of date on what a level stands for.
        if list != given && self.failure(&list).is_none() {
            list = given;
        }
        let mut passing = 0;
        while list.len() - passing > 1 {
            let middle = passing.midpoint(list.len());
            match self.failure(&list[..middle]) {
                Some(earlier) => {
                    failure = earlier;
                    list.truncate(middle);
                }
                None => passing = middle,
            }
        }
        (list, failure)
    }

    /// Drops the passes that the last one does not need to fail.
    fn drop_needless(
        &mut self,
        mut list: Vec<&'a str>,
        mut failure: Failure,
    ) -> (Vec<&'a str>, Failure) {
        let Some(guilty) = list.pop() else { return (list, failure) };
        let (mut chunk, mut at) = (list.len(), 0);
        for _ in 0..MAX_CUTS {
            if at >= list.len() {
                (chunk, at) = (chunk / 2, 0);
            }
            if chunk == 0 || list.is_empty() {
                break;
            }
            let shorter = [&list[..at], &list[list.len().min(at + chunk)..]].concat();
            let found = self.failure(&[&shorter[..], &[guilty]].concat());
            match found.filter(|it| it.signature() == failure.signature()) {
                Some(same) if shorter.is_empty() || self.failure(&shorter).is_none() => {
                    (failure, list) = (same, shorter);
                }
                _ => at += chunk,
            }
        }
        list.push(guilty);
        (list, failure)
    }
}

/// The passes that `failure` has been cut down to, or else the list in a test's `text`.
pub(super) fn passes_of<'a>(failure: &'a Failure, text: &'a str) -> Vec<&'a str> {
    match &failure.facts.passes {
        Some(PassList(flags)) => flags.iter().map(String::as_str).collect(),
        None => passes::read(text, &[]).unwrap_or_default(),
    }
}

fn step_of(pass: &str) -> Step {
    Step::named(passes::name(pass).trim_start_matches('-').to_owned())
}
