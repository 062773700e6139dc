//! The parent's side of one worker process: turns its silence or its death into a verdict.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use shakedown_targets::{Description, Recipe, Target, crash};
use shakedown_verdict::{Failure, Kind, Level, Step, Verdict};
use shakedown_workers::{Event, Pool, Worker};

use crate::protocol::{CaseFile, EditTally, Job, Message};
use crate::question::Answer;
use crate::{Features, Firings};

/// Starting a worker and loading its driver may take longer than a case is allowed to.
const TIME_TO_OPEN: Duration = Duration::from_secs(60);

/// How a job ended.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The generated case; `None` for a file, or if the generator itself died.
    pub case: Option<CaseFile>,
    pub edits: EditTally,
    pub firings: Firings,
    /// The answers to the jobs that ask for them.
    pub(crate) features: Option<Features>,
    pub(crate) recipe: Option<Recipe>,
    pub(crate) answer: Option<Box<Answer>>,
    /// The worker has reported a tool's failure, and is none the worse for it.
    pub(crate) is_of_tool: bool,
}

impl Outcome {
    pub(crate) fn failure(&self) -> Option<&Failure> {
        if let Verdict::Fail(failure) = &self.verdict { Some(failure) } else { None }
    }

    pub(crate) fn is(&self, kind: Kind) -> bool {
        self.failure().is_some_and(|failure| failure.kind == kind)
    }

    /// Whether the worker had to be ended, or ended itself.
    pub(crate) fn lost_worker(&self) -> bool {
        (self.is(Kind::Crash) && !self.is_of_tool) || self.is(Kind::Timeout)
    }
}

/// A running worker for one target, which ends when this is dropped.
pub struct WorkerProcess {
    worker: Worker<Job, Message>,
    pub(crate) target: Target,
    /// Known from its first job on.
    pub(crate) description: Option<Description>,
}

impl WorkerProcess {
    pub(crate) fn spawn(pool: &Pool, target: &Target) -> Result<Self> {
        let worker = Worker::spawn(&pool.command, target.environment())?;
        Ok(Self { worker, target: target.clone(), description: None })
    }

    /// Runs one job; `None` if the pool was stopped first. After that, or a lost worker, drop `self`.
    pub(crate) fn run(&mut self, job: &Job, pool: &Pool) -> Result<Option<Outcome>> {
        self.worker.send(job)?;
        let (mut case, mut step, mut edits) = (None, Step::Unknown, EditTally::default());
        let (mut firings, mut features, mut recipe) = (Firings::default(), None, None);
        let (mut is_of_tool, mut level, mut answer) = (false, None, None);
        let verdict = loop {
            let least = if step == Step::Unknown { TIME_TO_OPEN } else { Duration::ZERO };
            let limit = pool.time_limit.max(least);
            let message = match self.worker.wait(limit, || pool.stop.load(Ordering::Relaxed))? {
                Event::Reply(message) => message,
                Event::Stopped => return Ok(None),
                Event::TimedOut => {
                    let detail = format!("still running after {limit:?}");
                    break at(level, Failure::new(Kind::Timeout, &self.last_step(step)?, detail));
                }
                Event::Died { status, last_words } => {
                    let failure = crash("the worker", status, &last_words, &self.last_step(step)?);
                    ensure!(
                        failure.step != Step::Unknown,
                        "before it began a case, {}",
                        failure.detail
                    );
                    break at(level, failure);
                }
            };
            match message {
                Message::Opened(description) => self.description = Some(description),
                Message::Missing(why) => bail!(why),
                Message::Case(file) => case = Some(file),
                Message::Step(next) => {
                    // Finding the guilty step of a tool chain takes many runs.
                    self.worker.restart_time();
                    step = next;
                }
                Message::Level(next) => level = next,
                Message::Edits(tally) => edits = tally,
                Message::Firings(counts) => firings = counts,
                Message::Features(found) => features = Some(found),
                Message::Recipe(found) => recipe = Some(found),
                Message::Answer(found) => answer = Some(found),
                Message::Done(verdict) => {
                    is_of_tool = matches!(&verdict, Verdict::Fail(it) if self.target.fails_outside_worker(it));
                    break verdict;
                }
                Message::Panicked { message, file, line } => {
                    let detail = format!("panicked at {file}:{line}: {message}");
                    let failure = Failure::new(Kind::Crash, &self.last_step(step)?, detail);
                    break failure.caused_by(&format!("{file}: {message}")).into();
                }
            }
        };
        Ok(Some(Outcome { verdict, case, edits, firings, features, recipe, answer, is_of_tool }))
    }

    fn last_step(&self, announced: Step) -> Result<Step> {
        Ok(self.worker.last_step()?.map_or(announced, Step::named))
    }
}

/// A driver that dies or hangs cannot say which module it had.
fn at(level: Option<Level>, failure: Failure) -> Verdict {
    match level.filter(|_| failure.step.is_in_vulkan_driver()) {
        Some(level) => failure.at_level(level).into(),
        None => failure.into(),
    }
}
