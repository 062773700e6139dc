//! The worker's side: runs jobs, and reports on them.

use std::path::Path;
use std::sync::mpsc::Receiver;
use std::{panic, process};

use anyhow::Result;
use shakedown_cases::TestFile;
use shakedown_oracles::{Choices, Fired, FuzzTarget, Observer, Pass, Profile};
use shakedown_targets::{Recipe, Session, Target};
use shakedown_verdict::{Level, Step, Verdict};
use shakedown_workers::{MemoryLimit, Parent, StepFile};

use crate::protocol::{Case, CaseFile, EditTally, Job, Message};
use crate::{Features, Firings};

/// The usual size of a main thread's stack, so that what overflows here overflows for users too.
const STACK_SIZE: usize = 8 << 20;

/// Serves jobs of one target until standard input ends, with `passes` as the optimiser of the target `self`.
/// The process should then exit, even if a job still runs: its parent has gone.
pub fn serve(passes: &'static [Pass]) -> Result<()> {
    shakedown_workers::serve(STACK_SIZE, move |jobs: Receiver<Job>, parent| {
        report_panics(parent);
        let mut session = None;
        for (index, Job { case, target }) in jobs.into_iter().enumerate() {
            if index == 0 && target.limits_memory() {
                MemoryLimit::Writable.apply();
            }
            if answer_question(&case, &target, parent) {
                parent.send(&Message::Done(Verdict::Pass));
                continue;
            }
            // Each step of a third party gets the whole time limit, so the parent must hear of it.
            let step_file = parent.step_file().filter(|_| !target.is_third_party());
            let firings = target.is_our_compiler().then(Firings::default);
            let mut reporter = Reporter { parent, step_file, has_begun: false, firings };
            let verdict = open(&mut session, &target, passes, parent)
                .and_then(|session| run(&case, session, &mut reporter));
            if let Some(firings) = reporter.firings.filter(|it| !it.is_empty()) {
                parent.send(&Message::Firings(firings));
            }
            parent
                .send(&verdict.map_or_else(|why| Message::Missing(why.to_string()), Message::Done));
        }
    })
}

fn report_panics(parent: &'static Parent<Message>) {
    panic::set_hook(Box::new(|info| {
        let (file, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
        let message = info.payload_as_str().unwrap_or("panicked").to_owned();
        parent.send(&Message::Panicked { message, file: file.to_owned(), line });
        process::exit(1);
    }));
}

/// Tells whether the job only asks about a case, which needs no open target.
fn answer_question(case: &Case, target: &Target, parent: &Parent<Message>) -> bool {
    let answer = match case {
        Case::FeaturesOf(CaseFile { text, extension }) => {
            parent.send(&Message::Step(Step::Features));
            let test = TestFile::parse(text, extension).ok().flatten();
            test.map(|test| Message::Features(Features::of(&test)))
        }
        Case::RecipeFor { file, failure } => {
            parent.send(&Message::Step(Step::Recipe));
            Recipe::new(target, &file.text, &file.extension, failure).map(Message::Recipe)
        }
        Case::Question(question) => {
            Some(Message::Answer(question.answer(&|message| parent.send(&message)).into()))
        }
        _ => return false,
    };
    answer.inspect(|answer| parent.send(answer));
    true
}

/// The first job opens the target.
fn open<'a>(
    slot: &'a mut Option<Box<dyn Session>>,
    target: &Target,
    passes: &'static [Pass],
    parent: &Parent<Message>,
) -> Result<&'a mut dyn Session> {
    let session = match slot.take() {
        Some(session) => session,
        None => {
            let (session, description) = target.open(passes)?;
            parent.send(&Message::Opened(description));
            session
        }
    };
    Ok(&mut **slot.insert(session))
}

/// An error is a target that is not fit for use.
fn run(case: &Case, session: &mut dyn Session, reporter: &mut Reporter) -> Result<Verdict> {
    Ok(match case {
        Case::Generated { seed, profile } => {
            let profile =
                Profile::from_name(profile).expect("the parent names only known profiles");
            session.check_generated(&Choices::for_seed(&[profile], *seed), reporter)
        }
        Case::FuzzInput { fuzz_target, bytes } => {
            let fuzz_target = FuzzTarget::from_name(fuzz_target)
                .expect("the parent names only known fuzz targets");
            session.check_fuzz_input(&fuzz_target, bytes, reporter)
        }
        Case::File(path) => {
            reporter.step(&Step::Read);
            session.check_file(Path::new(path), reporter)
        }
        Case::Nothing => session.check_setup(reporter).map(|()| Verdict::Pass)?,
        Case::FeaturesOf(_) | Case::RecipeFor { .. } | Case::Question(_) => Verdict::Pass,
    })
}

struct Reporter<'a> {
    parent: &'a Parent<Message>,
    /// Takes every step but the first, which starts the parent's stopwatch.
    step_file: Option<&'a StepFile>,
    has_begun: bool,
    /// These wait for the end of the case, to keep the messages few. There are none for other
    /// targets, which run Shakedown's passes only to make a case or to lay the blame.
    firings: Option<Firings>,
}

impl Observer for Reporter<'_> {
    fn case(&mut self, text: &str, extension: &str) {
        self.parent.send(&Message::Case(CaseFile {
            text: text.to_owned(),
            extension: extension.to_owned(),
        }));
    }

    fn step(&mut self, step: &Step) {
        match self.step_file {
            Some(file) if self.has_begun => {
                file.write(step.name()).expect("the parent made room for it")
            }
            _ => self.parent.send(&Message::Step(step.clone())),
        }
        self.has_begun = true;
    }

    fn level(&mut self, level: Option<Level>) {
        self.parent.send(&Message::Level(level));
    }

    fn fired(&mut self, pass: &Pass, rules: &Fired) {
        if let Some(firings) = &mut self.firings {
            firings.record(pass, rules);
        }
    }

    fn edits(&mut self, applied: usize, refused: usize) {
        self.parent
            .send(&Message::Edits(EditTally { applied: applied as u64, refused: refused as u64 }));
    }
}
