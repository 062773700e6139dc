//! The worker's side: runs jobs from standard input, and reports on standard output.

use std::fs::File;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};
use std::{io, panic, process, thread};

use anyhow::{Context, Result};
use rustix::process::{Signal, getpid, kill_process_group};
use shakedown_cases::TestFile;
use shakedown_oracles::{Choices, Fired, FuzzTarget, Observer, Oracle, Pass, Profile};
use shakedown_targets::{Recipe, Target};
use shakedown_verdict::{Failure, Kind, Step, Verdict};

use crate::protocol::{Case, CaseFile, EditTally, Job, Message, send};
use crate::step_file::StepFile;
use crate::{Features, Firings, outside};

/// The usual size of a main thread's stack, so that what overflows here overflows for users too.
const STACK_SIZE: usize = 8 << 20;
/// A runaway allocation must end the worker, not the machine.
const MEMORY_LIMIT: u64 = 4 << 30;

/// What was standard output. Whatever a driver prints there goes to standard error instead.
static PARENT: OnceLock<Mutex<File>> = OnceLock::new();

/// Serves jobs of one target until standard input ends, with `passes` as the optimiser of the target `self`.
/// The process should then exit, even if a job still runs: its parent has gone.
pub fn serve(passes: &'static [Pass]) -> Result<()> {
    let parent = io::stdout().as_fd().try_clone_to_owned()?;
    PARENT.get_or_init(|| Mutex::new(parent.into()));
    rustix::stdio::dup2_stdout(io::stderr())?;
    panic::set_hook(Box::new(|info| {
        let (file, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
        let message = info.payload_as_str().unwrap_or("panicked").to_owned();
        report(&Message::Panicked { message, file: file.to_owned(), line });
        process::exit(1);
    }));
    let (sender, jobs) = mpsc::channel::<Job>();
    thread::Builder::new().name("case".into()).stack_size(STACK_SIZE).spawn(move || {
        let (mut session, step_file) = (None, StepFile::from_parent());
        for (index, job) in jobs.into_iter().enumerate() {
            if index == 0 {
                limit_memory(&job.target);
            }
            if answer_question(&job) {
                report(&Message::Done(Verdict::Pass));
                continue;
            }
            let Some(target) = job.target.own() else {
                report(&outside::run(&job, &mut session));
                continue;
            };
            let oracle = Oracle { target, passes, ..Oracle::default() };
            let mut reporter = Reporter { step_file: step_file.as_ref(), ..Reporter::default() };
            let verdict = run(&job.case, &oracle, &mut reporter);
            report(&Message::Firings(reporter.firings));
            report(&Message::Done(verdict));
        }
    })?;
    for line in io::stdin().lines() {
        sender.send(serde_json::from_str(&line?).context("this is not a job")?)?;
    }
    // No parent is left to end a tool that hangs. This fails unless a parent made it a group.
    let _ = kill_process_group(getpid(), Signal::KILL);
    Ok(())
}

/// Tells whether the job only asks about a case, which needs no open target.
fn answer_question(job: &Job) -> bool {
    let answer = match &job.case {
        Case::FeaturesOf(CaseFile { text, extension }) => {
            Reporter::default().step(&Step::Features);
            let test = TestFile::parse(text, extension).ok().flatten();
            test.map(|test| Message::Features(Features::of(&test)))
        }
        Case::RecipeFor { file, failure } => {
            Reporter::default().step(&Step::Recipe);
            Recipe::new(&job.target, &file.text, &file.extension, failure).map(Message::Recipe)
        }
        _ => return false,
    };
    answer.iter().for_each(report);
    true
}

/// Drivers reserve far more address space than they use, so only writable memory counts.
fn limit_memory(target: &Target) {
    if target.limits_memory() {
        // Best effort: a stricter limit may be in force, and not every system has this one.
        let _ = rlimit::Resource::DATA.set(MEMORY_LIMIT, MEMORY_LIMIT);
    }
}

fn run(case: &Case, oracle: &Oracle, reporter: &mut Reporter) -> Verdict {
    match case {
        Case::Generated { seed, profile } => {
            let profile =
                Profile::from_name(profile).expect("the parent names only known profiles");
            oracle.check_generated(&Choices::for_seed(&[profile], *seed), reporter)
        }
        Case::FuzzInput { fuzz_target, bytes } => FuzzTarget::from_name(fuzz_target)
            .expect("the parent names only known fuzz targets")
            .check(bytes, oracle, reporter),
        Case::File(path) => run_file(Path::new(path), oracle, reporter),
        Case::Nothing | Case::FeaturesOf(_) | Case::RecipeFor { .. } => Verdict::Pass,
    }
}

fn run_file(path: &Path, oracle: &Oracle, reporter: &mut Reporter) -> Verdict {
    reporter.step(&Step::Read);
    match TestFile::read(path) {
        Ok(Some(test)) => oracle.check_file(&test, reporter),
        Ok(None) => {
            Verdict::Skip("not a .shader_test, a .cfg_test or a shader with `[config]`".into())
        }
        Err(error) => Failure::new(Kind::BadTest, &Step::Read, error.to_string()).into(),
    }
}

pub(crate) fn report(message: &Message) {
    let parent = PARENT.get().expect("`serve` sets it first");
    if send(&mut *parent.lock().unwrap_or_else(PoisonError::into_inner), message).is_err() {
        // Nobody is listening any more.
        process::exit(1);
    }
}

#[derive(Default)]
pub(crate) struct Reporter<'a> {
    /// Takes every step but the first, which starts the parent's stopwatch.
    step_file: Option<&'a StepFile>,
    has_begun: bool,
    /// These wait for the end of the case, to keep the messages few.
    firings: Firings,
}

impl Observer for Reporter<'_> {
    fn case(&mut self, text: &str, extension: &str) {
        report(&Message::Case(CaseFile { text: text.to_owned(), extension: extension.to_owned() }));
    }

    fn step(&mut self, step: &Step) {
        match self.step_file {
            Some(file) if self.has_begun => file.write(step).expect("the parent made room for it"),
            _ => report(&Message::Step(step.clone())),
        }
        self.has_begun = true;
    }

    fn fired(&mut self, pass: &Pass, rules: &Fired) {
        self.firings.record(pass, rules);
    }

    fn edits(&mut self, applied: usize, refused: usize) {
        report(&Message::Edits(EditTally { applied: applied as u64, refused: refused as u64 }));
    }
}
