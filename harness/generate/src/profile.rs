//! The kinds of program that can be generated.

/// A kind of program: its language version, its stages and what it is meant to stress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// One desktop GLSL 4.50 compute shader.
    Compute,
}

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 1] = [Self::Compute];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compute => "compute",
        }
    }

    /// The inverse of [`Profile::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|profile| profile.name() == name)
    }

    /// The profile that `seed` gets when a campaign takes `profiles` in turn.
    ///
    /// # Panics
    /// If `profiles` is empty.
    pub fn for_seed(profiles: &[Self], seed: u64) -> Self {
        profiles[(seed % profiles.len() as u64) as usize]
    }

    /// The number after `#version`.
    pub fn version(self) -> u16 {
        match self {
            Self::Compute => 450,
        }
    }
}
