//! A test that can be run on SPIR-V: an AmberScript, an edited function, or a test of one compute
//! shader, which is rewritten to mean the same in OpenGL and in Vulkan.
//!
//! Vulkan has no loose uniforms, one space of bindings for all kinds of resource, and other default
//! layouts. The result is still a plain `.shader_test`, and rewriting it again changes nothing.

mod edited;
mod idle;
mod modules;
mod pipeline;
mod source;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Error, Result, anyhow, bail};
use shakedown_cases::TestFile;
use shakedown_ir::{Dimension, Opaque, Shader, Type};
use shakedown_ir_fuzz::RunningTest;
use shakedown_ir_machine::IrMachine;
use shakedown_link::{Program, Reflection};
use shakedown_oracles::{
    Choices, Observer, require, require_known_commands, require_valid_specializations,
};
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, Machine, Scalar, ShaderTest, Stop, run_scene, run_script};
use shakedown_verdict::{Failure, Kind, Step, Verdict};

pub(crate) use pipeline::BufferSize;

use crate::{blame, our_compiler, piglit};

/// A test with its linked program.
pub struct ComputeTest {
    pub test: ShaderTest,
    /// The stages that `test` has as GLSL. Unless that has a pipeline, they are linked for OpenGL,
    /// where each element of an array of blocks has a binding of its own.
    pub program: Program,
    /// If it is an edited function. `test` then has no shader, and `program` has the IR that its
    /// module reads back as.
    pub edited: Option<RunningTest>,
    /// Whose precision its results are held to.
    api: Environment,
}

impl ComputeTest {
    /// The test as it is.
    pub fn for_opengl(test: &ShaderTest) -> Result<Self> {
        let program = our_compiler::link(test, Environment::OpenGl)?;
        Ok(Self { test: test.clone(), program, edited: None, api: Environment::OpenGl })
    }

    /// The test in a form that both APIs take. Skips one that Vulkan cannot express.
    pub fn for_vulkan(original: &ShaderTest, observer: &mut dyn Observer) -> Result<Self, Verdict> {
        if original.pipeline.is_some() {
            observer.step(&Step::Link);
            let program = our_compiler::link(original, Environment::Vulkan).map_err(skip)?;
            require_valid_specializations(original)?;
            let test = original.clone();
            return Ok(Self { test, program, edited: None, api: Environment::Vulkan });
        }
        let rewritten = Self::rewritten(original, observer)?;
        our_compiler::link(&rewritten.test, Environment::Vulkan).map_err(skip)?;
        Ok(rewritten)
    }

    /// It is valid for OpenGL, but may not be for Vulkan.
    fn rewritten(original: &ShaderTest, observer: &mut dyn Observer) -> Result<Self, Verdict> {
        observer.step(&Step::Rewrite);
        if original.expects_link_error() || original.directives().next().is_some() {
            return Err(skip(anyhow!("a test of linking")));
        }
        let mut program = our_compiler::link(original, Environment::OpenGl).map_err(|why| {
            our_compiler::skip_of_vulkan_glsl(&original.shaders, original.glsl_version())
                .unwrap_or(skip(why))
        })?;
        let test = rewrite(original, &program.reflection).map_err(skip)?;
        if test.shaders != original.shaders {
            program = our_compiler::link(&test, Environment::OpenGl).map_err(skip)?;
        }
        Ok(Self { test, program, edited: None, api: Environment::Vulkan })
    }

    /// For a target that starts with Shakedown's compiler, which is why it may fail as on `self`.
    pub fn for_our_compiler(
        test: &ShaderTest,
        observer: &mut dyn Observer,
    ) -> Result<Self, Verdict> {
        require_known_commands(test)?;
        require(&test.requirements)?;
        Self::for_vulkan(test, observer)
            .or_else(|skip| our_compiler::check(test, observer).and(Err(skip)))
    }

    /// Runs its script.
    pub fn run(&self, machine: &mut dyn Machine) -> Result<(), Stop> {
        let outcome = run_scene(self.test.scene(), &self.test.script, machine);
        self.describe_path(outcome, machine)
    }

    /// Runs it [with a pipeline](Self::with_pipeline). A failed probe is still quoted as the test has it.
    pub fn run_with_pipeline(&self, machine: &mut dyn Machine) -> Result<(), Stop> {
        self.run_bound(BufferSize::OfBlock, machine)
    }

    pub(crate) fn run_bound(
        &self,
        sizes: BufferSize,
        machine: &mut dyn Machine,
    ) -> Result<(), Stop> {
        if self.test.pipeline.is_some() {
            return self.run(machine);
        }
        machine.bind(&self.pipeline())?;
        let outcome = run_script(&self.script_of_buffers(sizes)?, machine);
        self.describe_path(outcome, machine)
    }

    /// The interpreter for `stages`, which stand in for its own.
    pub(crate) fn interpreter<'a>(&'a self, stages: &[&'a Shader], fuel: u64) -> IrMachine<'a> {
        IrMachine::new(stages, &self.program.reflection, fuel)
    }

    /// For an edited function, tells of a failed probe as the path that `machine` took.
    fn describe_path(&self, outcome: Result<(), Stop>, machine: &dyn Machine) -> Result<(), Stop> {
        outcome.map_err(|stop| match (stop, &self.edited) {
            (Stop::Mismatch(saw), Some(running)) => {
                Stop::Mismatch(edited::wrong_path(running, machine).map_or(saw, Into::into))
            }
            (stop, _) => stop,
        })
    }

    /// The verdict on a run of what `step` has made, which has `stop`ped.
    pub fn verdict_on(&self, stop: Stop, step: &Step, observer: &mut dyn Observer) -> Verdict {
        match stop {
            // Nothing in such a run is undefined or imprecise, so there is no reference to ask.
            Stop::Mismatch(saw) if self.edited.is_some() => {
                Failure::new(Kind::WrongCode, step, saw).into()
            }
            _ => blame::judge_run(&self.test, self.api, stop, step, observer),
        }
    }

    /// [That verdict](Self::verdict_on), as an error unless it is wrong code.
    pub fn accuse(
        &self,
        stop: Stop,
        step: &Step,
        observer: &mut dyn Observer,
    ) -> Result<Failure, Verdict> {
        match self.verdict_on(stop, step, observer) {
            Verdict::Fail(failure) if failure.kind == Kind::WrongCode => Ok(failure),
            other => Err(other),
        }
    }
}

fn skip(what: Error) -> Verdict {
    Verdict::Skip(format!("not for Vulkan: {what}"))
}

/// The case of `choices` for Vulkan's precision, rewritten if it can be.
pub fn generate(choices: &Choices, observer: &mut dyn Observer) -> Result<TestFile, Verdict> {
    let test = choices.generate_for(Environment::Vulkan, observer).map_err(|it| it.verdict)?;
    let TestFile::Shader(original @ ShaderTest { pipeline: None, .. }) = &test else {
        return Ok(test);
    };
    Ok(ComputeTest::rewritten(original, observer).map_or(test, |it| TestFile::Shader(it.test)))
}

/// The bindings of the rewritten shader.
#[derive(Default)]
struct Plan {
    /// By the name of each block and image.
    bindings: BTreeMap<String, u32>,
    taken: BTreeSet<u32>,
}

impl Plan {
    /// Takes `count` bindings from `wanted` on or, if one is taken, past all others.
    fn take(&mut self, wanted: u32, count: u32) -> u32 {
        let is_free = self.taken.range(wanted..wanted + count).next().is_none();
        let first = if is_free { wanted } else { self.taken.last().map_or(0, |last| last + 1) };
        self.taken.extend(first..first + count);
        first
    }
}

fn rewrite(original: &ShaderTest, reflection: &Reflection) -> Result<ShaderTest> {
    let mut test = original.clone();
    let mut plan = Plan::default();
    for block in &reflection.storage_blocks {
        if block.bindings.iter().any(|&binding| !plan.taken.insert(binding)) {
            bail!("storage blocks that share a binding");
        }
        plan.bindings.insert(block.name.clone(), block.bindings[0]);
    }
    move_images(&mut test, reflection, &mut plan)?;
    for block in &reflection.uniform_blocks {
        let binding = plan.take(block.bindings[0], block.bindings.len() as u32);
        plan.bindings.insert(block.name.clone(), binding);
    }
    let set = original.script.iter().filter_map(|step| match &step.command {
        Command::Uniform { name, .. } => name.split(['.', '[']).next(),
        _ => None,
    });
    let text = piglit::with_version(&original.shaders[0], original.glsl_version());
    test.shaders[0].source = source::rewrite(&text, &set.collect(), &mut plan)?;
    Ok(test)
}

/// Moves all units of the script past the storage blocks, if an image would share a binding.
fn move_images(test: &mut ShaderTest, reflection: &Reflection, plan: &mut Plan) -> Result<()> {
    let mut units = BTreeMap::new();
    for uniform in &reflection.uniforms {
        match (uniform.ty, uniform.array_length) {
            (Type::Numeric(_), _) => {}
            (Type::Opaque(Opaque::Image(shape)), None)
                if shape.dimension == Dimension::D2 && !shape.arrayed && !shape.multisampled =>
            {
                units.insert(uniform.name.clone(), uniform.binding.unwrap_or(0));
            }
            _ => bail!("the type of `{}`", uniform.name),
        }
    }
    // In OpenGL a script may give an image its unit.
    test.script.retain(|step| match &step.command {
        Command::Uniform { name, values, .. } => match (units.get_mut(name), &values[..]) {
            (Some(unit), &[Scalar::Int(value @ 0..)]) => {
                *unit = value.cast_unsigned();
                false
            }
            _ => true,
        },
        _ => true,
    });
    let collides = units.values().any(|unit| plan.taken.contains(unit));
    let shift = plan.taken.last().filter(|_| collides).map_or(0, |last| last + 1);
    for (name, unit) in units {
        plan.taken.insert(unit + shift);
        plan.bindings.insert(name, unit + shift);
    }
    for step in &mut test.script {
        let units = match &mut step.command {
            Command::CreateTexture { unit, .. } | Command::BindImage { unit, .. } => {
                std::slice::from_mut(unit)
            }
            Command::BindFramebuffer { units, .. } => units,
            _ => continue,
        };
        units.iter_mut().for_each(|unit| *unit = unit.saturating_add(shift));
    }
    Ok(())
}
