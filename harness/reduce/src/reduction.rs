//! One reduction from start to end: its options, and the checks of the test itself.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use shakedown_campaign::{Pool, Target};
use shakedown_oracles::Kind;

use crate::files::Files;
use crate::haste;
use crate::helper::{Helper, Needs};
use crate::input::Input;
use crate::order::take_steps;
use crate::output::Output;
use crate::search::{Clock, Progress, Search, Stopped, Trials};
use crate::trial::{self, OnTarget, Script, Symptom, Tester, Trial, words_of};

/// For a script's first run; C-Vise allows as much.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(300);
/// Later runs get this many times what the first took, and no less than the minimum.
const TIME_LIMIT_FACTOR: u32 = 10;
const MIN_TIME_LIMIT: Duration = Duration::from_secs(5);

/// What says whether a candidate is interesting.
#[derive(Clone, Debug)]
pub enum Test {
    /// It fails there with the signature of the original.
    Target(Target),
    /// This file, or this line for the shell, exits with 0.
    Command {
        command: OsString,
        /// Whether the reference must find each candidate defined, and recompute its probes.
        guard: bool,
    },
}

impl Test {
    /// All that may be the path of a file which it needs.
    pub fn paths(&self) -> Vec<PathBuf> {
        let Self::Command { command, .. } = self else { return Vec::new() };
        words_of(command).chain([Path::new(command)]).map(PathBuf::from).collect()
    }
}

/// How to reduce.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub test: Test,
    /// The workers of a target. It also gives the number of jobs, and the signal to stop.
    pub pool: Pool,
    /// A program that calls [`serve`](crate::serve), and its arguments.
    pub helper: Vec<OsString>,
    /// For one slow test. Without it a target has its pool's, and a script one from its first run.
    pub time_limit: Option<Duration>,
    /// For all of it.
    pub time: Option<Duration>,
}

impl Reduction {
    /// From when `input` has proved interesting, `output` holds the smallest interesting case.
    pub fn run(
        &self,
        input: &Input,
        output: &Output,
        report: &mut dyn FnMut(&Progress),
    ) -> Result<Progress> {
        if let Test::Target(target) = &self.test {
            self.pool.require(target)?;
        }
        let abandon = Arc::new(AtomicBool::new(false));
        let testers = (0..self.pool.workers.get()).map(|_| self.tester(input, &abandon));
        let testers = testers.collect::<Result<Vec<_>>>()?;
        let time_limit = self.time_limit.unwrap_or(match self.test {
            Test::Target(_) => self.pool.time_limit,
            Test::Command { .. } => FIRST_TIME_LIMIT,
        });
        let clock =
            Clock { started: Instant::now(), time: self.time, interrupted: &self.pool.stop };
        let size = input.files.size();
        thread::scope(|scope| {
            let mut search = Search {
                trials: Trials::new(
                    trial::start(scope, testers),
                    self.pool.workers.get(),
                    time_limit,
                ),
                clock,
                output,
                report,
                progress: Progress { original: size, best: size, ..Progress::default() },
                wanted: None,
                haste: None,
                current: input.files.clone(),
                best: input.files.clone(),
            };
            let outcome = self.reduce(input, &mut search);
            abandon.store(true, Ordering::Relaxed);
            let finished = match outcome {
                Ok(()) => true,
                Err(error) if error.is::<Stopped>() && search.wanted.is_some() => {
                    // It may have stopped while an earlier result was still being spared.
                    output.write(&search.best)?;
                    false
                }
                Err(error) => return Err(error),
            };
            Ok(Progress { finished, elapsed: clock.started.elapsed(), ..search.progress })
        })
    }

    fn tester<'a>(
        &self,
        input: &'a Input,
        abandon: &'a Arc<AtomicBool>,
    ) -> Result<Box<dyn Tester + 'a>> {
        Ok(match &self.test {
            Test::Target(target) => {
                let pool = Pool { stop: Arc::clone(abandon), ..self.pool.clone() };
                Box::new(OnTarget::new(target.clone(), input, pool))
            }
            Test::Command { command, .. } => Box::new(Script::new(command, &input.names, abandon)?),
        })
    }

    fn reduce(&self, input: &Input, search: &mut Search) -> Result<()> {
        let (symptom, failed_check) = self.check_original(input, search)?;
        let needs = Needs { failed_check, ..self.needs(&symptom)? };
        let (mut helper, tidied) = Helper::prepare(&self.helper, search.clock, input, needs)?;
        search.accept(input.files.clone())?;
        let is_tidy = start_from(tidied, search)?;
        let mut steps = |search: &mut Search| take_steps(search, &mut helper, is_tidy);
        let is_hang = symptom.kind == Some(Kind::Timeout) && self.time_limit.is_none();
        if is_hang && haste::reduce(search, &mut steps)? {
            return Ok(());
        }
        steps(search)?;
        check_result(input, search)
    }

    /// Returns its symptom, and the check that went wrong.
    fn check_original(
        &self,
        input: &Input,
        search: &mut Search,
    ) -> Result<(Symptom, Option<String>)> {
        let (trial, took) = search.test(&input.files)?;
        let Some(symptom) = trial.symptom else {
            bail!("the input is not interesting: {}", trial.report);
        };
        search.wanted = Some(symptom.clone());
        search.progress.signature.clone_from(&symptom.signature);
        // An earlier result is spared until it is clear that this reduction can begin.
        if !search.output.path().exists() {
            search.accept(input.files.clone())?;
        }
        if let Test::Command { .. } = self.test {
            let usual = (took * TIME_LIMIT_FACTOR).max(MIN_TIME_LIMIT);
            search.trials.time_limit = self.time_limit.unwrap_or(usual);
            let (empty, _) = search.test(&Files(vec![Vec::new(); input.names.len()]))?;
            ensure!(
                empty.symptom.is_none(),
                "the test also passes on an empty file, so it says nothing about the case; it must \
                 read {} from the folder that it runs in, or from its argument",
                input.names[0].display()
            );
        }
        Ok((symptom, trial.failed_check))
    }

    fn needs(&self, symptom: &Symptom) -> Result<Needs> {
        Ok(match (&self.test, symptom.kind) {
            (Test::Command { guard, .. }, _) => Needs { guard: *guard, ..Needs::default() },
            (Test::Target(_), Some(Kind::Mismatch | Kind::BadTest)) => bail!(
                "it fails as `{}`: the test itself may be wrong, and then so would any smaller \
                 one; `shakedown test` says why",
                symptom.signature.as_deref().unwrap_or_default()
            ),
            (Test::Target(target), kind) => Needs {
                guard: kind == Some(Kind::WrongCode),
                invalid: kind == Some(Kind::Accepted),
                valid: kind == Some(Kind::Rejected) && target.own().is_none(),
                on_target: true,
                on_self: target.own() == Some(shakedown_oracles::Target::Compiler),
                failed_check: None,
            },
        })
    }
}

/// The second test is of the case as the typed steps write it, since only if that fails need the
/// original run again. Tells whether those steps can work.
fn start_from(tidied: Option<(Files, bool)>, search: &mut Search) -> Result<bool> {
    let original = search.current.clone();
    let is_readable = tidied.is_some();
    let (tidied, has_new_probes) = tidied.unwrap_or_else(|| (original.clone(), false));
    let (mut trial, _) = search.test(&tidied)?;
    if trial.symptom == search.wanted {
        search.accept(tidied)?;
        return Ok(is_readable);
    }
    if tidied != original {
        (trial, _) = search.test(&original)?;
    }
    check_repeats("the input", &trial, search)?;
    ensure!(
        !has_new_probes,
        "the input is no longer interesting once its [test] section expects the right results, so \
         the test is at fault; see `shakedown test --target reference`"
    );
    Ok(false)
}

fn check_result(input: &Input, search: &mut Search) -> Result<()> {
    if search.best == input.files {
        return Ok(());
    }
    let (trial, _) = search.test(&search.best.clone())?;
    check_repeats(&format!("the result, {},", search.output.path().display()), &trial, search)
}

fn check_repeats(what: &str, trial: &Trial, search: &Search) -> Result<()> {
    ensure!(
        trial.symptom == search.wanted,
        "the test is flaky: {what} was interesting at first, but not on a second run. Use a script \
         that tries several times. This time {}",
        trial.report
    );
    Ok(())
}
