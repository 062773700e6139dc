//! What the reducer and its helper say to each other: one JSON value a line, and one reply to each
//! request. Both ends are the same binary, so it has no version.

use serde::{Deserialize, Serialize};

use super::rules::{Level, Rules};
use crate::files::Files;

/// A request that starts something brings all that it needs, so a new helper can answer it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// Raises the rules to this level if the original gets that far.
    Survey(Rules, Files, Level),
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
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Surveyed(Box<Rules>),
    /// With whether its expected results have changed.
    Tidied(Option<(Files, bool)>),
    Candidate(Option<Files>),
    /// A round begins.
    Round,
    /// The typed steps are over.
    Shrunk {
        is_minimal: bool,
    },
}
