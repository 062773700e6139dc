//! Runs other people's programs, and reads how they ended. No command goes through a shell.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use shakedown_oracles::{Failure, Kind, Verdict};
use tempfile::TempDir;

/// How much of a program's output is kept.
const MAX_LOG_BYTES: u64 = 1 << 20;
const SIGABRT: i32 = 6;
/// A Rust program has this status after a panic.
const PANIC_STATUS: i32 = 101;
/// A script that wraps a program reports its signal as 128 plus the signal's number.
const WRAPPED_SIGNALS: std::ops::Range<i32> = 129..160;

/// How a program ended.
pub(crate) struct Ran {
    pub(crate) status: ExitStatus,
    /// Its standard output and standard error.
    pub(crate) log: String,
}

/// Runs `command`; `None` if it had to be ended after `patience`.
fn run(command: &[impl AsRef<OsStr>], patience: Duration) -> Result<Option<Ran>, String> {
    let program = command.first().ok_or("the command is empty")?.as_ref();
    let run = || -> io::Result<_> {
        let (mut output, sink) = io::pipe()?;
        let mut child = Command::new(program)
            .args(&command[1..])
            // Colours and the logging of Rust programs would get into signatures.
            .envs([("NO_COLOR", "1"), ("RUST_LOG", "off")])
            .stdin(Stdio::null())
            .stdout(sink.try_clone()?)
            .stderr(sink)
            .spawn()?;
        let (sender, log) = mpsc::channel();
        thread::spawn(move || -> io::Result<()> {
            let mut bytes = Vec::new();
            output.by_ref().take(MAX_LOG_BYTES).read_to_end(&mut bytes)?;
            io::copy(&mut output, &mut io::sink())?;
            sender.send(bytes).map_err(io::Error::other)
        });
        let log = log.recv_timeout(patience).ok();
        if log.is_none() {
            child.kill()?;
        }
        let status = child.wait()?;
        Ok(log.map(|bytes| Ran { status, log: String::from_utf8_lossy(&bytes).into_owned() }))
    };
    run().map_err(|error| format!("cannot run `{}`: {error}", program.display()))
}

/// What a program prints when it is asked for its version or its help.
pub(crate) fn ask(command: &[impl AsRef<OsStr>]) -> Result<String, String> {
    match run(command, Duration::MAX)? {
        Some(Ran { status, log }) if status.success() => Ok(log),
        ran => {
            let words: Vec<_> =
                command.iter().map(|word| word.as_ref().to_string_lossy()).collect();
            let log = ran.map(|ran| ran.log).unwrap_or_default();
            Err(format!("`{}` failed: {}", words.join(" "), first_line(&log)))
        }
    }
}

pub(crate) fn first_line(log: &str) -> &str {
    log.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("no message")
}

/// The failure of a process that died in `step`. `who` names it, and `output` is what it printed.
pub fn crash(who: &str, status: ExitStatus, output: &str, step: &str) -> Failure {
    let mut lines = output.lines().filter(|line| !line.is_empty() && !line.starts_with("note:"));
    // A panic gives its place, and then its message on a line of its own.
    let panic = lines.clone().skip_while(|line| !line.contains(" panicked at ")).take(2);
    let last_words = match panic.collect::<Vec<_>>()[..] {
        [place, message] => format!("{} {message}", place.rsplit([' ', '/']).next().unwrap_or("")),
        _ => lines.next_back().unwrap_or("no message").to_owned(),
    };
    let detail = format!("{who} ended with {status}: {last_words}");
    // Only a program that ends itself says why. Before a fault, it was talking of other things.
    let cause = match status.signal() {
        Some(signal) if signal != SIGABRT => status.to_string(),
        _ => detail.clone(),
    };
    Failure::new(Kind::Crash, step, detail).caused_by(&cause.replace(" (core dumped)", ""))
}

impl Ran {
    /// Whether the tool took its input; if not, its log. An error is a crash, or a skip if the log
    /// has one of the phrases by which the tool says that it lacks a feature.
    pub(crate) fn verdict(
        self,
        unsupported: &[impl AsRef<str>],
        step: &str,
    ) -> Result<Result<(), String>, Verdict> {
        let is_signal = self.status.code().is_none_or(|code| WRAPPED_SIGNALS.contains(&code));
        let lacks = |line: &&str| unsupported.iter().any(|phrase| line.contains(phrase.as_ref()));
        if let Some(line) = self.log.lines().find(lacks).filter(|_| !is_signal) {
            return Err(Verdict::Skip(format!("{step} says: {}", line.trim())));
        }
        if is_signal || self.status.code() == Some(PANIC_STATUS) {
            return Err(crash("it", self.status, &self.log, step).into());
        }
        Ok(if self.status.success() { Ok(()) } else { Err(self.log) })
    }
}

/// A folder for the files of one case. A fault of the environment makes the case inconclusive.
pub(crate) struct Scratch(TempDir);

/// How the reason of such a case begins.
pub const BROKEN_ENVIRONMENT: &str = "the environment is broken";

fn broken(error: impl std::fmt::Display) -> Verdict {
    Verdict::Inconclusive(format!("{BROKEN_ENVIRONMENT}: {error}"))
}

impl Scratch {
    pub(crate) fn new() -> Result<Self, Verdict> {
        tempfile::tempdir().map(Self).map_err(broken)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf, Verdict> {
        let path = self.path(name);
        fs::write(&path, contents).map(|()| path).map_err(broken)
    }

    /// Runs a command to its end. Ending one that hangs is left to the worker's parent.
    pub(crate) fn run(&self, command: &[OsString]) -> Result<Ran, Verdict> {
        self.run_for(command, Duration::MAX)?.ok_or_else(|| broken("a tool's output was lost"))
    }

    /// `None` if the command had to be ended after `patience`. The log has no trace of the folder.
    pub(crate) fn run_for(
        &self,
        command: &[OsString],
        patience: Duration,
    ) -> Result<Option<Ran>, Verdict> {
        let folder = self.path("");
        let tidy = |ran: Ran| Ran { log: ran.log.replace(&*folder.to_string_lossy(), ""), ..ran };
        Ok(run(command, patience).map_err(broken)?.map(tidy))
    }
}
