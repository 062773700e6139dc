//! What sets a failure apart from others of its kind and step.

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) const NO_MESSAGE: &str = "no message";
pub(crate) const DEVICE_LOST: &str = "the device is lost";
pub(crate) const NO_PIPELINE: &str = "the driver makes no pipeline: ";

/// The last part of a signature. It holds nothing that is particular to the case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The kind and the step are all that is known.
    #[default]
    None,
    /// The words of a tool or an oracle.
    Message(String),
    /// A tool refused, and printed nothing.
    NoMessage,
    /// A process died, and printed nothing: how it ended.
    SilentDeath(String),
    /// A process got a signal that it did not raise itself: its status.
    Signal(String),
    /// A driver has reported a crash, and lived through it.
    DeviceLost,
    /// A driver refused a module: the name of its error, which is all that it gives.
    NoPipeline(String),
}

impl Cause {
    /// These very words, which must hold nothing particular to the case.
    pub fn verbatim(words: String) -> Self {
        if words.is_empty() { Self::None } else { Self::Message(words) }
    }

    /// The first line of `message`, less its numbers and quoted names.
    pub fn gist(message: &str) -> String {
        let line = message.lines().next().unwrap_or_default();
        let unquoted = line.split(['`', '"']).step_by(2).collect::<Vec<_>>().join("_");
        let mut gist = String::new();
        for character in unquoted.chars() {
            if !character.is_ascii_digit() {
                gist.push(character);
            } else if !gist.ends_with('#') {
                gist.push('#');
            }
        }
        gist
    }

    /// Whether it is a message with any of these phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        matches!(self, Self::Message(words) if phrases.iter().any(|it| words.contains(it)))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Message(words) | Self::Signal(words) => f.write_str(words),
            Self::NoMessage => f.write_str(NO_MESSAGE),
            Self::SilentDeath(ending) => write!(f, "{ending}: {NO_MESSAGE}"),
            Self::DeviceLost => f.write_str(DEVICE_LOST),
            Self::NoPipeline(error) => write!(f, "{NO_PIPELINE}{error}"),
        }
    }
}
