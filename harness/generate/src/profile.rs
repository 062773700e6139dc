//! The kinds of program that can be generated.

use std::fmt;

use crate::choices::Choices;

/// A kind of program: its language version, its stages and what it is meant to stress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// One desktop GLSL 4.50 compute shader.
    Compute,
    /// One GLSL ES 3.10 or 3.20 compute shader, with precision qualifiers.
    Es,
    /// As `Compute`, in the part of the language that a young compiler such as naga has.
    Basic,
}

impl Profile {
    pub(crate) fn version(self, choices: &mut Choices) -> Version {
        match self {
            Self::Compute | Self::Basic => Version::Desktop450,
            Self::Es => choices.pick(&[Version::Es310, Version::Es320]),
        }
    }
}

/// A version of the language. It displays as what follows `#version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Desktop450,
    Es310,
    Es320,
}

impl Version {
    /// The value of `__VERSION__`.
    pub fn number(self) -> u16 {
        match self {
            Self::Desktop450 => 450,
            Self::Es310 => 310,
            Self::Es320 => 320,
        }
    }

    /// Whether it is one of GLSL ES.
    pub fn is_es(self) -> bool {
        self != Self::Desktop450
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number(), if self.is_es() { " es" } else { "" })
    }
}
