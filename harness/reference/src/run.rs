//! What a dispatch is asked to do, and what it reports.

use shakedown_syntax::{Environment, Span};

use crate::hazard::{Doubt, Hazard};
use crate::value::Value;

/// What happens after a hazard or an open decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The result is undefined or unknown. That spreads, and ends the run at an address, or
    /// at a branch whose ways cannot both be followed.
    Judge,
    /// The run goes on with a guess, so that it can flag many places. The resources can be trusted
    /// only if the run ends as [`Ending::Finished`], which means that no guess was needed.
    Survey,
    /// Like [`Self::Judge`], but where the API states no precision, a result has only the range of
    /// its function. What passes so rests on no bound of the reference's own.
    Strict,
}

/// The settings of a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The most steps of all invocations together. A step is about one operator or one scalar moved.
    pub fuel: u64,
    pub mode: Mode,
    /// Whose precision the results allow for. OpenGL ES goes by the version of the shaders.
    pub api: Environment,
}

impl Default for Options {
    fn default() -> Self {
        Self { fuel: 50_000_000, mode: Mode::Judge, api: Environment::OpenGl }
    }
}

/// How a dispatch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every invocation ran to its end. Single results may still be undefined or unknown.
    Finished,
    /// The hazard reached a branch or an address, or may itself damage anything.
    Undefined(Hazard),
    /// The doubt reached a branch or an address, or is a limit of the reference.
    Inconclusive(Doubt),
}

/// The report of one dispatch, or of all draws of a [`Drawing`](crate::Drawing).
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub ending: Ending,
    /// Every distinct hazard that ran, whether or not it reached a result, in order of occurrence.
    pub hazards: Vec<Hazard>,
    /// Every distinct place where a result became open or very wide, in order of occurrence.
    pub doubts: Vec<Doubt>,
    /// For a [traced](crate::Program::traced) program, by object and then by the index of each
    /// expression: the scalars of the first value that it had. There are none if it never ran, was
    /// a place that was not read whole, was not used, or was very large.
    pub traces: Vec<Vec<Vec<Value>>>,
    pub statistics: Statistics,
}

/// How much of the program ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The fuel that was used.
    pub steps: u64,
    /// How often a statement was started, over all invocations. Blocks do not count.
    pub statements_executed: u64,
    /// How many statements the program has.
    pub statements: usize,
    /// The statements that no invocation started.
    pub never_ran: Vec<Span>,
}
