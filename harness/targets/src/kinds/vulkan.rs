//! The target `vulkan`: Shakedown's SPIR-V, at both levels, on the driver.

mod compile_only;
mod narrowing;

use anyhow::{Result, bail};
use shakedown_cases::TestFile;
use shakedown_drivers::Vulkan;
use shakedown_judge::compute_test::{self, ComputeTest};
use shakedown_judge::our_compiler;
use shakedown_judge::spirv::RunsModules;
use shakedown_oracles::{Choices, Observer, Pass};
use shakedown_syntax::Environment;
use shakedown_test_files::{Module, Pipeline, ShaderTest, Stage, Stop, Subgroups};
use shakedown_verdict::{Level, Step, Verdict};

use super::glslang;
use crate::description::Abilities;
use crate::kind::TargetKind;
use crate::recipe::{Bug, Recipe};
use crate::session::check_made;
use crate::shared::compiler::CompilerRunner;
use crate::shared::spirv::recipe::{add_script, assemble, finish, validate};
use crate::shared::spirv::{self, ONLY_COMPILE, SpirvInput, SpirvRunner};
use crate::{Description, Session, Target};

pub use compile_only::is_only_compiled;

/// A device that fails this would fail every case.
const TRIVIAL_TEST: &str = "[require]\nGLSL >= 4.50\n[compute shader]\n\
    layout(local_size_x = 1) in;\nlayout(std430, binding = 0) buffer Io { int x; };\n\
    void main() { x = 42; }\n[test]\nssbo 0 4\ncompute 1 1 1\nprobe ssbo int 0 0 == 42\n";

pub(crate) struct VulkanDriver;

impl TargetKind for VulkanDriver {
    fn name(&self) -> &'static str {
        "vulkan"
    }

    fn api(&self) -> Environment {
        Environment::Vulkan
    }

    fn open(&self, target: &Target, _: &'static [Pass]) -> Result<(Box<dyn Session>, Description)> {
        let runner = SpirvRunner::open(target)?;
        let vulkan = runner.driver.load()?;
        let runs_vulkan = vulkan.has("Vulkan 1.1");
        let abilities = Abilities {
            runs_desktop: vulkan.has("shaderFloat64"),
            takes_ir: true,
            runs_vulkan,
            draws_vulkan: runs_vulkan && vulkan.draws(),
            ..runner.abilities()
        };
        let only_compiles = target.only_compiles();
        let remark = if only_compiles { " (only creates pipelines)" } else { "" };
        let mut description = abilities.describe(runner.describe_device()? + remark);
        description.subgroup_size = vulkan.subgroup_size();
        Ok((Box::new(VulkanSession { runner, only_compiles }), description))
    }

    /// A failure that an earlier release has stored may name no level.
    fn recipe(&self, bug: &Bug) -> Option<Recipe> {
        let Bug { target, test, failure, .. } = *bug;
        let mut recipe = Recipe::in_environment_of(target);
        let case = SpirvInput::new(test, &mut ()).ok()?.case?;
        let is_guilty = |level: &&Level| failure.facts.level.is_none_or(|it| it == **level);
        for &level in case.levels().iter().filter(is_guilty) {
            let stem = if level == Level::O0 { "plain" } else { "optimized" };
            let modules = case.modules(level, &mut ()).ok()?;
            for module in &modules {
                if let Some(file) = assemble(&mut recipe, target, stem, module) {
                    validate(&mut recipe, bug, Some(&case), &file);
                }
            }
            if bug.needs_driver() {
                add_script(&mut recipe, stem, &case, modules)?;
            }
        }
        Some(match target.only_compiles() {
            true => compile_only::finish(recipe, bug),
            false => finish(recipe, bug, self.name()),
        })
    }

    fn devices(&self) -> Vec<String> {
        Vulkan::list()
    }

    fn keys(&self) -> &'static [&'static str] {
        &["validator", "compile_only"]
    }

    fn words(&self, target: &Target) -> Vec<String> {
        vec![spirv::validator(target).into()]
    }
}

struct VulkanSession {
    runner: SpirvRunner,
    only_compiles: bool,
}

impl Session for VulkanSession {
    fn check(&mut self, test: &TestFile, _: &str, observer: &mut dyn Observer) -> Verdict {
        let outcome = SpirvInput::new(test, observer).and_then(|input| match &input.case {
            Some(case) if self.only_compiles => {
                compile_only::check(&self.runner, case, &input.modules, observer)
            }
            Some(case) => check_runs(&self.runner, case, &input.modules, observer),
            None => Err(Verdict::Skip("IR that cannot be made a running test".into())),
        });
        self.runner.conclude(test, outcome, observer)
    }

    fn check_generated(&mut self, choices: &Choices, observer: &mut dyn Observer) -> Verdict {
        let vulkan = self.runner.driver.load().expect("the session has opened it");
        let choices = narrowing::narrow(choices, vulkan);
        check_made(self, compute_test::generate(&choices, observer), None, observer)
    }

    fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        self.runner.check_validator(observer)?;
        if self.only_compiles { Ok(()) } else { check_device_runs(&self.runner, observer) }
    }
}

/// An error is a device that takes work and does none, as a driver on a stub of its kernel does.
fn check_device_runs(runner: &SpirvRunner, observer: &mut dyn Observer) -> Result<()> {
    let test = ShaderTest::parse(TRIVIAL_TEST).expect("it is well formed");
    let case = ComputeTest::for_vulkan(&test, observer).expect("it is valid");
    let module = case.modules(Level::O0, observer).expect("it is valid");
    if let Ok(Err(Stop::Mismatch(_))) = runner.driver.run(&case, &module, observer) {
        let name = runner.driver.load()?.name();
        bail!("the device `{name}` gets even a trivial shader wrong; {ONLY_COMPILE}");
    }
    Ok(())
}

/// Gives `check` the modules of each level, once they are known to be valid. `plain` has those of `-O0`.
fn at_each_level(
    runner: &SpirvRunner,
    case: &ComputeTest,
    plain: &[Module],
    observer: &mut dyn Observer,
    check: impl Fn(&[Module], Level, &mut dyn Observer) -> Result<(), Verdict>,
) -> Result<(), Verdict> {
    case.levels().iter().try_for_each(|&level| {
        let modules = match level {
            Level::O0 => plain,
            Level::O1 => &case.modules(level, observer)?,
        };
        runner.judge().validate(Some(case), modules, &Step::Spirv, observer)?;
        observer.level(Some(level).filter(|_| !case.test.shaders.is_empty()));
        check(modules, level, observer)
    })
}

fn check_runs(
    runner: &SpirvRunner,
    case: &ComputeTest,
    plain: &[Module],
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    at_each_level(runner, case, plain, observer, |modules, level, observer| {
        let Err(stop) = runner.driver.run(case, modules, observer)? else { return Ok(()) };
        let sized = at_size_of_device(runner, case, observer);
        let case = sized.as_ref().unwrap_or(case);
        // Modules that no GLSL gave have no level, and no other compiler has an opinion on them.
        if case.test.shaders.is_empty() {
            return Err(case.verdict_on(stop, &Step::Vulkan, observer));
        }
        blame(runner, case, stop, level, observer)
    })?;
    if case.test.script.iter().any(|step| step.command.runs_shaders()) {
        return Ok(());
    }
    Err(Verdict::Skip(
        "a test with no `compute` and no draw, which never reaches the driver".into(),
    ))
}

/// For a test that leaves the size of a subgroup to the device, the same with that size stated.
fn at_size_of_device(
    runner: &SpirvRunner,
    case: &ComputeTest,
    observer: &mut dyn Observer,
) -> Option<ComputeTest> {
    let pipeline = case.test.pipeline.as_ref().filter(|it| it.subgroup_size().is_none())?;
    case.test.shaders.iter().find(|it| it.stage == Stage::Compute)?;
    let size = Some(runner.driver.load().ok()?.subgroup_size()?);
    let is_full = pipeline.subgroups.is_some_and(|it| it.is_full);
    let pipeline = Pipeline { subgroups: Some(Subgroups { size, is_full }), ..pipeline.clone() };
    let test = ShaderTest { pipeline: Some(pipeline), ..case.test.clone() };
    ComputeTest::for_vulkan(&test, observer).ok()
}

/// The verdict on a run of Shakedown's modules that has `stop`ped.
fn blame(
    runner: &SpirvRunner,
    case: &ComputeTest,
    stop: Stop,
    level: Level,
    observer: &mut dyn Observer,
) -> Result<(), Verdict> {
    let failure = case.accuse(stop, &Step::Vulkan, observer)?;
    // The IR interpreter clears all of Shakedown's compiler but its back end.
    our_compiler::check(&case.test, observer)?;
    let (cause, why) = match second_opinion(runner, case, observer) {
        Some(Err(Stop::Mismatch(_))) => ("", "The driver gets glslang's SPIR-V wrong too."),
        Some(Ok(())) => (
            "only with Shakedown's SPIR-V",
            "The driver gets glslang's SPIR-V right, so the fault may be in Shakedown's back end.",
        ),
        _ => ("", "There is no SPIR-V from glslang to compare with."),
    };
    Err(failure.adding(why).at_level(level).caused_by(cause).into())
}

/// How the same program runs through glslang, if that is installed and gives valid SPIR-V.
fn second_opinion(
    runner: &SpirvRunner,
    case: &ComputeTest,
    observer: &mut dyn Observer,
) -> Option<Result<(), Stop>> {
    observer.level(None);
    let module = CompilerRunner::new(glslang::compiler()).emit(case, observer).ok()?;
    runner.judge().validate(Some(case), &module, &Step::Compile, observer).ok()?;
    runner.judge().run_if_it_fits(case, &module, observer).ok()
}
