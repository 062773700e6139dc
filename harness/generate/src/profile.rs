//! The kinds of program that can be generated.

use arbitrary::Unstructured;

use crate::Version;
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
    /// A vertex, perhaps a geometry, and a fragment stage, in any version.
    Graphics,
}

/// The versions that have most come up most.
const DESKTOP_NUMBERS: [u16; 16] =
    [450, 450, 450, 450, 440, 440, 430, 420, 410, 400, 330, 150, 140, 130, 120, 110];
const ES_NUMBERS: [u16; 6] = [320, 320, 310, 300, 300, 100];

impl Profile {
    /// The version of the program that `bytes` give. Only the first two bytes count.
    pub fn version_for(self, bytes: &[u8]) -> Version {
        self.version(&mut Choices(&mut Unstructured::new(bytes)))
    }

    pub(crate) fn version(self, choices: &mut Choices) -> Version {
        match self {
            Self::Compute | Self::Basic => Version::desktop(450),
            Self::Es => Version::es(choices.pick(&[310, 320])),
            Self::Graphics if choices.one_in(3) => Version::es(choices.pick(&ES_NUMBERS)),
            Self::Graphics => Version::desktop(choices.pick(&DESKTOP_NUMBERS)),
        }
    }
}
