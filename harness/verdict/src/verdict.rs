//! What an oracle or a target answers.

use serde::{Deserialize, Serialize};

use crate::{Failure, Kind};

/// The outcome of one case on one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Pass,
    Fail(Failure),
    /// The shader has undefined behaviour: its line and cause.
    Undefined(String),
    /// The specification allows both a pass and a failure, or the run was too long: why.
    Inconclusive(String),
    /// A fault of the environment, which says nothing of this case and which later ones would
    /// repeat. Its status is that of an inconclusive case.
    BrokenEnvironment(String),
    /// The case needs something that is not implemented: its name.
    Skip(String),
}

impl Verdict {
    /// The `status` of `shakedown test --json`.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail(Failure { kind: Kind::Crash, .. }) => "crash",
            Self::Fail(Failure { kind: Kind::Timeout, .. }) => "timeout",
            Self::Fail(_) => "fail",
            Self::Undefined(_) => "undefined",
            Self::Inconclusive(_) | Self::BrokenEnvironment(_) => "inconclusive",
            Self::Skip(_) => "skip",
        }
    }

    /// The `detail` of `shakedown test --json`.
    pub fn detail(&self) -> String {
        match self {
            Self::Pass => String::new(),
            Self::Fail(failure) => failure.to_string(),
            Self::Undefined(why) | Self::Inconclusive(why) | Self::Skip(why) => why.clone(),
            Self::BrokenEnvironment(error) => format!("the environment is broken: {error}"),
        }
    }

    /// The detail, if the environment is broken.
    pub fn breakage(&self) -> Option<String> {
        matches!(self, Self::BrokenEnvironment(_)).then(|| self.detail())
    }
}

impl From<Failure> for Verdict {
    fn from(failure: Failure) -> Self {
        Self::Fail(failure)
    }
}
