//! What a worker and its parent say to each other.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};
use shakedown_targets::{Description, Recipe, Target};
use shakedown_test_files::ShaderTest;
use shakedown_verdict::{Failure, Level, Step, Verdict};

use crate::question::{Answer, Question};
use crate::{Features, Firings};

/// Where a case comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Case {
    /// The program that this seed gives in the profile of this name.
    Generated { seed: u64, profile: String },
    /// The test that the cargo-fuzz target of this name makes of these bytes.
    FuzzInput { fuzz_target: String, bytes: Vec<u8> },
    /// A test file's path, which need not be Unicode.
    File(OsString),
    /// A test that is not run: the worker finds its features.
    FeaturesOf(CaseFile),
    /// A test that is not run: the worker tells how to see its failure without Shakedown.
    RecipeFor { file: CaseFile, failure: Box<Failure> },
    /// No test: the worker answers it.
    Question(Box<Question>),
    /// No case: the worker only opens the target.
    Nothing,
}

/// One case on one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub case: Case,
    pub target: Target,
}

/// A generated case, as a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseFile {
    pub text: String,
    pub extension: String,
}

impl CaseFile {
    pub(crate) fn of(test: &ShaderTest) -> Self {
        Self { text: test.to_string(), extension: test.extension().into() }
    }
}

/// What became of the edits of scripts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct EditTally {
    pub applied: u64,
    pub refused: u64,
}

/// From a worker. It says what it is about to do, since it may not live to say so afterwards.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    /// It has opened its target.
    Opened(Description),
    /// It cannot: why, and what to do.
    Missing(String),
    /// The generated case that it works on from here on.
    Case(CaseFile),
    Step(Step),
    Level(Option<Level>),
    Edits(EditTally),
    Firings(Firings),
    Features(Features),
    Recipe(Recipe),
    Answer(Box<Answer>),
    Panicked {
        message: String,
        file: String,
        line: u32,
    },
    Done(Verdict),
}
