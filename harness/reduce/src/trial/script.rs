//! A user's command as the slow test, run as C-Reduce and C-Vise run theirs.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{self, Path};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use rustix::fs::{Access, access};
use rustix::process::{WaitId, WaitIdOptions, waitid};
use shakedown_campaign::ProcessGroup;

use super::{POLL_INTERVAL, Symptom, Tester, Trial};
use crate::files::Files;

/// How much of the end of a test's output a message shows, in bytes.
const SHOWN_OUTPUT: u64 = 1000;
/// A command with one of these is shell code, which says itself where the paths go.
const SHELL_MARKS: [char; 8] = ['|', '&', ';', '<', '>', '$', '`', '\n'];
/// What a shell exits with when it finds no such command.
const NOT_FOUND: i32 = 127;
const STRAY_PATH: &str = "it runs in a fresh folder, so other files need full paths";
const NO_PATH: &str = r#"it is shell code, to which no path is added; write "$@" for the paths"#;

#[derive(Clone)]
pub(crate) struct Script<'a> {
    /// For `sh -c`. Paths reach it only as parameters, so no name is ever read as code.
    code: String,
    /// Its `$0`.
    anchor: OsString,
    /// What the command itself suggests as the cause of a failure.
    hint: Option<&'static str>,
    names: &'a [OsString],
    abandon: &'a AtomicBool,
}

impl<'a> Script<'a> {
    pub(crate) fn new(
        command: &OsStr,
        names: &'a [OsString],
        abandon: &'a AtomicBool,
    ) -> Result<Self> {
        let file = Path::new(command);
        let (code, anchor) = if file.is_file() {
            let is_executable = access(file, Access::EXEC_OK).is_ok();
            ensure!(is_executable, "{} is not executable; try `chmod +x`", file.display());
            ensure!(
                !has_crlf_shebang(file),
                "{} cannot run, since its `#!` line ends in CRLF; save it with LF",
                file.display()
            );
            // The shell also runs a script that has no `#!` line.
            (r#""$0" "$@""#.to_owned(), path::absolute(file)?)
        } else {
            let command = command.to_str().context("the test is no file, and is not UTF-8")?.trim();
            let program = command.split_whitespace().next().context("the test is empty")?;
            let is_relative = program.contains('/') && !program.starts_with('/');
            let folder = if is_relative && Path::new(program).is_file() { r#""$0"/"# } else { "" };
            let paths = if command.contains(SHELL_MARKS) { "" } else { r#" "$@""# };
            (format!("{folder}{command}{paths}"), env::current_dir()?)
        };
        let is_stray = |path: &Path| {
            path.is_relative() && path.is_file() && !names.iter().any(|name| path.ends_with(name))
        };
        let is_named = words_of(command).any(|word| names.iter().any(|name| word.ends_with(name)));
        let has_paths = is_named || ["$@", "$*", "$1", "${"].iter().any(|it| code.contains(it));
        let has_stray_path = words_of(command).skip(1).any(is_stray);
        let hint = has_stray_path.then_some(STRAY_PATH).or((!has_paths).then_some(NO_PATH));
        Ok(Self { code, anchor: anchor.into(), hint, names, abandon })
    }

    /// Waits for the test, and then ends whatever it started. `None` if it had to be ended too.
    fn finish(&self, mut group: ProcessGroup, time_limit: Duration) -> Result<Option<ExitStatus>> {
        let (leader, started) = (group.id(), Instant::now());
        let (running, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                // It is not reaped yet, so that no other process can take its group's number.
                let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
                let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(leader), options));
                drop(running);
            });
            let in_time = loop {
                if ended.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                    break true;
                }
                if started.elapsed() > time_limit || self.abandon.load(Ordering::Relaxed) {
                    break false;
                }
            };
            Ok(in_time.then_some(group.end()?))
        })
    }
}

impl Tester for Script<'_> {
    fn test(&mut self, files: &Files, time_limit: Duration) -> Result<Trial> {
        let folder = tempfile::Builder::new().prefix("shakedown-").tempdir();
        let folder = folder.context("cannot create a folder for the test")?;
        let paths: Vec<_> = self.names.iter().map(|name| folder.path().join(name)).collect();
        for (path, bytes) in paths.iter().zip(&files.0) {
            fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        // A file rather than a pipe, which would block a talkative test.
        let mut output = tempfile::tempfile().context("cannot create a temporary file")?;
        let mut command = Command::new("/bin/sh");
        command
            .args([OsStr::new("-c"), OsStr::new(&self.code), &self.anchor])
            .args(&paths)
            .current_dir(folder.path())
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);
        let group = ProcessGroup::spawn(&mut command).context("cannot start /bin/sh")?;
        let status = self.finish(group, time_limit)?;
        let ending = match status {
            Some(status) if status.success() => {
                return Ok(Trial { symptom: Some(Symptom::default()), ..Trial::default() });
            }
            Some(status) => {
                let hint = (status.code() == Some(NOT_FOUND)).then_some(STRAY_PATH).or(self.hint);
                format!("ended with {status}{}", hint.map_or(String::new(), |it| format!("; {it}")))
            }
            None => format!("was still running after {time_limit:?}; see `--timeout`"),
        };
        let report = format!("the test {ending}\n{}", last_words(&mut output)?);
        let is_timed_out = status.is_none();
        Ok(Trial { is_timed_out, report: report.trim_end().to_owned(), ..Trial::default() })
    }
}

/// The words of a command, any of which may name a file.
pub(crate) fn words_of(command: &OsStr) -> impl Iterator<Item = &Path> {
    let is_gap = |it: char| it.is_whitespace() || SHELL_MARKS.contains(&it) || "'\"".contains(it);
    let words = command.to_str().unwrap_or_default().split(is_gap);
    words.filter(|word| !word.is_empty()).map(Path::new)
}

fn has_crlf_shebang(script: &Path) -> bool {
    let first_line =
        File::open(script).ok().and_then(|it| BufReader::new(it).split(b'\n').next()?.ok());
    first_line.is_some_and(|line| line.starts_with(b"#!") && line.ends_with(b"\r"))
}

fn last_words(output: &mut File) -> Result<String> {
    let mut bytes = Vec::new();
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(SHOWN_OUTPUT)))?;
    output.take(SHOWN_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
