//! The reducer's side of its helper process. A helper that dies or hangs has said no, and the next
//! question starts another.

mod cfg;
mod claims;
mod globals;
mod guard;
mod offsets;
mod outline;
mod pixels;
mod program;
mod protocol;
mod rules;
mod server;

use std::ffi::OsString;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use shakedown_campaign::{ProcessGroup, send};

use crate::files::Files;
use crate::input::{Format, Input};
use crate::search::{Clock, Search};
use crate::trial::POLL_INTERVAL;
use protocol::{Reply, Request};
use rules::Rules;
pub(crate) use rules::{Level, Needs};
pub use server::serve;

/// For checking one case.
const CHECK_TIME_LIMIT: Duration = Duration::from_secs(10);
/// For finding a candidate, which may take many checks.
const STEP_TIME_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct Helper<'a> {
    command: &'a [OsString],
    clock: Clock<'a>,
    process: Option<Process>,
    rules: Rules,
}

impl<'a> Helper<'a> {
    /// Learns from the original what candidates must be like. Also returns the original as the
    /// typed steps write it, if they can, and whether its expected results have changed.
    pub(crate) fn prepare(
        command: &'a [OsString],
        clock: Clock<'a>,
        input: &Input,
        needs: Needs,
    ) -> Result<(Self, Option<(Files, bool)>)> {
        let rules = Rules::new(input.format.clone(), needs);
        let mut helper = Self { command, clock, process: None, rules };
        // One level at a time, so that a crash costs only the levels from there on.
        for level in Level::ABOVE_BYTES {
            let request = Request::Survey(helper.rules.clone(), input.files.clone(), level);
            match helper.ask(&request, CHECK_TIME_LIMIT)? {
                Some(Reply::Surveyed(rules)) => helper.rules = *rules,
                _ => helper.rules.is_syntax_only = level != Level::Links,
            }
            if helper.rules.floor < level {
                break;
            }
        }
        if let Some(objection) = helper.rules.objection() {
            bail!(objection);
        }
        let request = Request::Tidy(helper.rules.clone(), input.files.clone());
        let tidied = match helper.ask(&request, CHECK_TIME_LIMIT)? {
            Some(Reply::Tidied(tidied)) => tidied,
            _ => None,
        };
        Ok((helper, tidied))
    }

    /// How far the original gets.
    pub(crate) fn floor(&self) -> Level {
        self.rules.floor
    }

    /// Lets candidates have another error than the original, if that was only to save slow tests.
    pub(crate) fn relax(&mut self) -> bool {
        self.rules.relax()
    }

    /// The candidate with its probes brought up to date, unless it is not worth a slow test.
    pub(crate) fn admit(&mut self, files: Files) -> Result<Option<Files>> {
        if self.floor() == Level::Bytes {
            return Ok(Some(files));
        }
        Ok(match self.ask(&Request::Admit(self.rules.clone(), files), CHECK_TIME_LIMIT)? {
            Some(Reply::Candidate(admitted)) => admitted,
            _ => None,
        })
    }

    /// Runs the steps that know the language. Tells whether they left nothing to cut as text.
    pub(crate) fn shrink(&mut self, search: &mut Search) -> Result<bool> {
        let needed = if self.rules.format == Format::CfgTest { Level::Read } else { Level::Parses };
        while self.floor() >= needed {
            if let Some(is_minimal) = self.run_rounds(search)? {
                return Ok(is_minimal);
            }
            if std::mem::replace(&mut self.rules.is_syntax_only, true) {
                break;
            }
        }
        Ok(false)
    }

    /// `None` if the helper died or hung on the way.
    fn run_rounds(&mut self, search: &mut Search) -> Result<Option<bool>> {
        let mut request = Request::Shrink(self.rules.clone(), search.current.clone());
        loop {
            match self.ask(&request, STEP_TIME_LIMIT)? {
                Some(Reply::Round) => {}
                Some(Reply::Shrunk { is_minimal }) => return Ok(Some(is_minimal)),
                _ => return Ok(None),
            }
            let chosen = search.first_interesting(|| {
                Ok(match self.ask(&Request::Next, STEP_TIME_LIMIT)? {
                    Some(Reply::Candidate(candidate)) => candidate,
                    _ => None,
                })
            })?;
            if self.process.is_none() {
                return Ok(None);
            }
            request = Request::Chosen(chosen);
        }
    }

    /// `None` if the helper died or hung.
    fn ask(&mut self, request: &Request, time_limit: Duration) -> Result<Option<Reply>> {
        let mut process = self.process.take().map_or_else(|| Process::spawn(self.command), Ok)?;
        // A dead helper shows below, as the end of its replies.
        let _ = send(&mut process.requests, request);
        let started = Instant::now();
        while started.elapsed() < time_limit {
            self.clock.check()?;
            match process.replies.recv_timeout(POLL_INTERVAL) {
                Ok(reply) => {
                    self.process = Some(process);
                    return Ok(Some(reply));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(None)
    }
}

struct Process {
    _group: ProcessGroup,
    requests: ChildStdin,
    replies: Receiver<Reply>,
}

impl Process {
    fn spawn(command: &[OsString]) -> Result<Self> {
        let (program, arguments) = command.split_first().context("the helper command is empty")?;
        let (_group, requests, replies) =
            ProcessGroup::converse(Command::new(program).args(arguments).stderr(Stdio::null()))
                .with_context(|| format!("cannot start {}", program.display()))?;
        Ok(Self { _group, requests, replies })
    }
}
