//! Judges the GLSL that a step has written, with Shakedown's checker and the reference.

use std::ffi::OsString;

use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::spirv::check_interface;
use shakedown_judge::{blame, our_compiler};
use shakedown_link::LinkError;
use shakedown_oracles::Observer;
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::{Environment, Options, Severity};
use shakedown_test_files::{Module, Section, Stop, VulkanVersion};
use shakedown_typed_tree::Unit;
use shakedown_verdict::{Failure, Kind, Log, Step, Verdict};

use super::steps::fill_in;
use crate::kinds::glslang;
use crate::shared::compiler::{INPUT, OUTPUT};
use crate::shared::spirv::{self, SpirvRunner};
use crate::shared::tool::Scratch;

/// The verdict on a shader that `step` has made: it must be valid, fit `case`, and pass it.
pub(super) fn judge(
    runner: &SpirvRunner,
    case: Option<&ComputeTest>,
    shaders: &[Section],
    step: &Step,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    observer.step(&Step::Check);
    let mut units = Vec::new();
    for Section { stage, source, .. } in shaders {
        let options = Options {
            environment: Environment::Vulkan,
            vulkan: version_of(case),
            ..Options::new(*stage)
        };
        let (unit, diagnostics) = shakedown_check::analyze(source, &options);
        if let Some(error) = diagnostics.iter().find(|found| found.severity == Severity::Error) {
            return judge_by_glslang(runner, case, shaders, &error.message, step, observer);
        }
        units.push(unit);
    }
    let Some(case) = case else { return Ok(()) };
    units.iter().try_for_each(|unit| check_program(case, unit, step, observer))?;
    observer.step(&Step::Reference);
    run(case, shaders).map_err(|stop| match stop {
        // SPIR-V defines some of what GLSL does not, and a tool may lean on what drivers do.
        Stop::Undefined(why) | Stop::Inconclusive(why) => {
            let doubt = format!("in the GLSL of {step}: {why}");
            match misrun_of_edited(runner, case, shaders, step, observer) {
                Some(failure) => failure.adding(&format!("The reference says, {doubt}")).into(),
                None => Verdict::Inconclusive(doubt),
            }
        }
        _ => case.verdict_on(stop, step, observer),
    })
}

/// Blames `step` unless its shader is a whole program with the interface of `case`.
fn check_program(
    case: &ComputeTest,
    unit: &Unit,
    step: &Step,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    observer.step(&Step::Link);
    let program = our_compiler::link_unit(unit).map_err(|error| match error {
        LinkError::MissingMain(_)
        | LinkError::MissingLayout { .. }
        | LinkError::UndefinedFunction(_) => {
            let detail = format!("its GLSL is no whole program: {error}");
            Failure::new(Kind::RoundTrip, step, detail).caused_by(&error.to_string()).into()
        }
        // Another linker may have other limits.
        _ => Verdict::Inconclusive(format!("Shakedown cannot link the GLSL of {step}: {error}")),
    })?;
    check_interface(case, &our_compiler::emit(&program.stages[0], observer)?, step)
}

/// An edited function is exact, and ends soon. So GLSL for one that the reference cannot pass is
/// wrong if glslang's SPIR-V for it fails too.
fn misrun_of_edited(
    runner: &SpirvRunner,
    case: &ComputeTest,
    shaders: &[Section],
    step: &Step,
    observer: &mut dyn Observer,
) -> Option<Failure> {
    case.edited.as_ref()?;
    let module = ask_glslang(shaders, case.version(), observer).ok()?.ok()?;
    match runner.judge().verdict(Some(case), &module, step, observer) {
        Err(Verdict::Fail(it)) if it.kind == Kind::WrongCode && it.step == *step => Some(it),
        _ => None,
    }
}

/// It fails a probe only if no conforming driver would pass it.
fn run(case: &ComputeTest, shaders: &[Section]) -> Result<(), Stop> {
    let pipeline = case.pipeline();
    let check = |Section { stage, source, .. }: &Section| {
        let checker = shakedown_check::analyze;
        shakedown_reference_machine::check(source, Options::new(*stage), Some(&pipeline), checker).0
    };
    let units = Vec::from_iter(shaders.iter().map(check));
    let options = shakedown_reference::Options { api: Environment::Vulkan, ..Default::default() };
    case.run_with_pipeline(&mut ReferenceMachine::new(
        &Vec::from_iter(shaders.iter().zip(&units)),
        options,
    )?)
}

fn version_of(case: Option<&ComputeTest>) -> VulkanVersion {
    case.map_or(VulkanVersion::V1_0, ComputeTest::version)
}

/// The checker lacks many extensions, so its `error` accuses only if glslang refuses the shader too.
/// If that takes it, its SPIR-V is run instead.
fn judge_by_glslang(
    runner: &SpirvRunner,
    case: Option<&ComputeTest>,
    shaders: &[Section],
    error: &str,
    step: &Step,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    let undecided = |glslang: Verdict| {
        let why = glslang.detail();
        Verdict::Inconclusive(format!(
            "Shakedown refuses the GLSL of {step}: {error}; glslang gives no second opinion: {why}"
        ))
    };
    let module = ask_glslang(shaders, version_of(case), observer).map_err(undecided)?;
    let module = module.map_err(|log| invalid(&log, error, step))?;
    runner.judge().verdict(case, &module, step, observer).map_err(|verdict| match verdict {
        Verdict::Fail(failure) if failure.kind == Kind::WrongCode && failure.step == *step => {
            let remark = "Its GLSL could run only as glslang compiles it, which may be at fault.";
            let failure = Failure { kind: Kind::Mismatch, ..failure };
            failure.adding(remark).caused_by("as glslang compiles it").into()
        }
        Verdict::Fail(failure) if failure.kind == Kind::InvalidSpirv => {
            undecided(Failure { step: glslang::compiler().step, ..failure }.into())
        }
        other => other,
    })
}

fn invalid(log: &str, error: &str, step: &Step) -> Failure {
    let line = log.lines().find(|line| line.starts_with("ERROR")).unwrap_or(log);
    // glslang ends some messages with the name of a function, which would split their bucket.
    let line = line.rsplit_once(": ").filter(|it| !it.1.contains(' ')).map_or(line, |it| it.0);
    let detail = format!("its GLSL is invalid. Shakedown says: {error}\nglslang says: {log}");
    Failure { detail, ..blame::with_log(Kind::RoundTrip, step, line) }
}

/// The command by which glslang checks the shader in the file `input`.
pub(super) fn glslang_command(version: VulkanVersion, input: &str, output: &str) -> Vec<String> {
    fill_in(&glslang::compiler().spirv_command(version), &[(INPUT, input), (OUTPUT, output)])
}

fn ask_glslang(
    shaders: &[Section],
    version: VulkanVersion,
    observer: &mut dyn Observer,
) -> Result<Result<Vec<Module>, Log>, Verdict> {
    let (scratch, glslang, mut modules) = (Scratch::new()?, glslang::compiler(), Vec::new());
    for Section { stage, source, .. } in shaders {
        let input =
            scratch.write(&format!("output.{}", stage.file_extension()), source.as_bytes())?;
        let output = input.with_added_extension("spv");
        let command = glslang_command(version, &input.to_string_lossy(), &output.to_string_lossy());
        observer.step(&glslang.step);
        let ran = scratch.run(&Vec::from_iter(command.into_iter().map(OsString::from)))?;
        if let Err(log) = ran.verdict(&glslang.unsupported, &glslang.step)? {
            return Ok(Err(log));
        }
        modules.push(Module::new(*stage, spirv::read(&output, &glslang.step)?));
    }
    Ok(Ok(modules))
}
