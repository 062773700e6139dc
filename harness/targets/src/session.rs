//! A target that has been opened, and gives verdicts.

use std::path::Path;

use anyhow::Result;
use shakedown_cases::{ReadError, TestFile};
use shakedown_oracles::{Choices, FuzzTarget, Observer};
use shakedown_test_files::read_text;
use shakedown_verdict::{Failure, Kind, Step, Verdict};

/// What [`Target::open`](crate::Target::open) gives. A thread can have only one.
///
/// It tells its observer of each step before it takes it, so that a crash or a hang can be blamed.
pub trait Session {
    /// Runs `test`, which was read from `text`.
    fn check(&mut self, test: &TestFile, text: &str, observer: &mut dyn Observer) -> Verdict;

    /// Generates a case that suits the target, and runs it.
    fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict;

    /// An error is a tool that refuses even trivial input. Later refusals are each checked anyway, so
    /// once for a run is enough. Each step has the time limit of a case.
    fn check_setup(&self, _observer: &mut dyn Observer) -> Result<()> {
        Ok(())
    }

    fn check_file(&mut self, path: &Path, observer: &mut dyn Observer) -> Verdict {
        match read_text(path) {
            Ok(text) => check_text(&text, &TestFile::extension_of(path), |test| {
                self.check(test, &text, observer)
            }),
            Err(error) => unreadable(&error.into()),
        }
    }

    /// Runs the test that a cargo-fuzz target makes of `bytes`.
    fn check_fuzz_input(
        &mut self,
        _fuzz_target: &FuzzTarget,
        _bytes: &[u8],
        _observer: &mut dyn Observer,
    ) -> Verdict {
        Verdict::Skip("inputs of cargo-fuzz on this target".into())
    }
}

/// Runs what a generator has `made`, under the `comment` if there is one.
pub(crate) fn check_made(
    session: &mut dyn Session,
    made: Result<TestFile, Verdict>,
    comment: Option<String>,
    observer: &mut dyn Observer,
) -> Verdict {
    check_made_with(made, comment, observer, |test, text, observer| {
        session.check(test, text, observer)
    })
}

/// The case goes through its text, so that a stored case is exactly what ran.
pub(crate) fn check_made_with(
    made: Result<TestFile, Verdict>,
    comment: Option<String>,
    observer: &mut dyn Observer,
    check: impl FnOnce(&TestFile, &str, &mut dyn Observer) -> Verdict,
) -> Verdict {
    let test = match made {
        Ok(test) => test,
        Err(verdict) => return verdict,
    };
    let text = match comment {
        Some(comment) => test.with_comment(&comment),
        None => test.to_string(),
    };
    observer.case(&text, test.extension());
    check_text(&text, test.extension(), |test| check(test, &text, observer))
}

fn check_text(text: &str, extension: &str, check: impl FnOnce(&TestFile) -> Verdict) -> Verdict {
    match TestFile::parse(text, extension) {
        Ok(Some(test)) => check(&test),
        Ok(None) => Verdict::Skip("a file that holds no test".into()),
        Err(error) => unreadable(&error.into()),
    }
}

pub(crate) fn unreadable(error: &ReadError) -> Verdict {
    Failure::new(Kind::BadTest, &Step::Read, error.to_string()).into()
}
