//! Runs a compiler's commands on a test. A refusal counts only if the same command takes a trivial
//! program of the same stages, version and extensions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use shakedown_judge::compute_test::ComputeTest;
use shakedown_judge::{blame, piglit};
use shakedown_oracles::{Observer, require_known_commands};
use shakedown_test_files::{
    CompileTest, Module, Requirement, Section, ShaderTest, Stage, Version, VulkanVersion,
};
use shakedown_verdict::{Log, Verdict};

use super::{Compiler, STEM, TARGET_ENV, expand, file_name, glslang_log};
use crate::shared::reflection::{self, Reflector};
use crate::shared::smoke_test::{self, SmokeTest};
use crate::shared::spirv::{self, SpirvRunner};
use crate::shared::tool::{self, Ran, Scratch};

const NO_SPIRV_COMMAND: &str = "running a shader, with no `spirv` command";

/// Whether that is why a case is skipped. The compiler has then taken its shaders, unless they are
/// for Vulkan.
pub fn lacks_spirv_command(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Skip(why) if why == NO_SPIRV_COMMAND)
}

/// A compiler, and what its commands have made of trivial programs.
pub(crate) struct CompilerRunner {
    pub(super) compiler: Compiler,
    smoke_results: RefCell<HashMap<(Vec<String>, SmokeTest), SmokeResult>>,
}

#[derive(Clone)]
enum SmokeResult {
    Taken,
    /// With its log.
    Refused(String),
    /// With the failure's detail.
    Crashed(String),
}

/// What a command is given.
#[derive(Clone, Copy)]
struct Input<'a> {
    shaders: &'a [Section],
    /// For those with no `#version`.
    version: Option<Version>,
    requirements: &'a [Requirement],
}

impl<'a> Input<'a> {
    fn of(test: &'a ShaderTest) -> Self {
        let ShaderTest { shaders, requirements, .. } = test;
        Self { shaders, version: test.glsl_version(), requirements }
    }
}

impl CompilerRunner {
    pub(crate) fn new(compiler: Compiler) -> Self {
        Self { compiler, smoke_results: RefCell::default() }
    }

    /// An error is a command that refuses every trivial program, as after a wrong option. One that
    /// crashes is let through, since its crashes are real.
    pub(super) fn check_setup(&self, observer: &mut dyn Observer) -> Result<()> {
        use Stage::{Compute, Fragment, Vertex};
        let Compiler { check, link, reflect, .. } = &self.compiler;
        let link = if link.is_empty() { Vec::new() } else { [&link[..], reflect].concat() };
        self.check_command(check, &[&[Fragment], &[Vertex], &[Compute]], observer)?;
        self.check_command(
            &link,
            &[&[Vertex, Fragment], &[Fragment], &[Vertex], &[Compute]],
            observer,
        )?;
        self.check_command(
            &self.compiler.spirv_command(VulkanVersion::V1_0),
            &[&[Compute]],
            observer,
        )
    }

    fn check_command(
        &self,
        command: &[String],
        stages: &[&[Stage]],
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let mut first_refusal = None;
        for program in SmokeTest::all(stages).filter(|_| !command.is_empty()) {
            observer.step(&self.compiler.step);
            match self
                .run_smoke_test(command, &program)
                .map_err(|broken| anyhow!(broken.detail()))?
            {
                SmokeResult::Taken | SmokeResult::Crashed(_) => return Ok(()),
                SmokeResult::Refused(log) => first_refusal.get_or_insert((program, log)),
            };
        }
        first_refusal.map_or(Ok(()), |(program, log)| {
            Err(tool::unfit(command, &format!("{program}, or any other that was tried"), &log))
        })
    }

    fn run_smoke_test(
        &self,
        command: &[String],
        program: &SmokeTest,
    ) -> Result<SmokeResult, Verdict> {
        let key = (command.to_vec(), program.clone());
        // Success is never taken from memory: a tool may lose its licence or its library partway.
        let has_been_taken = match self.smoke_results.borrow().get(&key) {
            Some(SmokeResult::Taken) => true,
            Some(known) => return Ok(known.clone()),
            None => false,
        };
        let (scratch, step) = (Scratch::new()?, &self.compiler.step);
        let input = Input { shaders: &program.shaders(), version: None, requirements: &[] };
        let ran = execute(command, smoke_test::STEM, input, &scratch)?;
        let emits =
            || VulkanVersion::ALL.iter().any(|&it| *command == self.compiler.spirv_command(it));
        let lacks_output = || emits() && spirv::read(&output(&scratch), step).is_err();
        let log = ran.log.clone();
        let result = match ran.verdict(&[""; 0], step) {
            Ok(Ok(())) if lacks_output() => {
                SmokeResult::Refused(format!("(It writes no SPIR-V.)\n{log}"))
            }
            Ok(Ok(())) => SmokeResult::Taken,
            Ok(Err(Log(log))) => SmokeResult::Refused(log),
            Err(Verdict::Fail(failure)) => SmokeResult::Crashed(failure.detail),
            Err(broken) => return Err(broken),
        };
        if let (true, SmokeResult::Refused(log)) = (has_been_taken, &result) {
            return Err(tool::broken(tool::unfit(command, &format!("{program} any more"), log)));
        }
        self.smoke_results.borrow_mut().insert(key, result.clone());
        Ok(result)
    }

    /// What a run of `command` says of its shaders: if it refuses them, its log.
    fn verdict(
        &self,
        ran: Ran,
        command: &[String],
        input: Input,
        observer: &mut dyn Observer,
    ) -> Result<Result<(), Log>, Verdict> {
        let step = &self.compiler.step;
        let Err(log) = ran.verdict(&self.compiler.unsupported, step)? else { return Ok(Ok(())) };
        let program = SmokeTest::like(input.shaders, input.version, input.requirements);
        observer.step(step);
        match self.run_smoke_test(command, &program)? {
            SmokeResult::Taken => Ok(Err(log)),
            SmokeResult::Refused(_) => Err(Verdict::Skip(format!("{step} refuses even {program}"))),
            SmokeResult::Crashed(why) => Err(Verdict::Inconclusive(format!(
                "{step} refuses it, but cannot be trusted: on {program}, {why}"
            ))),
        }
    }

    pub(super) fn compile_test(
        &self,
        test: &CompileTest,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        piglit::require_of_a_tool(&test.requirements)?;
        let command = if test.check_link { &self.compiler.link } else { &self.compiler.check };
        let shaders = std::slice::from_ref(&test.shader);
        let input = Input { shaders, version: None, requirements: &test.requirements };
        let verdict = self.run(command, input, &Scratch::new()?, observer)?;
        blame::judge_compile_test(verdict, test, &self.compiler.step)
    }

    pub(super) fn shader_test(
        &self,
        runner: &SpirvRunner,
        test: &ShaderTest,
        observer: &mut dyn Observer,
    ) -> Result<(), Verdict> {
        require_known_commands(test)?;
        if test.pipeline.is_none() {
            piglit::require_of_a_tool(&test.requirements)?;
        }
        let case = match self.compiler.spirv[..] {
            [] => Err(Verdict::Skip(NO_SPIRV_COMMAND.into())),
            _ => ComputeTest::for_vulkan(test, observer),
        };
        match case {
            Ok(case) => {
                let modules = self.emit(&case, observer)?;
                runner.judge().verdict(Some(&case), &modules, &self.compiler.step, observer)?;
                case.require_work_if_probed()
            }
            // Its other commands are for OpenGL's GLSL.
            Err(skip) if test.pipeline.is_some() => Err(skip),
            Err(_)
                if piglit::only_links(test)
                    && (!self.compiler.link.is_empty() || test.expects_link_error()) =>
            {
                self.link_test(test, observer)
            }
            // It must at least take the program.
            Err(skip) if self.compiler.spirv.is_empty() => {
                self.check_each(test, observer).and(Err(skip))
            }
            Err(skip) if test.shaders.len() > 1 && !self.compiler.link.is_empty() => {
                self.link_test(test, observer).and(Err(skip))
            }
            Err(skip) => Err(skip),
        }
    }

    /// Its SPIR-V for each stage of `case`, which may be invalid.
    pub(crate) fn emit(
        &self,
        case: &ComputeTest,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Module>, Verdict> {
        let (test, step) = (&case.test, &self.compiler.step);
        if test.shaders.is_empty() {
            return Err(Verdict::Skip("a test with no GLSL".into()));
        }
        if case.version() > VulkanVersion::V1_0 && !self.compiler.takes_any_vulkan() {
            let version = case.version().name();
            return Err(Verdict::Skip(format!("{version}, with no `{TARGET_ENV}` in the command")));
        }
        let command = self.compiler.spirv_command(case.version());
        let requirements = smoke_test::requirements(test);
        let mut modules = case.given_modules().to_vec();
        for shaders in test.shaders.chunks(1) {
            let scratch = Scratch::new()?;
            let input = Input { shaders, requirements: &requirements, ..Input::of(test) };
            let verdict = self.run(&command, input, &scratch, observer)?;
            verdict.map_err(|log| blame::refused_shader(&log, test, step))?;
            modules.push(Module::new(shaders[0].stage, spirv::read(&output(&scratch), step)?));
        }
        modules.sort_by_key(|module| module.stage);
        Ok(modules)
    }

    fn check_each(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
        test.shaders.chunks(1).try_for_each(|one| {
            let scratch = Scratch::new()?;
            let verdict = self.run(
                &self.compiler.check,
                Input { shaders: one, ..Input::of(test) },
                &scratch,
                observer,
            )?;
            verdict.map_err(|log| blame::refused_shader(&log, test, &self.compiler.step))
        })
    }

    fn link_test(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
        blame::require_no_api(test)?;
        if test.expects_link_error() && blame::broken_rule(test).is_none() {
            self.check_each(test, observer)?;
        }
        let command = self.compiler.link_command(test);
        let Ran { status, log } =
            self.run_for_log(&command, Input::of(test), &Scratch::new()?, observer)?;
        let (messages, reflection) = glslang_log::split(&log);
        let ran = Ran { status, log: messages.into() };
        let verdict = self.verdict(ran, &command, Input::of(test), observer)?;
        let step = &self.compiler.step;
        blame::judge_link(verdict.as_ref().err().map(|log| &**log), test, step)?;
        if verdict.is_ok() && command != self.compiler.link && reflection.is_empty() {
            return Err(Verdict::Inconclusive(format!("{step} prints no reflection to compare")));
        }
        let list = |it| Ok(glslang_log::resources(reflection, it));
        reflection::compare(test, Reflector::Tool, step, &list)
    }

    /// Runs one of its commands, and returns its log if it refuses the shaders.
    fn run(
        &self,
        command: &[String],
        input: Input,
        scratch: &Scratch,
        observer: &mut dyn Observer,
    ) -> Result<Result<(), Log>, Verdict> {
        let ran = self.run_for_log(command, input, scratch, observer)?;
        self.verdict(ran, command, input, observer)
    }

    fn run_for_log(
        &self,
        command: &[String],
        input: Input,
        scratch: &Scratch,
        observer: &mut dyn Observer,
    ) -> Result<Ran, Verdict> {
        if command.is_empty() {
            return Err(Verdict::Skip("a test for which this compiler has no command".into()));
        }
        observer.step(&self.compiler.step);
        execute(command, STEM, input, scratch)
    }
}

fn execute(
    command: &[String],
    stem: &str,
    Input { shaders, version, .. }: Input,
    scratch: &Scratch,
) -> Result<Ran, Verdict> {
    let write = |(index, section): (usize, &Section)| {
        let source = piglit::with_version(section, version);
        let path = scratch.write(&file_name(stem, index, section.stage), source.as_bytes());
        path.map(|path| (path.to_string_lossy().into_owned(), section.stage))
    };
    let inputs = shaders.iter().enumerate().map(write).collect::<Result<Vec<_>, _>>()?;
    let words = expand(command, &inputs, &output(scratch).to_string_lossy());
    scratch.run(&words.into_iter().map(OsString::from).collect::<Vec<_>>())
}

fn output(scratch: &Scratch) -> PathBuf {
    scratch.path("output.spv")
}
