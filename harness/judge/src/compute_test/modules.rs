//! Shakedown's SPIR-V for the stages of a test.

use shakedown_ir::Shader;
use shakedown_oracles::Observer;
use shakedown_syntax::Environment;
use shakedown_test_files::{DeviceNeed, Module, VulkanVersion};
use shakedown_verdict::{Level, Step, Verdict};

use super::ComputeTest;
use crate::our_compiler;

impl ComputeTest {
    /// A module for each stage, in their order. One that the test gives as SPIR-V stays as it is.
    pub fn modules(
        &self,
        level: Level,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Module>, Verdict> {
        if let Some(running) = &self.edited {
            return Ok(vec![Module::new(
                self.program.stages[0].stage.into(),
                running.module.clone(),
            )]);
        }
        let optimized;
        let stages = match level {
            Level::O0 => &self.program.stages,
            Level::O1 => {
                optimized = self.optimized(observer)?;
                &optimized
            }
        };
        let mut modules = self.given_modules().to_vec();
        for stage in stages {
            modules.push(our_compiler::emit(stage, observer)?);
        }
        modules.sort_by_key(|module| module.stage);
        Ok(modules)
    }

    /// The levels at which its modules differ.
    pub fn levels(&self) -> &'static [Level] {
        if self.test.shaders.is_empty() { &[Level::O0] } else { &[Level::O0, Level::O1] }
    }

    pub fn given_modules(&self) -> &[Module] {
        self.test.pipeline.as_ref().map_or(&[], |pipeline| &pipeline.modules)
    }

    /// What its GLSL is compiled for.
    pub fn version(&self) -> VulkanVersion {
        self.test.pipeline.as_ref().map_or(VulkanVersion::V1_0, |pipeline| pipeline.version)
    }

    /// Whether its modules may lay out blocks by the rules of `scalar`.
    pub fn has_scalar_layout(&self) -> bool {
        let Some(pipeline) = &self.test.pipeline else { return false };
        let asks = |need: &DeviceNeed| matches!(need, DeviceNeed::Extension(it) if it == "VK_EXT_scalar_block_layout");
        pipeline.needs.iter().any(asks)
            || self.test.shaders.iter().any(|it| it.source.contains("GL_EXT_scalar_block_layout"))
    }

    fn optimized(&self, observer: &mut dyn Observer) -> Result<Vec<Shader>, Verdict> {
        observer.step(&Step::Optimize);
        let linked = our_compiler::link(&self.test, Environment::OpenGl);
        let mut stages = linked.map_err(|why| Verdict::Skip(why.to_string()))?.stages;
        for stage in &mut stages {
            shakedown_opt::optimize(stage);
        }
        Ok(stages)
    }
}
