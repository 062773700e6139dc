//! Shakedown's own two implementations of GLSL.

use serde::{Deserialize, Serialize};
use shakedown_generate::{MeetsNeeds, Need};

/// Which of the two runs a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Implementation {
    Compiler,
    Reference,
}

impl Implementation {
    pub const ALL: [Self; 2] = [Self::Compiler, Self::Reference];

    /// The name on the command line and in campaign folders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compiler => "self",
            Self::Reference => "reference",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Compiler => "Shakedown's compiler, checked after every step",
            Self::Reference => "the interpreter that detects undefined behaviour",
        }
    }
}

impl MeetsNeeds for Implementation {
    fn meets(&self, need: Need) -> bool {
        match need {
            Need::RunDesktop | Need::RunBasic | Need::RunEs | Need::Preprocess | Need::Draw => true,
            Need::Check | Need::Link | Need::TakeIr => *self == Self::Compiler,
            Need::RunVulkan | Need::DrawVulkan => true,
        }
    }
}
