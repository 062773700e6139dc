//! One reduction from start to end: the checks of the test, and the order of the kinds of step.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use shakedown_campaign::{Pool, Target};
use shakedown_oracles::Kind;

use crate::cuts::{Unit, without};
use crate::files::Files;
use crate::helper::{Helper, Level, Needs};
use crate::input::Input;
use crate::output::Output;
use crate::search::{Clock, Progress, Search, Stopped, Trials};
use crate::trial::{self, OnTarget, Script, Symptom, Tester, Trial};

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
                current: input.files.clone(),
                best: input.files.clone(),
            };
            let outcome = self.reduce(input, &mut search);
            abandon.store(true, Ordering::Relaxed);
            let finished = match outcome {
                Ok(()) => true,
                Err(error) if error.is::<Stopped>() && search.wanted.is_some() => false,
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
        let symptom = self.check_original(input, search)?;
        let needs = self.needs(&symptom)?;
        let (mut helper, tidied) = Helper::prepare(&self.helper, search.clock, input, needs)?;
        if start_from(tidied, search)? && helper.shrink(search)? {
            return check_result(input, search);
        }
        loop {
            let tokens = search.progress.best.tokens;
            for unit in Unit::coarse() {
                cut(unit, search, &mut helper)?;
            }
            if search.progress.best.tokens == tokens || helper.shrink(search)? {
                break;
            }
        }
        // In a program that compiles, bytes could only spoil the layout.
        while helper.floor() < Level::Compiles && cut(Unit::Bytes, search, &mut helper)? {
            cut(Unit::Tokens, search, &mut helper)?;
        }
        check_result(input, search)
    }

    fn check_original(&self, input: &Input, search: &mut Search) -> Result<Symptom> {
        let (trial, took) = search.test(&input.files)?;
        let Some(symptom) = trial.symptom else {
            bail!("the input is not interesting: {}", trial.report);
        };
        search.wanted = Some(symptom.clone());
        search.progress.signature.clone_from(&symptom.signature);
        search.accept(input.files.clone())?;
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
        Ok(symptom)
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
                guard_if_possible: kind.is_some(),
                invalid: kind == Some(Kind::Accepted),
                link: true,
                same_scrutiny: target.own() == Some(shakedown_oracles::Target::Compiler),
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

/// Cuts runs of one unit out of each file, long runs first. Tells whether any could go.
fn cut(unit: Unit, search: &mut Search, helper: &mut Helper) -> Result<bool> {
    let mut has_cut = false;
    for file in 0..search.current.0.len() {
        for (length, stride) in unit.runs(unit.cuts(&search.current.0[file]).len()) {
            let mut resume_at = Some(0);
            while let Some(first) = resume_at {
                let base = search.current.clone();
                let cuts = unit.cuts(&base.0[file]);
                let (mut starts, mut offered) = ((first..cuts.len()).step_by(stride), Vec::new());
                let chosen = search.first_interesting(|| {
                    for start in &mut starts {
                        let mut candidate = base.clone();
                        let run = &cuts[start..cuts.len().min(start + length)];
                        candidate.0[file] = without(&base.0[file], run);
                        // New probes can undo a cut, and the search must end.
                        let is_smaller = |it: &Files| it.size().bytes < base.size().bytes;
                        if let Some(admitted) = helper.admit(candidate)?.filter(is_smaller) {
                            offered.push(start);
                            return Ok(Some(admitted));
                        }
                    }
                    Ok(None)
                })?;
                resume_at = chosen.map(|position| offered[position]);
                has_cut |= chosen.is_some();
            }
        }
    }
    Ok(has_cut)
}
