//! Finds the earliest interesting one of a row of candidates, and keeps the best case on disk.
//!
//! Tests run ahead, but a candidate wins only once all before it have lost. So the number of jobs
//! changes how many tests run, and never the result.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use shakedown_workers::POLL_INTERVAL;

use crate::files::{Files, Size, fingerprint};
use crate::hang::ShortLimit;
use crate::includes::Includes;
use crate::input::Input;
use crate::output::{Output, ReducedCase};
use crate::slow_test::{Finished, Request, Symptom, TestRun};

/// How many candidates for each job may wait behind one whose test is slow.
const READ_AHEAD: usize = 4;
/// A case is kept to go back to once it has at most so many tenths of the bytes of the last such.
const MILESTONE_TENTHS: usize = 9;

/// How far a reduction has come.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The runs of the slow test.
    pub tests: u64,
    pub original: Size,
    /// Of the case on disk.
    pub best: Size,
    pub elapsed: Duration,
    /// The signature that is kept; `None` with a script.
    pub signature: Option<String>,
    /// Whether every step had its turn: no interrupt, within its time, and nothing in `gave_up`.
    pub finished: bool,
    /// For each limit that it met, a sentence that says what was left undone.
    pub gave_up: Vec<String>,
    /// It is complete only at the end.
    pub result: ReducedCase,
}

/// The error that unwinds a reduction when it is interrupted or out of time.
#[derive(Debug, thiserror::Error)]
#[error("stopped before the input had been tested")]
pub(crate) struct Stopped;

/// When to stop.
#[derive(Clone, Copy)]
pub(crate) struct Clock<'a> {
    pub(crate) started: Instant,
    pub(crate) time: Option<Duration>,
    pub(crate) interrupted: &'a AtomicBool,
}

impl Clock<'_> {
    pub(crate) fn check(&self) -> Result<(), Stopped> {
        let is_late = self.time.is_some_and(|time| self.started.elapsed() > time);
        if is_late || self.interrupted.load(Ordering::Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}

/// The running tests, and all that finished ones have shown.
pub(crate) struct TestQueue {
    requests: Sender<Request>,
    results: Receiver<Finished>,
    jobs: usize,
    /// Each with the request to make if it times out, unless that is to be believed.
    running: HashMap<u64, Option<Request>>,
    symptoms: HashMap<u64, Option<Symptom>>,
    pub(crate) time_limit: Duration,
    /// A test that timed out runs again with so many times the limit.
    retry_factor: u32,
}

impl TestQueue {
    pub(crate) fn new(
        (requests, results): (Sender<Request>, Receiver<Finished>),
        jobs: usize,
        time_limit: Duration,
        retry_factor: u32,
    ) -> Self {
        let (running, symptoms) = Default::default();
        Self { requests, results, jobs, running, symptoms, time_limit, retry_factor }
    }
}

pub(crate) struct Search<'a> {
    pub(crate) queue: TestQueue,
    pub(crate) clock: Clock<'a>,
    pub(crate) includes: &'a Includes,
    pub(crate) output: &'a Output,
    pub(crate) report: &'a mut dyn FnMut(&Progress),
    pub(crate) progress: Progress,
    /// The original's, once that is known to be interesting.
    pub(crate) wanted: Option<Symptom>,
    /// While the time limit is too short to trust, nothing goes to disk.
    pub(crate) short_limit: Option<ShortLimit>,
    /// What the steps work on. A step such as inlining may make it larger for a while.
    pub(crate) current: Files,
    /// What is on disk.
    pub(crate) best: Files,
    /// Some of what was on disk before, oldest first.
    pub(crate) milestones: Vec<Files>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        queue: TestQueue,
        clock: Clock<'a>,
        input: &'a Input,
        output: &'a Output,
        report: &'a mut dyn FnMut(&Progress),
    ) -> Self {
        let (original, includes) = (&input.files, &input.includes);
        let size = includes.size(original);
        Self {
            queue,
            clock,
            includes,
            output,
            report,
            progress: Progress { original: size, best: size, ..Progress::default() },
            wanted: None,
            short_limit: None,
            current: original.clone(),
            best: original.clone(),
            milestones: Vec::new(),
        }
    }

    /// Tests a case afresh, even if it has been tested before, and tells how long that took.
    pub(crate) fn test(&mut self, files: &Files) -> Result<(TestRun, Duration)> {
        let key = fingerprint(files);
        while self.queue.running.contains_key(&key) {
            self.wait()?;
        }
        self.start(key, files, true)?;
        loop {
            let (finished, run, took) = self.wait()?;
            if finished == key {
                return Ok((run, took));
            }
        }
    }

    /// Accepts the earliest interesting candidate that `next` gives, and returns its position.
    pub(crate) fn first_interesting(
        &mut self,
        mut next: impl FnMut() -> Result<Option<Files>>,
    ) -> Result<Option<usize>> {
        let mut waiting = VecDeque::<(u64, Files)>::new();
        let (mut position, mut is_exhausted) = (0, false);
        loop {
            self.clock.check()?;
            while let Some(is_interesting) = waiting.front().and_then(|it| self.verdict(it.0)) {
                let (_, files) = waiting.pop_front().expect("it has a front");
                if is_interesting {
                    self.accept(files)?;
                    return Ok(Some(position));
                }
                position += 1;
            }
            if is_exhausted && waiting.is_empty() {
                return Ok(None);
            }
            let TestQueue { jobs, running, .. } = &self.queue;
            let has_room = running.len() < *jobs && waiting.len() < READ_AHEAD * jobs;
            let has_winner = waiting.iter().any(|it| self.verdict(it.0) == Some(true));
            if is_exhausted || has_winner || !has_room {
                self.wait()?;
            } else if let Some(files) = next()? {
                let files = self.includes.pruned(files);
                let key = fingerprint(&files);
                if self.verdict(key).is_none() && !self.queue.running.contains_key(&key) {
                    self.start(key, &files, false)?;
                }
                waiting.push_back((key, files));
            } else {
                is_exhausted = true;
            }
        }
    }

    /// Goes on from a case that is interesting.
    pub(crate) fn accept(&mut self, files: Files) -> Result<()> {
        if let Some(short_limit) = &mut self.short_limit {
            short_limit.trail.push(files.clone());
        } else if self.includes.size(&files).tokens <= self.progress.best.tokens {
            self.store(files.clone())?;
        }
        self.current = files;
        self.show_progress();
        Ok(())
    }

    /// Puts a case on disk, whatever its size.
    pub(crate) fn store(&mut self, files: Files) -> Result<()> {
        self.output.write(&files)?;
        let bytes = std::mem::replace(&mut self.progress.best, self.includes.size(&files)).bytes;
        let former = std::mem::replace(&mut self.best, files);
        let is_far = |last: &Files| bytes * 10 <= self.includes.size(last).bytes * MILESTONE_TENTHS;
        if self.milestones.last().is_none_or(is_far) {
            self.milestones.push(former);
        }
        Ok(())
    }

    /// The position of a late one of `cases` that is interesting on a new run. It searches from the
    /// end, in ever larger strides.
    pub(crate) fn last_to_repeat(&mut self, cases: &[Files]) -> Result<Option<usize>> {
        let distances = (0..usize::BITS).map(|power| 1 << power);
        for index in distances.map_while(|distance| cases.len().checked_sub(distance)) {
            if self.test(&cases[index])?.0.symptom == self.wanted {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn wants_hang(&self) -> bool {
        self.wanted.as_ref().is_some_and(Symptom::is_hang)
    }

    /// For when the time limit has changed.
    pub(crate) fn forget_runs(&mut self) -> Result<()> {
        while !self.queue.running.is_empty() {
            self.wait()?;
        }
        self.queue.symptoms.clear();
        Ok(())
    }

    fn verdict(&self, key: u64) -> Option<bool> {
        self.queue.symptoms.get(&key).map(|symptom| *symptom == self.wanted)
    }

    fn start(&mut self, key: u64, files: &Files, is_afresh: bool) -> Result<()> {
        let time_limit = self.short_limit.as_ref().map_or(self.queue.time_limit, |short_limit| {
            short_limit.limit(
                self.includes.size(files).tokens as f64
                    / self.progress.original.tokens.max(1) as f64,
            )
        });
        let request = Request { key, files: files.clone(), time_limit, is_afresh };
        // One time-out may come of a case that is only slow, or of a machine that stalled.
        let time_limit = time_limit.saturating_mul(self.queue.retry_factor);
        let retry = (!self.wants_hang()).then(|| Request { time_limit, ..request.clone() });
        self.send(request, retry)
    }

    fn send(&mut self, request: Request, retry: Option<Request>) -> Result<()> {
        self.progress.tests += 1;
        self.queue.running.insert(request.key, retry);
        self.queue.requests.send(request).ok().context("the threads that run tests have ended")
    }

    /// Waits for any test. One that has become needless runs on, since it may be asked for again.
    fn wait(&mut self) -> Result<(u64, TestRun, Duration)> {
        loop {
            self.clock.check()?;
            self.show_progress();
            match self.queue.results.recv_timeout(POLL_INTERVAL) {
                Ok(Finished { key, run, took }) => {
                    let run = run?;
                    let retry = self.queue.running.remove(&key).flatten();
                    if let Some(retry) = retry.filter(|_| run.is_timed_out) {
                        self.send(retry, None)?;
                        continue;
                    }
                    self.queue.symptoms.insert(key, run.symptom.clone());
                    return Ok((key, run, took));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    bail!("the threads that run tests have ended")
                }
            }
        }
    }

    fn show_progress(&mut self) {
        self.progress.elapsed = self.clock.started.elapsed();
        (self.report)(&self.progress);
    }
}
