//! The kind `chain`: named steps, each a command that takes what the one before it wrote.

mod glsl;
mod job;
mod recipe;
mod session;
mod start;
mod steps;

use anyhow::{Result, anyhow, ensure};
use shakedown_oracles::Pass;
use shakedown_syntax::Environment;
use shakedown_verdict::{Failure, Verdict};

pub(crate) use steps::ChainStep;
pub(super) use steps::Language;

use super::vulkan::VulkanDriver;
use crate::config::{FILE, Keys};
use crate::description::Abilities;
use crate::kind::TargetKind;
use crate::recipe::{Bug, Recipe};
use crate::shared::compiler::TARGET_ENV;
use crate::shared::spirv::{self, SpirvRunner};
use crate::shared::tool;
use crate::{Description, Session, Target};
use session::ChainSession;

pub(super) const CHAIN: ChainKind = ChainKind { name: "chain", defaults: undefined };

/// A target of this sort is only a [`Chain`].
pub(super) struct ChainKind {
    pub(super) name: &'static str,
    /// Its steps, before `shakedown.toml` changes any.
    pub(super) defaults: fn() -> Chain,
}

#[derive(Clone, Default)]
pub(super) struct Chain {
    /// Prints the version of the tool under test.
    pub(super) version: Vec<String>,
    pub(super) steps: Vec<ChainStep>,
    /// The phrases by which a step says that it lacks a feature.
    pub(super) unsupported: Vec<String>,
    /// Whether it is for every version of Vulkan and every stage that draws.
    pub(super) takes_any_vulkan: bool,
    /// What to do if the tool is missing.
    pub(super) remedy: String,
}

fn undefined() -> Chain {
    Chain { remedy: format!("check its `version` command in {FILE}"), ..Chain::default() }
}

impl Chain {
    fn writes_spirv(&self) -> bool {
        self.steps.iter().any(|step| step.output == Language::Spirv)
    }
}

impl Target {
    /// The verdict that takes the place of `failure`, if it is that of a chain's helper. A session
    /// cannot give it for a hang, which only its caller notices.
    pub fn excuse(&self, failure: &Failure) -> Option<Verdict> {
        steps::excuse(self.keys.steps.as_deref()?, failure)
    }
}

impl ChainKind {
    fn chain(&self, keys: &Keys) -> Chain {
        let mut chain = (self.defaults)();
        if let Some(program) = &keys.program {
            let commands = chain.steps.iter_mut().map(|step| &mut step.command);
            let commands = commands.chain([&mut chain.version]);
            commands.filter_map(|it| it.first_mut()).for_each(|first| first.clone_from(program));
        }
        chain.unsupported.extend(keys.unsupported.iter().flatten().cloned());
        let mut words = keys.steps.iter().flatten().flat_map(|step| &step.command);
        Chain {
            takes_any_vulkan: chain.takes_any_vulkan || words.any(|word| word.contains(TARGET_ENV)),
            version: keys.version.clone().unwrap_or(chain.version),
            steps: keys.steps.clone().unwrap_or(chain.steps),
            ..chain
        }
    }
}

impl TargetKind for ChainKind {
    fn name(&self) -> &'static str {
        self.name
    }

    fn api(&self) -> Environment {
        Environment::Vulkan
    }

    fn open(&self, target: &Target, _: &'static [Pass]) -> Result<(Box<dyn Session>, Description)> {
        let (chain, spirv) = (self.chain(&target.keys), SpirvRunner::open(target)?);
        let log = tool::ask(&chain.version).map_err(|why| anyhow!("{why}; {}", chain.remedy))?;
        let mut version = tool::first_line(&log).to_owned();
        if chain.writes_spirv() {
            version = spirv.describe(&version);
        }
        let takes_ir = chain.steps[0].input == Language::Spirv;
        // A runner is given only buffers.
        let runs_vulkan = chain.takes_any_vulkan && !chain.steps.iter().any(ChainStep::is_runner);
        let abilities = Abilities {
            takes_ir,
            runs_vulkan,
            draws_vulkan: runs_vulkan,
            preprocesses: !takes_ir,
            ..spirv.abilities()
        };
        Ok((Box::new(ChainSession { chain, spirv }), abilities.describe(version)))
    }

    fn recipe(&self, bug: &Bug) -> Option<Recipe> {
        recipe::new(&self.chain(&bug.target.keys), bug)
    }

    fn has_device(&self, target: &Target) -> bool {
        self.chain(&target.keys).writes_spirv()
    }

    fn keys(&self) -> &'static [&'static str] {
        match self.is_built_in() {
            true => &["program", "validator", "version", "unsupported"],
            false => &["steps", "validator", "version", "unsupported"],
        }
    }

    fn check_keys(&self, keys: &Keys) -> Result<()> {
        let Chain { version, steps, unsupported, .. } = self.chain(keys);
        ensure!(!version.is_empty(), "it needs `version`, a command that prints its version");
        ensure!(unsupported.iter().all(|it| !it.is_empty()), "`unsupported` has an empty phrase");
        ensure!(!steps.is_empty(), "it needs `steps`");
        steps::check(&steps)
    }

    fn words(&self, target: &Target) -> Vec<String> {
        let Chain { version, steps, .. } = self.chain(&target.keys);
        let commands = steps.into_iter().flat_map(|step| step.command);
        commands.chain(version).chain([spirv::validator(target).into()]).collect()
    }

    fn is_built_in(&self) -> bool {
        !(self.defaults)().steps.is_empty()
    }

    fn witness_of_run(&self) -> Option<&'static dyn TargetKind> {
        Some(&VulkanDriver)
    }
}
