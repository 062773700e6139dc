//! A user's command as the slow test, run as C-Reduce and C-Vise run theirs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::{Access, access};
use shakedown_workers::{CapturedOutput, run_to_end};

use super::{Symptom, TestRun, Tester};
use crate::files::Files;
use crate::includes::Includes;
use crate::input::Input;
use crate::places::Sandbox;

/// How much of the end of a test's output a message shows, in bytes.
const SHOWN_OUTPUT: u64 = 1000;
/// A command with one of these is shell code, which says itself where the paths go.
const SHELL_MARKS: [char; 8] = ['|', '&', ';', '<', '>', '$', '`', '\n'];
/// What a shell exits with when it finds no such command.
const NOT_FOUND: i32 = 127;
const STRAY_PATH: &str = "it runs in a fresh folder, so other files need full paths";
const NO_PATH: &str = r#"it is shell code, to which no path is added; write "$@" for the paths"#;

pub(crate) struct Script<'a> {
    /// For `sh -c`. Paths reach it only as parameters, so no name is ever read as code.
    code: String,
    /// Its `$0`.
    anchor: OsString,
    /// What the command itself suggests as the cause of a failure.
    hint: Option<&'static str>,
    sandbox: Sandbox,
    includes: &'a Includes,
    abandon: &'a AtomicBool,
}

impl<'a> Script<'a> {
    pub(crate) fn new(command: &OsStr, input: &'a Input, abandon: &'a AtomicBool) -> Result<Self> {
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
            let paths = if is_shell_code(command) { "" } else { r#" "$@""# };
            (format!("{folder}{command}{paths}"), env::current_dir()?)
        };
        let names = Vec::from_iter((0..input.paths().len()).map(|file| input.places.name(file)));
        let is_stray = |path: &Path| {
            path.is_relative() && path.is_file() && !names.iter().any(|name| path.ends_with(name))
        };
        let is_named = words_of(command).any(|word| names.iter().any(|name| word.ends_with(name)));
        let has_paths = is_named || ["$@", "$*", "$1", "${"].iter().any(|it| code.contains(it));
        let has_stray_path = words_of(command).skip(1).any(is_stray);
        let hint = has_stray_path.then_some(STRAY_PATH).or((!has_paths).then_some(NO_PATH));
        let (includes, sandbox) =
            (&input.includes, input.places.sandbox(!input.includes.is_empty()));
        Ok(Self { code, anchor: anchor.into(), hint, sandbox, includes, abandon })
    }

    /// A header that nothing includes any more is empty, so that the script cannot count on it.
    fn write(&self, files: &Files, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder.join(&self.sandbox.current_folder))?;
        let in_use = self.includes.in_use(files);
        for (path, file) in &self.sandbox.copies {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(
                path,
                if in_use.contains(file) { self.includes.text(files, *file) } else { &[] },
            )?;
        }
        Ok(())
    }
}

impl Tester for Script<'_> {
    fn test(&mut self, files: &Files, time_limit: Duration) -> Result<TestRun> {
        let folder = tempfile::Builder::new().prefix("shakedown-").tempdir();
        let folder = folder.context("cannot create a folder for the test")?;
        let written = self.write(files, folder.path());
        written.with_context(|| format!("cannot write the case to {}", folder.path().display()))?;
        let output = CapturedOutput::new()?;
        let mut command = Command::new("/bin/sh");
        command
            .args([OsStr::new("-c"), OsStr::new(&self.code), &self.anchor])
            .args(self.sandbox.arguments.iter().map(|path| folder.path().join(path)))
            .current_dir(folder.path().join(&self.sandbox.current_folder))
            .stdin(Stdio::null())
            .stdout(output.sink()?)
            .stderr(output.sink()?);
        let status =
            run_to_end(&mut command, time_limit, self.abandon).context("cannot start /bin/sh")?;
        let ending = match status {
            Some(status) if status.success() => {
                let (symptom, report) =
                    (Some(Symptom::default()), output.last_words(SHOWN_OUTPUT)?);
                return Ok(TestRun { symptom, report, ..TestRun::default() });
            }
            Some(status) => {
                let hint = (status.code() == Some(NOT_FOUND)).then_some(STRAY_PATH).or(self.hint);
                format!("ended with {status}{}", hint.map_or(String::new(), |it| format!("; {it}")))
            }
            None => format!("was still running after {time_limit:?}; see `--timeout`"),
        };
        let report = format!("the test {ending}\n{}", output.last_words(SHOWN_OUTPUT)?);
        let is_timed_out = status.is_none();
        Ok(TestRun { is_timed_out, report: report.trim_end().to_owned(), ..TestRun::default() })
    }
}

/// Whether the paths of the case are left for `command` to place.
pub fn is_shell_code(command: &str) -> bool {
    command.contains(SHELL_MARKS)
}

/// All that may be the path of a file which the command of a test needs.
pub fn paths_in(command: &OsStr) -> impl Iterator<Item = PathBuf> {
    words_of(command).chain([Path::new(command)]).map(PathBuf::from)
}

/// The words of a command, any of which may name a file.
fn words_of(command: &OsStr) -> impl Iterator<Item = &Path> {
    let is_gap = |it: char| it.is_whitespace() || SHELL_MARKS.contains(&it) || "'\"".contains(it);
    let words = command.to_str().unwrap_or_default().split(is_gap);
    words.filter(|word| !word.is_empty()).map(Path::new)
}

fn has_crlf_shebang(script: &Path) -> bool {
    let first_line =
        File::open(script).ok().and_then(|it| BufReader::new(it).split(b'\n').next()?.ok());
    first_line.is_some_and(|line| line.starts_with(b"#!") && line.ends_with(b"\r"))
}
