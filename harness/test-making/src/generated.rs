//! Turns generated programs into defined, self-checking tests.
//!
//! The generator knows no values. Each draft runs on the reference, and the generator guards the
//! operations that were flagged and no others, until a run needs no guess. That run gives the probes.

mod drawing;
mod flags;
pub(crate) mod helper;
mod pipeline;
pub(crate) mod script;
mod textures;

use arbitrary::Unstructured;
use shakedown_generate::{Census, Config, Program, Spread, generate};
use shakedown_reference::{Mode, Options};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::{Diagnostics, Environment, Severity};
use shakedown_test_files::{Section, ShaderTest, Stop};
use shakedown_typed_tree::Unit;

use flags::Flags;

/// A program that needs more runs of the reference than this is given up.
const MAX_ROUNDS: u32 = 40;
/// In the first rounds, getting more code to run comes before guards, since it changes the values.
const REVIVING_ROUNDS: u32 = 4;
/// From this round on, a result that is merely imprecise is left as it is.
const LAST_ROUND_FOR_PRECISION: u32 = 12;
/// The steps for one run, which is many times what the generator allows a program.
const FUEL: u64 = 4_000_000;

/// Parses and checks one shader: `shakedown_check::analyze`.
pub type Checker = fn(&str, &shakedown_syntax::Options) -> (Unit, Diagnostics);

/// A self-checking test whose every operation is defined.
#[derive(Debug)]
pub struct Generated {
    /// The repaired program, whose text is in `test`.
    pub program: Program,
    /// The shaders, their inputs, and probes for all of their results.
    pub test: ShaderTest,
    /// What it took to get there, and what is left of the program.
    pub statistics: Statistics,
}

/// Figures on one generated test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistics {
    /// How often the reference ran.
    pub rounds: u32,
    /// The divisions, shifts and indices, and how many of them have a guard.
    pub census: Census,
    /// The statements of the shaders.
    pub statements: usize,
    /// Those that some invocation runs.
    pub statements_run: usize,
}

/// Why there is no self-checking test. Either way `test` runs, but probes nothing.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Our front end rejected a program that is valid by construction, which is a finding.
    #[error("a generated program was rejected:\n{diagnostics}")]
    Rejected {
        /// The rejected program.
        test: Box<ShaderTest>,
        /// The first error's message, without its place.
        message: String,
        /// All diagnostics, rendered with their source lines.
        diagnostics: String,
    },
    /// The reference still could not tell the results after every repair.
    #[error("a generated program stayed inconclusive: {reason}")]
    Inconclusive {
        /// The last draft. It may have undefined behaviour.
        test: Box<ShaderTest>,
        /// What the reference reported last.
        reason: String,
    },
}

/// Generates a program from `input` and repairs it until the reference knows all its results.
///
/// `on_draft` sees each draft before the front end does, so that a caller can keep the text that
/// makes it crash.
pub fn make_test(
    input: &mut Unstructured,
    config: impl Into<Config>,
    api: Environment,
    checker: Checker,
    on_draft: &mut dyn FnMut(&ShaderTest),
) -> Result<Generated, Error> {
    let config = config.into();
    let config = if api == Environment::Vulkan { config.for_vulkan() } else { config };
    let mut program = generate(input, config);
    let api = if program.version.is_vulkan() { Environment::Vulkan } else { api };
    let (interface, stages) = (program.interface(), program.stages());
    let mut test = script::without_results(&program, &interface);
    let mut rounds = 0;
    loop {
        rounds += 1;
        let listings: Vec<_> = stages.iter().map(|&stage| program.stage_listing(stage)).collect();
        let sources = stages.iter().zip(&listings);
        test.shaders =
            sources.map(|(&stage, it)| script::section(stage, it.text.clone())).collect();
        on_draft(&test);
        let units = test.shaders.iter().map(|shader| check(checker, &test, shader));
        let units = units.collect::<Result<Vec<_>, _>>()?;
        let give_up = |stop: Stop| Error::Inconclusive {
            test: Box::new(test.clone()),
            reason: stop.detail().to_owned(),
        };
        let options = Options { fuel: FUEL, mode: Mode::Survey, api };
        let objects: Vec<_> = test.shaders.iter().zip(&units).collect();
        let mut machine = ReferenceMachine::new(&objects, options).map_err(give_up)?;
        let outcome = match program.drawing {
            Some(_) => drawing::probed_script(&test, &interface, &mut machine),
            None => script::probed_script(&test, &interface, &mut machine),
        };
        let is_settled = outcome.is_ok() && rounds >= LAST_ROUND_FOR_PRECISION;
        let flags = machine.last_run().map(|run| Flags {
            listings: &listings,
            reference: machine.program(),
            run,
        });
        if let Some(flags) = flags
            && !is_settled
            && rounds < MAX_ROUNDS
            && (rounds <= REVIVING_ROUNDS && flags.revive(&mut program)
                || flags.repair(&mut program))
        {
            continue;
        }
        let script = outcome.map_err(give_up)?;
        // Such a test checks little, and a driver could drop the inputs that it sets.
        if drawing::shows_nothing(&script) && program.remove_discards() {
            continue;
        }
        let ran = &machine.last_run().expect("the script runs the program").statistics;
        let (statements, census) = (ran.statements, program.census(&listings));
        let statistics = Statistics {
            rounds,
            census,
            statements,
            statements_run: statements - ran.never_ran.len(),
        };
        test.script = script.into_iter().map(Into::into).collect();
        return Ok(Generated { program, test, statistics });
    }
}

/// A test that runs a program as it stands, and probes nothing.
pub fn draft(program: &Program) -> ShaderTest {
    let section = |stage| script::section(stage, program.stage_listing(stage).text);
    let shaders = program.stages().into_iter().map(section).collect();
    ShaderTest { shaders, ..script::without_results(program, &program.interface()) }
}

impl Generated {
    /// The test with several objects for each stage, which only desktop GLSL allows.
    pub fn split(self, spread: &Spread) -> ShaderTest {
        let objects = self.program.stages().into_iter().flat_map(|stage| {
            self.program
                .objects(stage, spread)
                .into_iter()
                .map(move |it| script::section(stage, it))
        });
        ShaderTest { shaders: objects.collect(), ..self.test }
    }
}

fn check(
    checker: Checker,
    test: &ShaderTest,
    Section { stage, source, .. }: &Section,
) -> Result<Unit, Error> {
    let (options, pipeline) = (shakedown_syntax::Options::new(*stage), test.pipeline.as_ref());
    let (unit, diagnostics) =
        shakedown_reference_machine::check(source, options, pipeline, checker);
    match diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
        None => Ok(unit),
        Some(first) => Err(Error::Rejected {
            test: Box::new(test.clone()),
            message: first.message.clone(),
            diagnostics: diagnostics.render(&format!("generated {stage} shader"), source),
        }),
    }
}
