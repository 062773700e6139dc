//! Finds the earliest interesting one of a row of candidates, and keeps the best case on disk.
//!
//! Tests run ahead, but a candidate wins only once all before it have lost. So the number of jobs
//! changes how many tests run, and never the result.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::files::{Files, Size, fingerprint};
use crate::haste::Haste;
use crate::output::Output;
use crate::trial::{Finished, POLL_INTERVAL, Request, Symptom, Trial};

/// How many candidates for each job may wait behind one whose test is slow.
const READ_AHEAD: usize = 4;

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
    /// Whether it ran to its end, with no interrupt and within its time.
    pub finished: bool,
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
pub(crate) struct Trials {
    requests: Sender<Request>,
    results: Receiver<Finished>,
    jobs: usize,
    running: HashSet<u64>,
    symptoms: HashMap<u64, Option<Symptom>>,
    pub(crate) time_limit: Duration,
}

impl Trials {
    pub(crate) fn new(
        (requests, results): (Sender<Request>, Receiver<Finished>),
        jobs: usize,
        time_limit: Duration,
    ) -> Self {
        let (running, symptoms) = Default::default();
        Self { requests, results, jobs, running, symptoms, time_limit }
    }
}

pub(crate) struct Search<'a> {
    pub(crate) trials: Trials,
    pub(crate) clock: Clock<'a>,
    pub(crate) output: &'a Output,
    pub(crate) report: &'a mut dyn FnMut(&Progress),
    pub(crate) progress: Progress,
    /// The original's, once that is known to be interesting.
    pub(crate) wanted: Option<Symptom>,
    /// While the time limit is too short to trust, nothing goes to disk.
    pub(crate) haste: Option<Haste>,
    /// What the steps work on. A step such as inlining may make it larger for a while.
    pub(crate) current: Files,
    /// What is on disk.
    pub(crate) best: Files,
}

impl Search<'_> {
    /// Tests a case even if it has been tested before, and tells how long that took.
    pub(crate) fn test(&mut self, files: &Files) -> Result<(Trial, Duration)> {
        let key = fingerprint(files);
        while self.trials.running.contains(&key) {
            self.wait()?;
        }
        self.start(key, files)?;
        loop {
            let (finished, trial, took) = self.wait()?;
            if finished == key {
                return Ok((trial, took));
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
            let Trials { jobs, running, .. } = &self.trials;
            let has_room = running.len() < *jobs && waiting.len() < READ_AHEAD * jobs;
            let has_winner = waiting.iter().any(|it| self.verdict(it.0) == Some(true));
            if is_exhausted || has_winner || !has_room {
                self.wait()?;
            } else if let Some(files) = next()? {
                let key = fingerprint(&files);
                if self.verdict(key).is_none() && !self.trials.running.contains(&key) {
                    self.start(key, &files)?;
                }
                waiting.push_back((key, files));
            } else {
                is_exhausted = true;
            }
        }
    }

    /// Goes on from a case that is interesting.
    pub(crate) fn accept(&mut self, files: Files) -> Result<()> {
        let size = files.size();
        if let Some(haste) = &mut self.haste {
            haste.trail.push(files.clone());
        } else if size.tokens <= self.progress.best.tokens {
            self.output.write(&files)?;
            self.best.clone_from(&files);
            self.progress.best = size;
        }
        self.current = files;
        self.show_progress();
        Ok(())
    }

    /// For when the time limit has changed.
    pub(crate) fn forget_trials(&mut self) -> Result<()> {
        while !self.trials.running.is_empty() {
            self.wait()?;
        }
        self.trials.symptoms.clear();
        Ok(())
    }

    fn verdict(&self, key: u64) -> Option<bool> {
        self.trials.symptoms.get(&key).map(|symptom| *symptom == self.wanted)
    }

    fn start(&mut self, key: u64, files: &Files) -> Result<()> {
        self.progress.tests += 1;
        self.trials.running.insert(key);
        let time_limit = self.haste.as_ref().map_or(self.trials.time_limit, |haste| {
            haste.limit(files.size().tokens as f64 / self.progress.original.tokens.max(1) as f64)
        });
        let request = Request { key, files: files.clone(), time_limit };
        self.trials.requests.send(request).ok().context("the threads that run tests have ended")
    }

    /// Waits for any test. One that has become needless runs on, since it may be asked for again.
    fn wait(&mut self) -> Result<(u64, Trial, Duration)> {
        loop {
            self.clock.check()?;
            self.show_progress();
            match self.trials.results.recv_timeout(POLL_INTERVAL) {
                Ok(Finished { key, trial, took }) => {
                    let trial = trial?;
                    self.trials.running.remove(&key);
                    self.trials.symptoms.insert(key, trial.symptom.clone());
                    return Ok((key, trial, took));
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
