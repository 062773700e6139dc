//! What a run has made of its corpus. The names are stored in campaign folders.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::firings::add_counts;

/// A tool may say anything, and there is a detail for each of many files.
const MAX_DETAIL: usize = 300;

/// Why a file gives no case, or no mutants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    NotAShader,
    Unreadable,
    NoStage,
    Invalid,
    BadTest,
    Unsupported,
    Undefined,
    ReferenceFails,
    Inconclusive,
    NoOutput,
    Crash,
    Timeout,
    TargetSkips,
    NotMutated,
}

impl Cause {
    /// Its name, and what that means.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NotAShader => ("not-a-shader", "not named as a shader or a test"),
            Self::Unreadable => ("unreadable", "unreadable"),
            Self::NoStage => ("no-stage", "of no known stage"),
            Self::Invalid => ("invalid", "invalid"),
            Self::BadTest => ("bad-test", "malformed as a test"),
            Self::Unsupported => ("unsupported", "in need of what Shakedown lacks"),
            Self::Undefined => ("undefined", "undefined"),
            Self::ReferenceFails => ("reference-fails", "failed by the reference"),
            Self::Inconclusive => ("inconclusive", "inconclusive on the reference"),
            Self::NoOutput => ("no-output", "with no output to compare"),
            Self::Crash => ("crash", "crashing Shakedown"),
            Self::Timeout => ("timeout", "too slow for Shakedown"),
            Self::TargetSkips => ("target-skips", "skipped by the target"),
            Self::NotMutated => ("not-mutated", "run, but not mutated"),
        }
    }

    /// With the start of `detail`.
    pub(crate) fn because(self, detail: impl fmt::Display) -> Trouble {
        let detail = detail.to_string();
        let line = detail.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        Trouble { cause: self, detail: line.chars().take(MAX_DETAIL).collect() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Trouble {
    pub(crate) cause: Cause,
    pub(crate) detail: String,
}

/// A run's corpus, and what became of its files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CorpusUse {
    /// As the user has given them.
    pub paths: Vec<String>,
    pub(crate) fingerprint: String,
    /// Those that may be shaders or tests.
    pub files: u64,
    /// Those that their names rule out.
    pub other_files: u64,
    pub targets: BTreeMap<String, TargetUse>,
}

/// What became of the files on one target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetUse {
    /// The others have had no turn.
    pub read: u64,
    /// Those that give no case, the commonest cause first.
    pub unused: Vec<Troubled>,
    /// Those that give a case, but no mutants.
    pub not_mutated: Option<Troubled>,
}

/// The files that have one cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Troubled {
    pub cause: String,
    pub meaning: String,
    pub count: u64,
    /// One of them, and what is the matter with it.
    pub example: String,
    pub detail: String,
}

impl TargetUse {
    pub fn unused_files(&self) -> u64 {
        self.unused.iter().map(|it| it.count).sum()
    }

    pub fn causes(&self) -> impl Iterator<Item = &Troubled> {
        self.unused.iter().chain(&self.not_mutated)
    }
}

/// An indented line for each cause, each after a line break.
impl fmt::Display for TargetUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.causes().try_for_each(|Troubled { meaning, count, example, detail, .. }| {
            let such_as = if *count > 1 { ", such as" } else { ":" };
            write!(f, "\n  {count} {meaning}{such_as} {example}: {detail}")
        })
    }
}

/// The part of a [`Tally`](crate::Tally) that comes of a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CorpusTally {
    pub originals: u64,
    pub mutants: u64,
    /// How many mutants have each kind of mutation.
    pub mutations: BTreeMap<String, u64>,
    /// The mutants that were given up, by cause. They are no programs.
    pub dropped: BTreeMap<String, u64>,
}

impl CorpusTally {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn add(&mut self, Self { originals, mutants, mutations, dropped }: Self) {
        self.originals += originals;
        self.mutants += mutants;
        add_counts(&mut self.mutations, mutations);
        add_counts(&mut self.dropped, dropped);
    }
}
