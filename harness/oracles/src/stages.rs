//! Runs a Vulkan script on stages that come from SPIR-V, whoever has written it.

use shakedown_ir::{Environment, Shader};
use shakedown_ir_machine::{IrMachine, specializations};
use shakedown_spirv_read::{self as reader, Module};
use shakedown_test_files::{Pipeline, ShaderTest, Stop, run_scene};

use crate::compile::{self, CheckedShader, Refusal};
use crate::run::{self, Fuel};
use crate::{Failure, Kind, Observer, Step, Verdict};

/// How a script ended on some stages.
#[derive(Debug)]
pub struct StagesRun {
    pub outcome: Result<(), Stop>,
    /// The steps that it took.
    pub used: u64,
    pub is_out_of_fuel: bool,
    /// Whether an index or an address was out of range, even if no result depends on it.
    pub has_strayed: bool,
}

/// Reads a module with the values that `pipeline` gives to the constants of its stage.
pub fn read_stage(words: &[u32], pipeline: Option<&Pipeline>) -> Result<Module, reader::Error> {
    let plain = reader::read(words, Environment::Vulkan)?;
    match pipeline.map(|it| specializations(it, plain.shader.stage)) {
        Some(given) if !given.is_empty() => reader::read_specialized(words, &given),
        _ => Ok(plain),
    }
}

/// Runs the script of a test for Vulkan on `stages`, which come in pipeline order. They are bound
/// by set, binding and location alone.
pub fn run_stages(
    test: &ShaderTest,
    stages: &[&Shader],
    fuel: u64,
    observer: &mut dyn Observer,
) -> StagesRun {
    observer.step(&Step::Interpret);
    let mut machine = IrMachine::for_vulkan(stages, fuel);
    let outcome = run_scene(test.scene(), &test.script, &mut machine);
    let is_out_of_fuel = outcome.is_err() && machine.fuel() == 0;
    let (used, has_strayed) = (fuel - machine.fuel(), machine.has_strayed());
    StagesRun { outcome, used, is_out_of_fuel, has_strayed }
}

/// Runs a test that gives some of its stages as modules, and the others as `shaders`. There is no
/// source for the reference, so nothing is blamed.
pub(crate) fn check_modules(
    test: &ShaderTest,
    pipeline: &Pipeline,
    shaders: &[CheckedShader],
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    let mut stages = Vec::new();
    for shader in shaders {
        stages.extend(compile::link_alone(shader, observer).map_err(Refusal::into_verdict)?.stages);
    }
    observer.step(&Step::ReadSpirv);
    for module in &pipeline.modules {
        let bad = |why: &dyn std::fmt::Display| {
            let detail = format!("the module of the {} shader {why}", module.stage);
            Verdict::from(Failure::new(Kind::BadTest, &Step::ReadSpirv, detail))
        };
        let read =
            read_stage(&module.words, Some(pipeline)).map_err(|error| match error.cause {
                reader::Cause::Invalid(_) => bad(&format_args!("is invalid: {error}")),
                reader::Cause::Unsupported(_) => Verdict::Skip(error.to_string()),
            })?;
        let found = (read.shader.stage, &read.declarations.entry_point);
        if found != (module.stage.into(), &module.entry_point) {
            return Err(bad(&format_args!("has no such entry point `{}`", module.entry_point)));
        }
        stages.push(read.shader);
    }
    stages.sort_by_key(|it| it.stage as usize);
    let run = run_stages(test, &Vec::from_iter(&stages), Fuel::FOR_TESTS.0, observer);
    run.outcome.map_err(|stop| run::verdict_for(stop, &Step::Interpret))
}
