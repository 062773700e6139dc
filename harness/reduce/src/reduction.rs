//! One reduction from start to end: its options, and the checks of the test itself.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use shakedown_syntax::Environment;
use shakedown_verdict::Kind;

use crate::analyzer::{Analyzer, Demands, Host};
use crate::dialect::{Api, Dialect};
use crate::files::Files;
use crate::hang;
use crate::input::Input;
use crate::order::take_steps;
use crate::output::Output;
use crate::search::{Clock, Progress, Search, Stopped, TestQueue};
use crate::slow_test::{self, OnTarget, Script, Symptom, TargetTest, Tester};
use crate::start::{Start, begin, check_repeats};

/// For a script's first run; C-Vise allows as much.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(300);
/// Later runs get this many times what the first took, and no less than the minimum.
const TIME_LIMIT_FACTOR: u32 = 10;
const MIN_TIME_LIMIT: Duration = Duration::from_secs(5);
/// A time-out on a target is a hang if the case outlasts so many times the limit.
const LIMITS_FOR_A_HANG: u32 = 3;

/// What says whether a candidate is interesting.
pub enum Test {
    /// It fails there with the signature of the original.
    Target(TargetTest),
    /// This file, or this line for the shell, exits with 0.
    Command {
        command: OsString,
        /// Whether the reference must find each candidate defined, and recompute its probes.
        guard: bool,
    },
}

/// How to reduce.
pub struct Reduction {
    pub test: Test,
    /// How many slow tests run at once.
    pub jobs: NonZeroUsize,
    /// Set it to end with the best case so far.
    pub stop: Arc<AtomicBool>,
    /// A program that calls [`serve`](crate::serve), and its arguments.
    pub analyzer: Vec<OsString>,
    /// A script must give its compiler the same. For a target, the macros are written into the shaders.
    pub dialect: Dialect,
    /// For one slow test. Without it a target has its usual one, and a script one from its first run.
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
        ensure!(
            !input.has_modules(),
            "its shaders are SPIR-V, and only GLSL can be reduced; reduce the script with the GLSL \
             that they came from, or give a module to `spirv-reduce`"
        );
        ensure!(
            self.dialect.api.map(Api::environment) != Some(Environment::Vulkan)
                || (matches!(self.test, Test::Command { .. }) && !input.is_test()),
            "a test file names its own API, and a target takes plain shaders as the GLSL of OpenGL; \
             to reduce Vulkan's, give an .amber file, or `--test` and plain shaders"
        );
        let (input, usual_limit, retry_factor) = match &self.test {
            Test::Target(target) => {
                (&input.for_target(&self.dialect)?, target.time_limit, LIMITS_FOR_A_HANG)
            }
            Test::Command { .. } => (input, FIRST_TIME_LIMIT, 1),
        };
        let abandon = Arc::new(AtomicBool::new(false));
        let testers = (0..self.jobs.get()).map(|_| self.tester(input, &abandon));
        let testers = testers.collect::<Result<Vec<_>>>()?;
        let clock = Clock { started: Instant::now(), time: self.time, interrupted: &self.stop };
        thread::scope(|scope| {
            let queue = TestQueue::new(
                slow_test::start(scope, testers),
                self.jobs.get(),
                self.time_limit.unwrap_or(usual_limit),
                retry_factor,
            );
            let mut search = Search::new(queue, clock, input, output, report);
            let outcome = self.reduce(input, &mut search);
            abandon.store(true, Ordering::Relaxed);
            let finished = match outcome {
                Ok(()) => search.progress.gave_up.is_empty(),
                Err(error) if error.is::<Stopped>() && search.wanted.is_some() => {
                    // It may have stopped while an earlier result was still being spared.
                    output.write(&search.best)?;
                    let is_interrupted = self.stop.load(Ordering::Relaxed);
                    let why = if is_interrupted { "interrupted" } else { "out of time" };
                    search.progress.gave_up.push(format!("{why}; the best case so far is kept"));
                    false
                }
                Err(error) => return Err(error),
            };
            search.progress.result.complete(input, &search.best);
            Ok(Progress { finished, elapsed: clock.started.elapsed(), ..search.progress })
        })
    }

    fn tester<'a>(
        &'a self,
        input: &'a Input,
        abandon: &'a Arc<AtomicBool>,
    ) -> Result<Box<dyn Tester + 'a>> {
        Ok(match &self.test {
            Test::Target(target) => Box::new(OnTarget::new(target, input, abandon)),
            Test::Command { command, .. } => Box::new(Script::new(command, input, abandon)?),
        })
    }

    fn reduce(&self, input: &Input, search: &mut Search) -> Result<()> {
        let (symptom, failed_check, took) = self.check_original(input, search)?;
        let demands = Demands { failed_check, ..self.demands(input, &symptom)? };
        let host = Host::Process(&self.analyzer);
        let mut analyzer = Analyzer::prepare(host, search.clock, input, demands)?;
        search.accept(input.files.clone())?;
        let mut reduce = |search: &mut Search| {
            let start = if symptom.is_hang() {
                hang::tentatively(search, |search| begin(search, &mut analyzer))?
            } else {
                begin(search, &mut analyzer)?
            };
            let is_tidy = start == Start::Tidy;
            let mut steps = |search: &mut Search| take_steps(search, &mut analyzer, is_tidy);
            match start {
                Start::Nowhere(why) => search.progress.gave_up.push(why),
                _ if symptom.is_hang() => self.reduce_hang(input, search, &mut steps)?,
                _ => steps(search)?,
            }
            anyhow::Ok(())
        };
        let outcome = reduce(search);
        search.clock.time = match &outcome {
            // Even with no time left, one run must not be all that speaks for the result.
            Err(error) if error.is::<Stopped>() => {
                let grace = took.saturating_mul(TIME_LIMIT_FACTOR).max(MIN_TIME_LIMIT);
                Some(search.clock.started.elapsed().saturating_add(grace))
            }
            _ => None,
        };
        if !symptom.is_hang() {
            check_result(input, search)?;
        }
        outcome?;
        search.progress.gave_up.extend(analyzer.shortfalls(&search.best)?);
        search.progress.gave_up.extend(unlisted_headers(input, &search.best));
        Ok(())
    }

    /// Only what outlasts the limit several times over goes to disk, or the search would end at a
    /// case that takes just about the limit.
    fn reduce_hang(
        &self,
        input: &Input,
        search: &mut Search,
        steps: &mut dyn FnMut(&mut Search) -> Result<()>,
    ) -> Result<()> {
        let limit = search.queue.time_limit;
        search.forget_runs()?;
        search.queue.time_limit = limit.saturating_mul(LIMITS_FOR_A_HANG);
        let limits = if self.time_limit.is_some() { vec![limit] } else { hang::limits(limit) };
        if hang::reduce(search, &limits, steps)? {
            return Ok(());
        }
        steps(search)?;
        search.queue.time_limit = limit;
        check_result(input, search)
    }

    /// Returns its symptom, the check that went wrong, and how long it took.
    fn check_original(
        &self,
        input: &Input,
        search: &mut Search,
    ) -> Result<(Symptom, Option<String>, Duration)> {
        let (run, took) = search.test(&input.files)?;
        let Some(symptom) = run.symptom else {
            let advice = input.includes.missing(&input.files).map(|path| {
                format!("\nThe header {path} was not found; give `reduce` its folder with `-I`")
            });
            bail!("the input is not interesting: {}{}", run.report, advice.unwrap_or_default());
        };
        search.wanted = Some(symptom.clone());
        search.progress.signature.clone_from(&symptom.signature);
        search.progress.result.output = run.report;
        // An earlier result is spared until it is clear that this reduction can begin.
        if !search.output.path().exists() {
            search.accept(input.files.clone())?;
        }
        if let Test::Target(_) = self.test {
            // A case that nearly took the limit will pass it in some runs, and so will the next ones.
            let limit = &mut search.queue.time_limit;
            if !symptom.is_hang() {
                *limit = (took.min(*limit).saturating_mul(LIMITS_FOR_A_HANG)).max(*limit);
            }
        } else {
            let usual = (took * TIME_LIMIT_FACTOR).max(MIN_TIME_LIMIT);
            search.queue.time_limit = self.time_limit.unwrap_or(usual);
            let (empty, _) = search.test(&Files(vec![Vec::new(); input.files.0.len()]))?;
            ensure!(
                empty.symptom.is_none(),
                "the test also passes on an empty file, so it says nothing about the case; it must \
                 read {} from the folder that it runs in, or from its argument",
                input.places.name(0).display()
            );
        }
        Ok((symptom, run.failed_check, took))
    }

    fn demands(&self, input: &Input, symptom: &Symptom) -> Result<Demands> {
        let should_parse = input.has_known_format();
        Ok(match (&self.test, symptom.kind) {
            (&Test::Command { guard, .. }, _) => {
                let (dialect, includes) = (self.dialect.clone(), input.includes.clone());
                Demands { guard, should_parse, dialect, includes, ..Demands::default() }
            }
            (Test::Target(_), Some(Kind::Mismatch | Kind::BadTest)) => bail!(
                "it fails as `{}`: the test itself may be wrong, and then so would any smaller \
                 one; `shakedown test` says why",
                symptom.signature.as_deref().unwrap_or_default()
            ),
            (Test::Target(target), kind) => Demands {
                guard: kind == Some(Kind::WrongCode),
                invalid: kind == Some(Kind::Accepted),
                valid: kind == Some(Kind::Rejected) && target.is_third_party,
                hang: symptom.is_hang() && target.is_third_party,
                on_target: true,
                on_our_compiler: target.is_our_compiler,
                on_vulkan: target.api == Environment::Vulkan,
                should_parse: should_parse && target.is_third_party,
                ..Demands::default()
            },
        })
    }
}

/// Says so if `result` still includes headers that no step may change.
fn unlisted_headers(input: &Input, result: &Files) -> Option<String> {
    let headers = input.includes.in_use(result).split_off(&result.0.len());
    let paths = Vec::from_iter(headers.into_iter().map(|it| input.paths()[it].to_string_lossy()));
    (!paths.is_empty()).then(|| {
        format!(
            "the result still includes {}; a header is reduced only if it is listed",
            paths.join(", ")
        )
    })
}

/// A result that was interesting only by chance makes way for an earlier case.
fn check_result(input: &Input, search: &mut Search) -> Result<()> {
    if search.best == input.files {
        return Ok(());
    }
    let (run, _) = search.test(&search.best.clone())?;
    if run.symptom == search.wanted {
        search.progress.result.output = run.report;
        return Ok(());
    }
    let earlier = std::mem::take(&mut search.milestones);
    search.store(input.files.clone())?;
    if let Some(index) = search.last_to_repeat(&earlier)? {
        search.store(earlier[index].clone())?;
    }
    let what = format!("the result, {},", search.output.path().display());
    check_repeats(&what, &run, search)
        .map_err(|error| anyhow!("{error}\nAn earlier case has taken its place."))
}
