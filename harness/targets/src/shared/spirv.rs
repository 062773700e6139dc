//! Validates SPIR-V, and runs it.

mod driver;
pub(crate) mod recipe;
mod validator;

use std::fs;
use std::path::Path;

use anyhow::Result;
use shakedown_cases::TestFile;
use shakedown_judge::our_compiler;
use shakedown_judge::spirv::SpirvJudge;
use shakedown_oracles::Observer;
use shakedown_spirv_read::in_native_order;
use shakedown_test_files::ShaderTest;
use shakedown_verdict::{Failure, Kind, Step, Verdict};

pub(crate) use shakedown_judge::spirv::SpirvInput;
pub(crate) use validator::{layout_option, validator};

use crate::Target;
use crate::description::Abilities;
use driver::Driver;
pub(crate) use driver::ONLY_COMPILE;
use validator::Validator;

pub(crate) const INSTALL_TOOLS: &str = "install SPIRV-Tools (Debian: spirv-tools)";

/// What judges a module.
pub(crate) struct SpirvRunner {
    validator: Option<Validator>,
    pub(crate) driver: Driver,
}

pub(crate) fn bytes(module: &[u32]) -> Vec<u8> {
    module.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// Reads the file that `step` has written, in either byte order.
pub(crate) fn read(path: &Path, step: &Step) -> Result<Vec<u32>, Verdict> {
    let bytes = fs::read(path).unwrap_or_default();
    let (words, rest) = bytes.as_chunks();
    let module: Vec<u32> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    if let (Ok(module), []) = (in_native_order(&module), rest) {
        return Ok(module.into_owned());
    }
    let why = "it reports success, but has written no SPIR-V";
    Err(Failure::new(Kind::InvalidSpirv, step, why).caused_by(why).into())
}

impl SpirvRunner {
    /// It needs neither a validator nor a device, unless the target names one.
    pub(crate) fn open(target: &Target) -> Result<Self> {
        Ok(Self { validator: Validator::find(target), driver: Driver::new(target)? })
    }

    pub(crate) fn judge(&self) -> SpirvJudge<'_> {
        SpirvJudge { validator: self.validator.as_ref().map(|it| it as _), driver: &self.driver }
    }

    /// Those of a target that can make a module of any compute shader.
    pub(crate) fn abilities(&self) -> Abilities {
        Abilities { runs_desktop: true, runs_basic: true, runs_es: true, ..Abilities::default() }
    }

    /// The last word on `test`: a lost device, or a skip for a refusal of Vulkan's own GLSL, takes
    /// the place of `outcome`.
    pub(crate) fn conclude(
        &self,
        test: &TestFile,
        outcome: Result<(), Verdict>,
        observer: &mut dyn Observer,
    ) -> Verdict {
        let verdict = self.driver.loss().or(outcome.err()).unwrap_or(Verdict::Pass);
        let version = match (&verdict, test) {
            (Verdict::Fail(it), TestFile::Shader(test @ ShaderTest { pipeline: None, .. }))
                if it.kind == Kind::Rejected =>
            {
                test.glsl_version()
            }
            (Verdict::Fail(it), TestFile::Compile(_)) if it.kind == Kind::Rejected => None,
            _ => return verdict,
        };
        observer.step(&Step::Check);
        our_compiler::skip_of_vulkan_glsl(test.shaders(), version).unwrap_or(verdict)
    }

    /// An error is a validator that is missing, or that refuses what is valid.
    pub(crate) fn check_validator(&self, observer: &mut dyn Observer) -> Result<()> {
        self.validator.iter().try_for_each(|validator| validator.check_setup(observer))
    }

    /// The device of the target `vulkan`, as its reports name it.
    pub(crate) fn describe_device(&self) -> Result<String> {
        Ok(self.driver.load()?.description() + self.remark_on_validator())
    }

    /// A tool's `version`, and the device that has been chosen for it.
    pub(crate) fn describe(&self, version: &str) -> String {
        let device = self.driver.loaded().map(|it| format!(" (confirmed on {})", it.description()));
        format!("{version}{}{}", device.unwrap_or_default(), self.remark_on_validator())
    }

    fn remark_on_validator(&self) -> &'static str {
        if self.validator.is_none() { " (no spirv-val checks its SPIR-V)" } else { "" }
    }
}
