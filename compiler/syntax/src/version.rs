//! Language versions and profiles.

use std::fmt;

/// The flavour of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    /// Desktop GLSL 1.40 and later, without the fixed-function features.
    Core,
    /// Desktop GLSL with the fixed-function features. Every version before 1.40 has them.
    Compatibility,
    /// GLSL ES.
    Es,
}

/// A language version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// The number as `#version` gives it, such as 450.
    pub number: u16,
    /// The profile, stated or implied.
    pub profile: Profile,
}

impl Version {
    /// The numbers of desktop GLSL.
    pub const DESKTOP_NUMBERS: [u16; 13] =
        [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
    /// The numbers of GLSL ES.
    pub const ES_NUMBERS: [u16; 4] = [100, 300, 310, 320];

    /// Desktop GLSL, in the profile that `#version` implies when it names none.
    pub const fn desktop(number: u16) -> Self {
        Self { number, profile: if number < 140 { Profile::Compatibility } else { Profile::Core } }
    }

    /// GLSL ES.
    pub const fn es(number: u16) -> Self {
        Self { number, profile: Profile::Es }
    }

    /// Whether this is GLSL ES.
    pub const fn is_es(self) -> bool {
        matches!(self.profile, Profile::Es)
    }

    /// Whether this is at least desktop version `desktop` or ES version `es`. See [`NEVER`].
    pub const fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.is_es() { es } else { desktop }
    }

    /// Whether `#line` gives the number of the next line. Before GLSL 3.30 it gave that of its own.
    pub(crate) const fn line_numbers_next_line(self) -> bool {
        self.at_least(330, 100)
    }

    /// The `#version` line that selects this version, without a line ending.
    pub fn directive(self) -> String {
        let profile = match self.profile {
            Profile::Es if self.number > 100 => " es",
            Profile::Compatibility if self.number >= 150 => " compatibility",
            Profile::Es | Profile::Compatibility | Profile::Core => "",
        };
        format!("#version {}{profile}", self.number)
    }
}

/// A version number that no version reaches.
pub const NEVER: u16 = u16::MAX;

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let language = if self.is_es() { "GLSL ES" } else { "GLSL" };
        write!(formatter, "{language} {}.{:02}", self.number / 100, self.number % 100)
    }
}
