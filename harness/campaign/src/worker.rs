//! The worker's side: runs jobs from standard input, and reports on standard output.

use std::path::Path;
use std::sync::mpsc;
use std::{io, panic, process, thread};

use anyhow::{Context, Result};
use shakedown_cases::TestFile;
use shakedown_oracles::{
    Choices, Failure, FuzzTarget, Kind, Observer, Oracle, Pass, Profile, Verdict,
};

use crate::protocol::{Case, CaseFile, EditTally, Job, Message, send};

/// The usual size of a main thread's stack, so that what overflows here overflows for users too.
const STACK_SIZE: usize = 8 << 20;
/// A runaway allocation must end the worker, not the machine.
const ADDRESS_SPACE_LIMIT: u64 = 4 << 30;

/// Serves jobs until standard input ends, with `passes` as the optimiser of the target `self`.
/// The process should then exit, even if a job still runs: its parent has gone.
pub fn serve(passes: &'static [Pass]) -> Result<()> {
    // Best effort: a stricter limit may be in force, and not every system has this one.
    let _ = rlimit::Resource::AS.set(ADDRESS_SPACE_LIMIT, ADDRESS_SPACE_LIMIT);
    panic::set_hook(Box::new(|info| {
        let (file, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
        let message = info.payload_as_str().unwrap_or("panicked").to_owned();
        report(&Message::Panicked { message, file: file.to_owned(), line });
        process::exit(1);
    }));
    let (sender, jobs) = mpsc::channel::<Job>();
    thread::Builder::new().name("case".into()).stack_size(STACK_SIZE).spawn(move || {
        for job in jobs {
            let oracle = Oracle { target: job.target, passes };
            report(&Message::Done(run(&job.case, &oracle)));
        }
    })?;
    for line in io::stdin().lines() {
        sender.send(serde_json::from_str(&line?).context("this is not a job")?)?;
    }
    Ok(())
}

fn run(case: &Case, oracle: &Oracle) -> Verdict {
    match case {
        Case::Generated { seed, profile } => {
            let profile =
                Profile::from_name(profile).expect("the parent names only known profiles");
            oracle.check_generated(&Choices::for_seed(&[profile], *seed), &mut Reporter)
        }
        Case::FuzzInput { fuzz_target, bytes } => FuzzTarget::from_name(fuzz_target)
            .expect("the parent names only known fuzz targets")
            .check(bytes, oracle, &mut Reporter),
        Case::File(path) => run_file(Path::new(path), oracle),
    }
}

fn run_file(path: &Path, oracle: &Oracle) -> Verdict {
    Reporter.step("read");
    match TestFile::read(path) {
        Ok(Some(test)) => oracle.check_file(&test, &mut Reporter),
        Ok(None) => {
            Verdict::Skip("not a .shader_test, a .cfg_test or a shader with `[config]`".into())
        }
        Err(error) => Failure::new(Kind::BadTest, "read", error.to_string()).into(),
    }
}

fn report(message: &Message) {
    if send(&mut io::stdout().lock(), message).is_err() {
        // Nobody is listening any more.
        process::exit(1);
    }
}

struct Reporter;

impl Observer for Reporter {
    fn case(&mut self, text: &str, extension: &str) {
        report(&Message::Case(CaseFile { text: text.to_owned(), extension: extension.to_owned() }));
    }

    fn step(&mut self, name: &str) {
        report(&Message::Step(name.to_owned()));
    }

    fn edits(&mut self, applied: usize, refused: usize) {
        report(&Message::Edits(EditTally { applied: applied as u64, refused: refused as u64 }));
    }
}
