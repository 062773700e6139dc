//! What the reducer and its analyzer say to each other: one reply to each request.

use serde::{Deserialize, Serialize};

use super::reach::Reach;
use super::rules::{Level, Rules};
use crate::files::Files;

/// A request that starts something brings all that it needs, so a new analyzer can answer it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// Raises the rules to this level if the original gets that far.
    Survey(Rules, Files, Level),
    /// Asks how much of a case the typed steps can work on.
    Reach(Rules, Files),
    /// Takes out of the original what keeps it from compiling.
    Mend(Rules, Files),
    /// Asks for cases that would be better to start from than the original.
    Substitute(Rules, Files),
    /// Writes the original as the typed steps would.
    Tidy(Rules, Files),
    /// Checks a candidate.
    Admit(Rules, Files),
    /// Starts the typed steps, which go in rounds.
    Shrink(Rules, Files),
    /// Asks for the round's next candidate.
    Next,
    /// Ends the round, with the position of the candidate that won.
    Chosen(Option<usize>),
    /// Asks what has kept the steps from finishing with this result.
    Review(Rules, Files),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Surveyed(Box<Rules>),
    Reach(Reach),
    /// With why nothing can be done if none of them is interesting.
    Substitutes(Vec<Files>, Option<String>),
    /// With whether its expected results have changed.
    Tidied(Option<(Files, bool)>),
    Candidate(Option<Files>),
    /// A round begins.
    Round,
    /// The typed steps are over.
    Shrunk {
        is_minimal: bool,
    },
    Shortfalls(Vec<String>),
}
