//! What a search for inputs has found.

use std::fmt;

use shakedown_reference::{HazardCause, Reason};
use shakedown_test_files::ShaderTest;

use crate::Place;

/// The outcome of a search for inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    pub conclusion: Conclusion,
    /// Tests whose probes every conforming implementation passes, the most telling first. Together
    /// they run all code that any conclusive input ran.
    pub tests: Vec<ShaderTest>,
    /// A test that only builds the program, with any stages that it lacks. It runs nothing, so a
    /// target may be given it whatever the conclusion.
    pub build_only: Option<ShaderTest>,
    /// How many inputs were tried.
    pub inputs: u32,
    /// How many of them gave a test.
    pub conclusive: u32,
    /// What was undefined and reached a result, a branch or an address, the commonest first.
    pub hazards: Vec<Met<HazardCause>>,
    /// The same for what the specification leaves open.
    pub doubts: Vec<Met<Reason>>,
    /// Why some of the programs that show the shaders gave no test, if others did.
    pub unshown: Vec<Obstacle>,
    /// How many statements the shaders have.
    pub statements: usize,
    /// Those that none of `tests` runs, in the order of the text. One may lie within another.
    pub never_ran: Vec<Place>,
}

/// What a [`Survey`] says of the shaders, before any target is asked.
#[derive(Clone, Debug, PartialEq)]
pub enum Conclusion {
    /// There are tests, and each has probes.
    Conclusive,
    /// The shaders write nothing that could be probed. The tests only run them.
    NoOutput,
    /// The front end refuses a shader.
    Invalid {
        /// The position in [`Plain::shaders`](crate::Plain::shaders).
        shader: usize,
        /// The first error.
        message: String,
    },
    /// Every input met undefined behaviour that does not come of what was invented. There may
    /// still be tests, of the results that it spares.
    Undefined(Met<HazardCause>),
    /// There is no test.
    Inconclusive(Obstacle),
}

/// A hazard or a doubt, and how often it arose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Met<Cause> {
    pub cause: Cause,
    /// None if it is no expression of the given shaders.
    pub place: Option<Place>,
    /// The variable that had no value, where that is the cause.
    pub declaration: Option<Place>,
    /// How many inputs met it.
    pub inputs: u32,
}

/// Why there is no test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// It has no line and no quotation, so that obstacles can be counted by it.
    pub cause: String,
    pub place: Option<Place>,
}

impl Obstacle {
    /// One that is at no place in particular.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), place: None }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(Place { line, stage, .. }) => {
                write!(f, "line {line} of the {stage} shader: {}", self.cause)
            }
            None => f.write_str(&self.cause),
        }
    }
}

impl Survey {
    /// That of a search which ended before its first input.
    pub(crate) fn untried(conclusion: Conclusion) -> Self {
        Self {
            conclusion,
            tests: Vec::new(),
            build_only: None,
            inputs: 0,
            conclusive: 0,
            hazards: Vec::new(),
            doubts: Vec::new(),
            unshown: Vec::new(),
            statements: 0,
            never_ran: Vec::new(),
        }
    }
}
