//! Runs jobs in workers, and decides when a crash or a hang is to be believed.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use shakedown_oracles::PASSES;
use shakedown_targets::{Description, Target};
use shakedown_verdict::{Kind, Step, Verdict};
use shakedown_workers::Pool;

use crate::process::{Outcome, WorkerProcess};
use crate::protocol::{Case, Job};

/// A thread's workers, by the name of their target.
pub(crate) type Workers = BTreeMap<String, Option<WorkerProcess>>;

/// Runs `jobs`, and hands each outcome to `finished` on this thread, in no fixed order, with the
/// job's position in `jobs`.
pub fn run_jobs(
    pool: &Pool,
    jobs: impl Iterator<Item = Job> + Send,
    finished: impl FnMut(usize, Outcome) -> Result<()>,
) -> Result<()> {
    let run = |workers: &mut Workers, job: &Job| {
        job.run(pool, workers.entry(job.target.name().to_owned()).or_default())
    };
    pool.spread(jobs, run, finished)
}

/// Opens a target, in a worker if need be. An error starts with `missing`, or with `unusable` if
/// the target is there, and says what to do about it.
pub fn describe(pool: &Pool, target: &Target) -> Result<Description> {
    const MISSING: &str = "missing";
    if !target.is_third_party() {
        return Ok(target.open(PASSES).context(MISSING)?.1);
    }
    let job = Job { case: Case::Nothing, target: target.clone() };
    // As for a case, a time-out counts only if it happens twice.
    let mut has_timed_out = false;
    loop {
        let mut worker = WorkerProcess::spawn(pool, target).context(MISSING)?;
        let error = match worker.run(&job, pool).map(|it| it.map(|outcome| outcome.verdict)) {
            Ok(Some(Verdict::Fail(it))) if it.kind == Kind::Timeout && it.step != Step::Unknown => {
                if !std::mem::replace(&mut has_timed_out, true) {
                    continue;
                }
                anyhow!(
                    "even on a trivial program, {} is {}; if it is only slow, give a longer \
                    `--timeout`",
                    it.step,
                    it.detail
                )
            }
            Ok(Some(Verdict::Fail(it))) => anyhow!("opening it: {}", it.detail),
            Ok(_) => return worker.description.take().context("not open: interrupted"),
            Err(error) => error,
        };
        return Err(error.context(if worker.description.is_some() { "unusable" } else { MISSING }));
    }
}

/// As [`describe`], for a target that the work cannot do without.
pub fn require(pool: &Pool, target: &Target) -> Result<Description> {
    describe(pool, target).map_err(|why| anyhow!("the target `{}` is {why:#}", target.name()))
}

impl Job {
    /// Runs it on `worker`, which is started if need be; `None` if the pool was stopped.
    ///
    /// A time-out counts only if it happens twice, so a stalled disk raises no false alarm.
    pub fn run(&self, pool: &Pool, worker: &mut Option<WorkerProcess>) -> Result<Option<Outcome>> {
        match self.run_believing_time_out(pool, worker)? {
            Some(outcome) if outcome.is(Kind::Timeout) => self.run_once(pool, worker),
            outcome => Ok(outcome),
        }
    }

    /// A driver's crash still counts only in a new worker, where no earlier case can be the cause.
    pub(crate) fn run_believing_time_out(
        &self,
        pool: &Pool,
        worker: &mut Option<WorkerProcess>,
    ) -> Result<Option<Outcome>> {
        let has_history = worker.is_some() && self.target.is_third_party();
        match self.run_once(pool, worker)? {
            Some(outcome) if has_history && outcome.is(Kind::Crash) && !outcome.is_of_tool => {
                self.run_once(pool, worker)
            }
            outcome => Ok(outcome),
        }
    }

    pub(crate) fn run_once(
        &self,
        pool: &Pool,
        slot: &mut Option<WorkerProcess>,
    ) -> Result<Option<Outcome>> {
        let running = slot.take().filter(|worker| worker.target == self.target);
        let mut worker = running.map_or_else(|| WorkerProcess::spawn(pool, &self.target), Ok)?;
        let mut outcome = worker.run(self, pool)?;
        if outcome.as_ref().is_some_and(|outcome| !outcome.lost_worker()) {
            *slot = Some(worker);
        }
        // A generated program is defined.
        if let (Some(outcome), Case::File(_)) = (&mut outcome, &self.case)
            && let Some(target) = outcome.failure().and_then(Target::judge_of_crash)
        {
            match (Self { case: self.case.clone(), target }).run_once(pool, &mut None)? {
                Some(Outcome { verdict: Verdict::Undefined(why), .. }) => {
                    outcome.verdict = Verdict::Undefined(format!("{why}; the driver crashes"));
                }
                Some(_) => {}
                None => return Ok(None),
            }
        }
        if let Some(Outcome { verdict: Verdict::Fail(failure), .. }) = &mut outcome
            && let Some(target) = self.target.witness_of_run(failure)
        {
            match (Self { case: self.case.clone(), target }).run_once(pool, &mut None)? {
                Some(Outcome { verdict: Verdict::Pass, .. }) => failure.step = Step::Output,
                Some(_) => {}
                None => return Ok(None),
            }
        }
        if let Some(outcome) = &mut outcome
            && let Some(excuse) = outcome.failure().and_then(|it| self.target.excuse(it))
        {
            outcome.verdict = excuse;
        }
        Ok(outcome)
    }
}
