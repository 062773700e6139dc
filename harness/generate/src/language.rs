//! The sets of versions that a case's own is drawn from.

use arbitrary::Unstructured;

use crate::Version;
use crate::choices::Choices;

/// The versions that the cases of a profile are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// GLSL 4.50.
    Desktop,
    /// GLSL ES 3.10 or 3.20.
    Es,
    /// `Desktop`, or one time in four `Es`.
    DesktopOrEs,
    /// From GLSL 1.10 and GLSL ES 1.00 on.
    AnyVersion,
    /// GLSL 4.50 or 4.60 for Vulkan, with its extensions.
    Vulkan,
}

/// The versions that have most come up most.
const DESKTOP_NUMBERS: [u16; 16] =
    [450, 450, 450, 450, 440, 440, 430, 420, 410, 400, 330, 150, 140, 130, 120, 110];
const ES_NUMBERS: [u16; 6] = [320, 320, 310, 300, 300, 100];

impl Language {
    /// The version of the [`Program`](crate::Program) that `bytes` give. Only the first two count.
    pub fn version_for(self, bytes: &[u8]) -> Version {
        self.version(&mut Choices(&mut Unstructured::new(bytes)))
    }

    /// Decides between `Desktop` and `Es`, for a generator that reads other choices before the
    /// version.
    pub(crate) fn settled(self, choices: &mut Choices) -> Self {
        match self {
            Self::DesktopOrEs if choices.one_in(4) => Self::Es,
            Self::DesktopOrEs => Self::Desktop,
            Self::Desktop | Self::Es | Self::AnyVersion | Self::Vulkan => self,
        }
    }

    pub(crate) fn version(self, choices: &mut Choices) -> Version {
        match self {
            Self::Desktop => Version::desktop(450),
            Self::Es => Version::es(choices.pick(&[310, 320])),
            Self::Vulkan => Version::vulkan(choices.pick(&[450, 460])),
            Self::DesktopOrEs => self.settled(choices).version(choices),
            Self::AnyVersion if choices.one_in(3) => Version::es(choices.pick(&ES_NUMBERS)),
            Self::AnyVersion => Version::desktop(choices.pick(&DESKTOP_NUMBERS)),
        }
    }
}
