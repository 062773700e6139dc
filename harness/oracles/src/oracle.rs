//! Gives the verdict on a test file.

mod separate_stages;

use shakedown_cases::TestFile;
use shakedown_ir_fuzz::oracles::check_edits;
use shakedown_opt::{PASSES, Pass};
use shakedown_reference_machine::checker_options;
use shakedown_syntax::Environment;
use shakedown_test_files::{CompileTest, Requirement, Section, ShaderTest};

use crate::compile::{self, CheckedShader, Refusal};
use crate::pipeline::{Pipeline, UNDECIDED};
use crate::reference::Reference;
use crate::run::{self, Fuel, Script};
use crate::{
    Failure, Implementation, Kind, Observer, Step, Verdict, invalid, link, order, require,
    require_known_commands, stages,
};

/// The checks, set up for one implementation.
#[derive(Clone, Copy)]
pub struct Oracle {
    pub target: Implementation,
    /// The optimiser of [`Implementation::Compiler`].
    pub passes: &'static [Pass],
    /// Whose precision the reference allows for.
    pub api: Environment,
}

impl Default for Oracle {
    fn default() -> Self {
        Self { target: Implementation::Compiler, passes: PASSES, api: Environment::OpenGl }
    }
}

impl Oracle {
    /// Runs a test in any format.
    pub fn check_file(&self, test: &TestFile, observer: &mut dyn Observer) -> Verdict {
        match test {
            TestFile::Compile(test) => conclude(self.compile_test(test, observer)),
            TestFile::Shader(test) => self.check_shader_test(test, observer),
            TestFile::Source(_) if self.target == Implementation::Reference => {
                Verdict::Skip("raw text, which only the compiler is tested on".into())
            }
            TestFile::Source(text) => {
                conclude(self.check_source(text, observer).map_err(Into::into))
            }
            TestFile::Cfg(test) => match self.target {
                Implementation::Compiler => match order::named(&test.pass_order, self.passes) {
                    Ok(order) => conclude(
                        check_edits(test, self.passes, &order, observer).map_err(Into::into),
                    ),
                    Err(skip) => skip,
                },
                Implementation::Reference => {
                    Verdict::Skip("edits of IR, which the reference has none of".into())
                }
            },
        }
    }

    /// Runs a `.shader_test`.
    pub fn check_shader_test(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Verdict {
        match conclude(self.shader_test(test, observer)) {
            Verdict::Undefined(why) if test.pipeline.as_ref().is_some_and(|it| it.is_robust()) => {
                Verdict::Skip(format!("robust access, without which: {why}"))
            }
            // Vulkan matches stages only in a pipeline, which Amber makes when it first runs it.
            Verdict::Fail(Failure { kind: Kind::Rejected, step: Step::Link, detail, .. })
                if test.pipeline.is_some()
                    && !test.script.iter().any(|it| it.command.runs_shaders()) =>
            {
                Verdict::Skip(format!("stages that are never run, and do not link: {detail}"))
            }
            verdict => verdict,
        }
    }

    /// Fails only if the linker refuses the test's shaders, which the reference runs all the same.
    pub fn check_links(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Verdict {
        if test.requirements.contains(&Requirement::SeparateStages) {
            return Verdict::Pass;
        }
        conclude(self.check_shaders(test, observer).and_then(|shaders| {
            match compile::link_with(&shaders, &link::model::options(test), observer) {
                Err(Refusal::Rejected(failure)) => Err(failure.into()),
                Ok(_) | Err(Refusal::Other(_)) => Ok(()),
            }
        }))
    }

    /// The `failure` of an outside target on a test that the reference passes. It says if that pass
    /// rests on a bound that the API does not state, and accuses nobody if it rests on a layout
    /// or on leaving fragments out.
    pub fn qualify(
        &self,
        test: &ShaderTest,
        failure: Failure,
        observer: &mut dyn Observer,
    ) -> Failure {
        let Ok(shaders) = self.check_shaders(test, observer) else { return failure };
        let (script, fuel) = (Script { scene: test.scene(), steps: &test.script }, Fuel::FOR_TESTS);
        let api = self.api_of(test);
        let reference = Reference { shaders: &shaders, script, fuel, api };
        observer.step(&Step::Reference);
        let doubt = match api == Environment::OpenGl
            && shaders.iter().any(CheckedShader::has_open_layout)
        {
            true => Some("a buffer block is neither `std140` nor `std430`".into()),
            false => reference.unseen_trouble().map(|why| format!("where no probe looks, {why}")),
        };
        match doubt {
            Some(why) => {
                let detail = format!("{}\n{UNDECIDED}: {why}", failure.detail);
                Failure { kind: Kind::Mismatch, detail, ..failure }
            }
            None => reference.qualify(failure, observer),
        }
    }

    fn compile_test(&self, test: &CompileTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
        require(&test.requirements)?;
        let built = compile::check(&test.shader, None, &test.requirements, observer).and_then(
            |one| match (self.target, test.check_link) {
                (Implementation::Reference, false) => Ok(()),
                (Implementation::Reference, true) => Err(reference_does_not_link().into()),
                (Implementation::Compiler, false) => compile::lower(&one, observer).map(drop),
                (Implementation::Compiler, true) => compile::link_alone(&one, observer).map(drop),
            },
        );
        let step = if test.check_link { &Step::Link } else { &Step::Check };
        if test.expect_pass {
            return built.map_err(Refusal::into_verdict);
        }
        if built.is_ok() {
            return Err(Failure::accepted(step, test.broken_rule().map(|rule| rule.name)).into());
        }
        expect_rejection(built, step)?;
        let Some(rule) = test.broken_rule() else { return Ok(()) };
        self.compile_test(&rule.twin, observer)?;
        Ok(invalid::check_place(test, &rule)?)
    }

    fn shader_test(&self, test: &ShaderTest, observer: &mut dyn Observer) -> Result<(), Verdict> {
        require(&test.requirements)?;
        require_known_commands(test)?;
        if test.requirements.contains(&Requirement::SeparateStages) {
            return self.separate_stages(test, observer);
        }
        let (shaders, api) = (self.check_shaders(test, observer)?, self.api_of(test));
        if let Some(pipeline) = test.pipeline.as_ref().filter(|it| !it.modules.is_empty()) {
            return match self.target {
                Implementation::Compiler => {
                    stages::check_modules(test, pipeline, &shaders, observer)
                }
                Implementation::Reference => {
                    Err(Verdict::Skip("SPIR-V, which the reference does not read".into()))
                }
            };
        }
        let (script, fuel) = (Script { scene: test.scene(), steps: &test.script }, Fuel::FOR_TESTS);
        let pipeline = Pipeline {
            shaders: &shaders,
            link_options: link::model::options(test),
            script,
            passes: self.passes,
            writer: &shakedown_spirv::emit,
            fuel,
            api,
        };
        match (self.target, test.expects_link_error()) {
            (Implementation::Compiler, _) if link::concerns(test) => {
                link::check(test, &pipeline, observer)
            }
            (Implementation::Compiler, true) => {
                expect_rejection(compile::link(&shaders, observer), &Step::Link)
            }
            (Implementation::Compiler, false) => pipeline.check(observer),
            (Implementation::Reference, _) if test.directives().next().is_some() => {
                Err(reference_does_not_link())
            }
            (Implementation::Reference, true) => Err(reference_does_not_link()),
            (Implementation::Reference, false) => {
                let run = Reference { shaders: &shaders, script, fuel, api }.run(observer);
                run.outcome.map_err(|stop| run::verdict_for(stop, &Step::Reference))
            }
        }
    }

    fn api_of(&self, test: &ShaderTest) -> Environment {
        if test.pipeline.is_some() { Environment::Vulkan } else { self.api }
    }

    fn check_shaders<'a>(
        &self,
        test: &'a ShaderTest,
        observer: &mut dyn Observer,
    ) -> Result<Vec<CheckedShader<'a>>, Verdict> {
        let version = test.glsl_version();
        let check = |section: &'a Section| match &test.pipeline {
            None => compile::check(section, version, &test.requirements, observer),
            Some(it) => {
                compile::check_with(section, checker_options(section.stage, Some(it)), observer)
            }
        };
        let shaders: Result<Vec<_>, _> = test.shaders.iter().map(check).collect();
        let mut shaders = shaders.map_err(Refusal::into_verdict)?;
        if (self.target, self.api) == (Implementation::Reference, Environment::Vulkan)
            && test.pipeline.is_none()
        {
            shaders.iter_mut().for_each(CheckedShader::relax_for_vulkan);
        }
        Ok(shaders)
    }
}

fn conclude(outcome: Result<(), Verdict>) -> Verdict {
    outcome.err().unwrap_or(Verdict::Pass)
}

fn reference_does_not_link() -> Verdict {
    Verdict::Skip("link verdicts, which the reference does not give".into())
}

fn expect_rejection<T>(built: Result<T, Refusal>, step: &Step) -> Result<(), Verdict> {
    match built {
        Ok(_) => Err(Failure::accepted(step, None).into()),
        Err(Refusal::Rejected(_)) => Ok(()),
        Err(Refusal::Other(verdict)) => Err(verdict),
    }
}
