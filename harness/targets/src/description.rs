//! What a target is on this machine, and which profiles it can run.

use serde::{Deserialize, Serialize};
use shakedown_oracles::{MeetsNeeds, Need, Profile};

/// What a target turns out to be on this machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    /// One line, which names the device too.
    pub version: String,
    /// What it is for, unless its version says so.
    pub purpose: Option<String>,
    /// A line for each device of its API, if it is a driver and they were
    /// [asked for](crate::Target::listing_devices).
    pub devices: Vec<String>,
    /// That of its Vulkan device, if it is one.
    pub subgroup_size: Option<u32>,
    profiles: Vec<String>,
}

impl Description {
    pub(crate) fn new(version: String, runs: impl Fn(Profile) -> bool) -> Self {
        let profiles = Profile::ALL.iter().filter(|&&profile| runs(profile));
        let profiles = profiles.map(|profile| profile.name().into()).collect();
        Self { version, purpose: None, devices: Vec::new(), subgroup_size: None, profiles }
    }

    /// Whether the target has the version and the features that the profile's cases use.
    pub fn runs(&self, profile: Profile) -> bool {
        self.profiles.iter().any(|name| name == profile.name())
    }
}

/// What a target can be given.
#[derive(Default)]
pub(crate) struct Abilities {
    /// It runs compute shaders of GLSL 4.50 in full.
    pub(crate) runs_desktop: bool,
    /// Likewise for the part of it that the profile `basic` uses.
    pub(crate) runs_basic: bool,
    /// Likewise for GLSL ES 3.10.
    pub(crate) runs_es: bool,
    /// It has a preprocessor of its own. Cases in a language that it lacks are skipped.
    pub(crate) preprocesses: bool,
    /// It gives OpenGL's verdict on a shader.
    pub(crate) checks: bool,
    /// Likewise on a program.
    pub(crate) links: bool,
    /// It draws, in some version of the language.
    pub(crate) draws: bool,
    /// It runs compute shaders in Vulkan's own GLSL, with its extensions.
    pub(crate) runs_vulkan: bool,
    /// Likewise for the stages that draw.
    pub(crate) draws_vulkan: bool,
    /// It takes any IR, as SPIR-V.
    pub(crate) takes_ir: bool,
}

impl Abilities {
    pub(crate) fn describe(&self, version: String) -> Description {
        Description::new(version, |profile| profile.runs_on(self))
    }
}

impl MeetsNeeds for &Abilities {
    fn meets(&self, need: Need) -> bool {
        match need {
            Need::RunDesktop => self.runs_desktop,
            Need::RunBasic => self.runs_basic,
            Need::RunEs => self.runs_es,
            Need::Preprocess => self.preprocesses,
            Need::Check => self.checks,
            Need::TakeIr => self.takes_ir,
            Need::Link => self.links,
            Need::Draw => self.draws,
            Need::RunVulkan => self.runs_vulkan,
            Need::DrawVulkan => self.draws_vulkan,
        }
    }
}
