//! Spreads jobs over worker processes.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use shakedown_oracles::{Failure, Kind, Verdict};

use crate::process::{Outcome, WorkerProcess};
use crate::protocol::Job;

/// A set of workers that are started when needed, and again after a crash or a hang.
#[derive(Clone, Debug)]
pub struct Pool {
    /// A program that calls [`serve`](crate::serve), and its arguments.
    pub command: Vec<OsString>,
    pub workers: NonZeroUsize,
    /// For each case.
    pub time_limit: Duration,
    /// Set it to abandon the running jobs and start no more.
    pub stop: Arc<AtomicBool>,
}

impl Pool {
    /// Runs `jobs`, and hands each outcome to `finished` on this thread, in no fixed order, with
    /// the job's position in `jobs`.
    pub fn run(
        &self,
        jobs: impl Iterator<Item = Job> + Send,
        mut finished: impl FnMut(usize, Job, Outcome) -> Result<()>,
    ) -> Result<()> {
        let jobs = Mutex::new(jobs.enumerate());
        let next_job = || jobs.lock().expect("making a job does not panic").next();
        thread::scope(|scope| {
            // Bounded, or workers that outrun `finished` would leave a backlog that outlasts a stop.
            let (sender, outcomes) = mpsc::sync_channel(self.workers.get());
            for _ in 0..self.workers.get() {
                let sender = sender.clone();
                scope.spawn(move || {
                    let mut worker = None;
                    while let Some((index, job)) = next_job()
                        && let Some(outcome) = self.run_job(&mut worker, &job).transpose()
                        && sender.send((index, job, outcome)).is_ok()
                    {}
                });
            }
            drop(sender);
            outcomes
                .into_iter()
                .try_for_each(|(index, job, outcome)| finished(index, job, outcome?))
                .inspect_err(|_| self.stop.store(true, Ordering::Relaxed))
        })
    }

    /// Runs one job on `worker`, which is started if need be; `None` if the pool was stopped. A
    /// time-out counts only if it happens twice, so a stalled machine raises no false alarm.
    pub fn run_job(
        &self,
        worker: &mut Option<WorkerProcess>,
        job: &Job,
    ) -> Result<Option<Outcome>> {
        match self.attempt(worker, job)? {
            Some(Outcome {
                verdict: Verdict::Fail(Failure { kind: Kind::Timeout, .. }), ..
            }) => self.attempt(worker, job),
            outcome => Ok(outcome),
        }
    }

    fn attempt(&self, slot: &mut Option<WorkerProcess>, job: &Job) -> Result<Option<Outcome>> {
        let mut worker = slot.take().map_or_else(|| WorkerProcess::spawn(&self.command), Ok)?;
        let outcome = worker.run(job, self.time_limit, &self.stop)?;
        if outcome.as_ref().is_some_and(|outcome| !outcome.lost_worker()) {
            *slot = Some(worker);
        }
        Ok(outcome)
    }
}
