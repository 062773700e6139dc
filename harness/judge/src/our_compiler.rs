//! Shakedown's own compiler, as the source of a test's layout and of SPIR-V to compare with.

use anyhow::{Context, Result, anyhow};
use shakedown_ir::Shader;
use shakedown_link::{LinkError, Program};
use shakedown_oracles::{Observer, Oracle};
use shakedown_syntax::{Environment, Options, Severity};
use shakedown_test_files::{Module, Section, ShaderTest, Stage, Version};
use shakedown_typed_tree::{Callee, ExprKind, Unit};
use shakedown_verdict::{Step, Verdict};

/// The one compute shader of a test.
fn compute_shader(test: &ShaderTest) -> Option<&Section> {
    match &test.shaders[..] {
        [section] if section.stage == Stage::Compute => Some(section),
        _ => None,
    }
}

fn options(version: Option<Version>, stage: Stage, environment: Environment) -> Options<'static> {
    let mut options = Options::new(stage);
    options.default_version = version.unwrap_or(options.default_version);
    Options { environment, ..options }
}

/// How a test means its shaders: by OpenGL's rules, unless it has a pipeline.
pub fn options_in(test: &ShaderTest, stage: Stage) -> Options<'static> {
    match &test.pipeline {
        Some(it) => Options {
            vulkan: it.version,
            lenient: true,
            ..options(None, stage, Environment::Vulkan)
        },
        None => options(test.glsl_version(), stage, Environment::OpenGl),
    }
}

/// An error is the first message.
fn analyze(source: &str, options: &Options) -> Result<Unit> {
    let (unit, diagnostics) = shakedown_check::analyze(source, options);
    let error = diagnostics.iter().find(|found| found.severity == Severity::Error);
    error.map_or(Ok(unit), |error| Err(anyhow!("{}", error.message)))
}

/// Compiles and links a test that has one compute shader, or else a pipeline, which is always for
/// Vulkan. An error is the first message.
pub fn link(test: &ShaderTest, environment: Environment) -> Result<Program> {
    if test.pipeline.is_some() {
        return link_pipeline(test);
    }
    let source = &compute_shader(test).context("anything but one compute shader")?.source;
    let unit = analyze(source, &options(test.glsl_version(), Stage::Compute, environment))?;
    Ok(link_unit(&unit)?)
}

fn link_pipeline(test: &ShaderTest) -> Result<Program> {
    let lower = |Section { stage, source, .. }: &Section| {
        analyze(source, &options_in(test, *stage)).map(|unit| shakedown_lower::lower(&unit))
    };
    let objects = test.shaders.iter().map(lower).collect::<Result<Vec<_>>>()?;
    if objects.is_empty() {
        return Ok(Program { stages: Vec::new(), reflection: Default::default() });
    }
    Ok(shakedown_link::link_with(&Vec::from_iter(&objects), &separable())?)
}

/// Vulkan takes each stage by itself, so a tool's module may stand next to any other.
fn separable() -> shakedown_link::Options {
    shakedown_link::Options { separable: true, ..Default::default() }
}

/// Links a shader that has been checked, as a whole program.
pub fn link_unit(unit: &Unit) -> Result<Program, LinkError> {
    shakedown_link::link_with(&[&shakedown_lower::lower(unit)], &separable())
}

/// A skip if the shaders are valid only in Vulkan's own GLSL. No target can be held to them, since a
/// test is read by OpenGL's rules.
pub fn skip_of_vulkan_glsl(shaders: &[Section], version: Option<Version>) -> Option<Verdict> {
    let first_error = |environment| {
        shaders.iter().find_map(|Section { stage, source, .. }| {
            analyze(source, &options(version, *stage, environment)).err()
        })
    };
    let why =
        first_error(Environment::OpenGl).filter(|_| first_error(Environment::Vulkan).is_none())?;
    Some(Verdict::Skip(format!("a test in Vulkan's own GLSL: {why}")))
}

/// A builtin that a desktop test calls on constants, although GLSL leaves it to each compiler
/// whether that is a constant expression.
pub fn optional_constant(test: &ShaderTest) -> Option<&'static str> {
    const REQUIRED: &str = "radians degrees sin cos asin acos pow exp log exp2 log2 sqrt \
        inversesqrt abs sign floor trunc round ceil mod min max clamp length dot normalize";
    if test.pipeline.is_none() {
        test.glsl_version().filter(|version| !version.is_es())?;
    }
    objects(test).find_map(|unit| {
        let mut called = unit.exprs.iter().filter_map(|(_, expr)| match expr.kind {
            ExprKind::Call { callee: Callee::Builtin(it), .. } if expr.is_constant => {
                Some(it.name())
            }
            _ => None,
        });
        called.find(|name| !REQUIRED.split(' ').any(|required| required == *name))
    })
}

/// What the checker makes of each shader, errors or not.
pub fn objects(test: &ShaderTest) -> impl Iterator<Item = Unit> {
    test.shaders.iter().map(|Section { stage, source, .. }| {
        shakedown_check::analyze(source, &options_in(test, *stage)).0
    })
}

/// SPIR-V for Vulkan.
pub fn emit(shader: &Shader, observer: &mut dyn Observer) -> Result<Module, Verdict> {
    observer.step(&Step::Spirv);
    let emitted = shakedown_spirv::emit(shader, shakedown_ir::Environment::Vulkan);
    Ok(Module::new(shader.stage.into(), emitted.map_err(|error| Verdict::Skip(error.to_string()))?))
}

/// The failure, if the target `self` has one by Vulkan's precision.
pub fn check(test: &ShaderTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
    match (Oracle { api: Environment::Vulkan, ..Oracle::default() })
        .check_shader_test(test, observer)
    {
        failure @ Verdict::Fail(_) => Err(failure),
        _ => Ok(()),
    }
}
