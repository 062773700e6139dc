//! Shakedown and naga as libraries.

use std::panic;

use anyhow::{Result, anyhow, bail};
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use shakedown_compiler::{LinkOptions, Options, Program, Stage, compile, link_with};

use crate::corpus::{Shader, Vulkan};

/// The version in `Cargo.toml`.
pub const NAGA: &str = "naga 31.0.1";

/// Compiles one shader for Vulkan, and links it alone.
pub fn program(text: &str, stage: Stage, vulkan: Vulkan) -> Result<Program> {
    let object = compile("", text, stage, &Options::default().target_env(vulkan.0))?;
    Ok(link_with(&[&object], &LinkOptions::default().separable(true))?)
}

pub fn spirv(program: &Program, stage: Stage) -> Result<Vec<u32>> {
    Ok(program.spirv(stage)?)
}

/// Whether naga translates `shader` with all its validation on. It panics on some.
pub fn naga_accepts(shader: &Shader) -> bool {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(|| naga(shader, ValidationFlags::all()).is_ok());
    panic::set_hook(hook);
    outcome.unwrap_or(false)
}

/// Translates without the guards and debug names that naga can add.
pub fn naga(shader: &Shader, validation: ValidationFlags) -> Result<Vec<u32>> {
    let stage = match shader.stage {
        Stage::Vertex => naga::ShaderStage::Vertex,
        Stage::Fragment => naga::ShaderStage::Fragment,
        Stage::Compute => naga::ShaderStage::Compute,
        other => bail!("naga has no {other} stage"),
    };
    let module = naga::front::glsl::Frontend::default()
        .parse(&stage.into(), &shader.text)
        .map_err(|errors| anyhow!("{errors}"))?;
    let info = Validator::new(validation, Capabilities::all()).validate(&module)?;
    let options = spv::Options {
        flags: spv::WriterFlags::empty(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        ..spv::Options::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?)
}
