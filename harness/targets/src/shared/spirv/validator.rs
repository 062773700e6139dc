//! `spirv-val`, or the program that stands in for it.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use shakedown_judge::blame;
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::spirv::Validates;
use shakedown_oracles::Observer;
use shakedown_verdict::{Kind, Log, Step, Verdict};

use super::{INSTALL_TOOLS, bytes};
use crate::Target;
use crate::shared::smoke_test;
use crate::shared::tool::{self, Scratch};

const DEFAULT_VALIDATOR: &str = "spirv-val";
/// `spirv-val`'s oldest Vulkan for each minor version of SPIR-V.
const ENVIRONMENTS: [&str; 7] = [
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1spv1.4",
    "vulkan1.2",
    "vulkan1.3",
];

/// The program that validates the SPIR-V of `target`.
pub(crate) fn validator(target: &Target) -> &str {
    target.keys.validator.as_deref().unwrap_or(DEFAULT_VALIDATOR)
}

/// The option of SPIRV-Tools that allows the layouts of `case`, if they need one.
pub(crate) fn layout_option(case: Option<&ComputeTest>) -> Option<&'static str> {
    case.filter(|case| case.has_scalar_layout()).and(Some("--scalar-block-layout"))
}

/// What comes between the program and the file, for a module of `case` in SPIR-V 1.`minor`.
pub(super) fn options(case: Option<&ComputeTest>, minor: u8) -> Vec<&'static str> {
    let environment = ENVIRONMENTS[usize::from(minor).min(ENVIRONMENTS.len() - 1)];
    ["--target-env", environment].into_iter().chain(layout_option(case)).collect()
}

pub(super) fn minor_version(module: &[u32]) -> u8 {
    module.get(1).map_or(0, |version| (version >> 8) as u8)
}

pub(super) struct Validator(String);

impl Validator {
    /// `None` if the target names none, and the usual one is not installed.
    pub(super) fn find(target: &Target) -> Option<Self> {
        let program = validator(target);
        let is_absent = program == DEFAULT_VALIDATOR && tool::ask(&[program, "--version"]).is_err();
        (!is_absent).then(|| Self(program.to_owned()))
    }

    /// An error is a validator that is missing, or that refuses what is valid.
    pub(super) fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        observer.step(&Step::SpirvVal);
        tool::ask(&[&self.0, "--version"]).map_err(|why| anyhow!("{why}; {INSTALL_TOOLS}"))?;
        observer.step(&Step::SpirvVal);
        self.check_trivial_module(&options(None, 0))
    }

    fn check_trivial_module(&self, options: &[&str]) -> Result<()> {
        let verdict = self.run(&smoke_test::MODULE, smoke_test::STEM, options);
        verdict
            .unwrap_or_else(|other| Err(Log(other.detail())))
            .map_err(|log| tool::unfit(&[&[&*self.0], options].concat(), "a trivial module", &log))
    }

    fn run(
        &self,
        module: &[u32],
        stem: &str,
        options: &[&str],
    ) -> Result<Result<(), Log>, Verdict> {
        let scratch = Scratch::new()?;
        let file = scratch.write(&format!("{stem}.spv"), &bytes(module))?;
        let words = [&*self.0].into_iter().chain(options.iter().copied());
        let command = Vec::from_iter(words.map(OsString::from).chain([file.into()]));
        scratch.run(&command)?.verdict(&[""; 0], &Step::SpirvVal)
    }
}

impl Validates for Validator {
    fn validate(
        &self,
        case: Option<&ComputeTest>,
        module: &[u32],
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        observer.step(&Step::SpirvVal);
        let options = options(case, minor_version(module));
        let Err(log) = self.run(module, "module", &options)? else { return Ok(()) };
        // An old validator may not know a new Vulkan.
        self.check_trivial_module(&options).map_err(tool::broken)?;
        Err(blame::with_log(Kind::InvalidSpirv, step, &log).into())
    }
}
