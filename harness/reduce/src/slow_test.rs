//! The slow test: what one run of it gives, and the threads that run several at once.

mod script;
mod target;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::Scope;
use std::time::{Duration, Instant};

use anyhow::Result;
use shakedown_verdict::Kind;

use crate::files::Files;
pub(crate) use script::Script;
pub use script::{is_shell_code, paths_in};
pub(crate) use target::OnTarget;
pub use target::{Runner, TargetTest};

/// How a case failed. A candidate is interesting if it has the symptom of the original.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symptom {
    /// `None` for a script, and for undefined behaviour.
    pub(crate) kind: Option<Kind>,
    /// `None` for a script, which only says yes or no.
    pub(crate) signature: Option<String>,
}

impl Symptom {
    pub(crate) fn is_hang(&self) -> bool {
        self.kind == Some(Kind::Timeout)
    }
}

/// One run of the slow test.
#[derive(Debug, Default)]
pub(crate) struct TestRun {
    pub(crate) symptom: Option<Symptom>,
    pub(crate) is_timed_out: bool,
    /// The probe or `expect` line that a target says went wrong.
    pub(crate) failed_check: Option<String>,
    /// What happened, for a user who expected something else.
    pub(crate) report: String,
}

/// Runs the slow test, one case at a time. Each thread has its own.
pub(crate) trait Tester: Send {
    fn test(&mut self, files: &Files, time_limit: Duration) -> Result<TestRun>;

    /// Makes sure that no earlier case bears on the next.
    fn start_afresh(&mut self) {}
}

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) key: u64,
    pub(crate) files: Files,
    pub(crate) time_limit: Duration,
    pub(crate) is_afresh: bool,
}

pub(crate) struct Finished {
    pub(crate) key: u64,
    pub(crate) run: Result<TestRun>,
    pub(crate) took: Duration,
}

/// Starts a thread for each tester. They end when the sender is dropped.
pub(crate) fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    testers: Vec<Box<dyn Tester + 'scope>>,
) -> (Sender<Request>, Receiver<Finished>) {
    let (requests, queue) = mpsc::channel();
    let (sender, results) = mpsc::channel();
    let queue = Arc::new(Mutex::new(queue));
    for mut tester in testers {
        let (queue, sender) = (Arc::clone(&queue), sender.clone());
        scope.spawn(move || {
            let next = || queue.lock().expect("waiting does not panic").recv();
            while let Ok(Request { key, files, time_limit, is_afresh }) = next() {
                if is_afresh {
                    tester.start_afresh();
                }
                let started = Instant::now();
                let run = tester.test(&files, time_limit);
                if sender.send(Finished { key, run, took: started.elapsed() }).is_err() {
                    break;
                }
            }
        });
    }
    (requests, results)
}
