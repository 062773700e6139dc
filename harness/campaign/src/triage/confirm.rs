//! Runs a failure again in new processes, where no earlier case can be its cause.

use anyhow::Result;
use shakedown_verdict::{Failure, Kind};
use shakedown_workers::Pool;

use crate::{Job, Outcome, WorkerProcess};

/// So many runs that agree confirm a failure.
const RUNS_TO_AGREE: usize = 2;
/// So many runs with no failure leave it unconfirmed.
const RUNS_TO_GIVE_UP: usize = 4;
/// A time-out is a hang if the case also outlasts so many times the limit.
const LIMITS_FOR_A_SLOW_CASE: u32 = 3;

/// How often a failure happens in a new worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repeats {
    Always,
    Sometimes,
    Never,
}

pub(super) fn is_hang(outcome: &Outcome) -> bool {
    outcome.is(Kind::Timeout)
}

/// The outcome that stands for `job`, whose `first` run failed on `worker`; `None` if the pool was stopped.
pub(crate) fn confirm(
    pool: &Pool,
    job: &Job,
    mut first: Outcome,
    worker: &mut Option<WorkerProcess>,
) -> Result<Option<(Outcome, Repeats)>> {
    // A case that ends this time is slow or met a stalled machine, and is not even a flaky finding.
    let time_limit = pool.time_limit.saturating_mul(LIMITS_FOR_A_SLOW_CASE);
    let pool = if is_hang(&first) { &Pool { time_limit, ..pool.clone() } } else { pool };
    if is_hang(&first) {
        let Some(second) = job.run_once(pool, &mut None)? else { return Ok(None) };
        if is_hang(&second) || second.failure().is_none() {
            return Ok(Some((second, Repeats::Always)));
        }
        first = second;
    }
    // Each run of a tool is in a new process, so the first counts too.
    if first.is_of_tool {
        let Some(second) = job.run_once(pool, worker)? else { return Ok(None) };
        if signature(&second) == signature(&first) {
            return Ok(Some((first, Repeats::Always)));
        }
    }
    let mut failed = Vec::new();
    for run in 1..=RUNS_TO_GIVE_UP {
        let Some(outcome) = job.run_once(pool, &mut None)? else { return Ok(None) };
        if outcome.failure().is_some() && !is_hang(&outcome) {
            failed.push(outcome);
        }
        if run >= RUNS_TO_AGREE && !failed.is_empty() {
            let agreeing = failed.iter().filter(|it| signature(it) == signature(&failed[0]));
            let repeats =
                if agreeing.count() == run { Repeats::Always } else { Repeats::Sometimes };
            return Ok(Some((failed.swap_remove(0), repeats)));
        }
    }
    Ok(Some((first, Repeats::Never)))
}

fn signature(outcome: &Outcome) -> Option<String> {
    outcome.failure().map(Failure::signature)
}
