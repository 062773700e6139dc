//! A conforming driver that is as imprecise as its API allows. A generated case that fails on it
//! would accuse a real driver that is right.
//!
//! It compiles with Shakedown, replaces the arithmetic in the linked IR with that of
//! `arithmetic.glsl`, and runs the result on the IR interpreter. It must never share a bound or a
//! rule of precision with the reference, which it exists to test.
//!
//! [`Sensitivity`] asks the opposite: whether tests catch a driver that gets one expression wrong.

mod fault;
mod library;
mod precision;
mod rewrite;
mod sensitivity;
mod survey;

use std::collections::BTreeMap;

use shakedown_ir::{Primitive, Shader, Stage};
use shakedown_ir_machine::IrMachine;
use shakedown_link::Program;
use shakedown_reference_machine::checker_options;
use shakedown_syntax::{Environment, Options};
use shakedown_test_files::{Command, Draw, Section, ShaderTest, Stop, Topology, run_scene};

pub use fault::{Changed, Fault};
use library::Library;
pub use sensitivity::{Fate, Plan, Sensitivity, Subject};
pub use survey::{Finding, Survey};

/// Each operation has become a few hundred steps.
const FUEL: u64 = 2_000_000_000;

/// Whose rules the driver keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Gl,
    Gles,
    Vulkan,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Gl, Self::Gles, Self::Vulkan];

    /// The name of the target that it stands in for.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gl => "gl",
            Self::Gles => "gles",
            Self::Vulkan => "vulkan",
        }
    }

    pub fn environment(self) -> Environment {
        match self {
            Self::Gl | Self::Gles => Environment::OpenGl,
            Self::Vulkan => Environment::Vulkan,
        }
    }
}

/// For each kind of operation, how many in the shaders' code were replaced.
pub type Perturbed = BTreeMap<&'static str, u64>;

/// The mock driver of one API.
pub struct Driver {
    api: Api,
    library: Library,
}

impl Driver {
    pub fn conforming(api: Api) -> Self {
        Self::exceeding(api, 1)
    }

    /// A driver whose errors are `factor` times those allowed.
    pub fn exceeding(api: Api, factor: u32) -> Self {
        Self { api, library: Library::new(api, factor) }
    }

    /// Runs a valid test. `seed` decides to which side each kind of operation errs, and what is
    /// fused. Equal operations on equal values give equal results, as invariance demands.
    pub fn run(&self, test: &ShaderTest, seed: u64, counts: &mut Perturbed) -> Result<(), Stop> {
        let mut program = link(test, precision::lower)?;
        let interpolates = !draws_only_points(test, &program);
        for stage in &mut program.stages {
            rewrite::perturb(self, stage, seed, interpolates, counts);
            shakedown_ir::validate(stage).expect("the rewritten IR is valid");
        }
        let stages: Vec<_> = program.stages.iter().collect();
        let mut machine = IrMachine::new(&stages, &program.reflection, FUEL);
        run_scene(test.scene(), &test.script, &mut machine)
    }
}

/// `lower` is told whether an object is the only one of its stage.
fn link(
    test: &ShaderTest,
    lower: fn(&str, &Options, bool) -> Result<Shader, Stop>,
) -> Result<Program, Stop> {
    let compile = |Section { stage, source, .. }: &Section| {
        let mut options = checker_options(*stage, test.pipeline.as_ref());
        options.default_version = test.glsl_version().unwrap_or(options.default_version);
        let is_alone = test.shaders.iter().filter(|it| it.stage == *stage).count() == 1;
        lower(source, &options, is_alone)
    };
    let objects: Vec<Shader> = test.shaders.iter().map(compile).collect::<Result<_, _>>()?;
    shakedown_link::link_owned(objects, &shakedown_oracles::link_options(test))
        .map_err(|error| Stop::BadScript(error.to_string().into()))
}

/// The fragments of a point have the very values of its vertex.
fn draws_only_points(test: &ShaderTest, program: &Program) -> bool {
    if let Some(geometry) = program.stage(Stage::Geometry) {
        return geometry.layout.output_primitive == Some(Primitive::Points);
    }
    test.script.iter().all(|step| match step.command {
        Command::Draw(draw) => matches!(draw, Draw::Arrays { topology: Topology::Points, .. }),
        _ => true,
    })
}
