//! Makes shaders into self-checking tests, for the generators, users' shaders and the reducer.
//!
//! - [`make_test`] repairs a generated program until it is defined, and writes its script.
//! - [`probes`] writes probes from what the reference computed.
//! - [`refit`] fits a script's inputs and probes to shaders that have been edited.
//! - [`trace`] tells what ran, and with which values.
//! - [`Contents`] tells which features a program uses.
//! - [`numbers`] spells GLSL's types and values as a script does.
//!
//! This crate is unstable: depend on `shakedown` instead. It must never know lowering, the passes
//! or the IR, whose results the probes judge. The checker folds constants with the IR, so callers
//! bring the [`Checker`], or units that it has checked.

mod contents;
mod generated;
pub mod numbers;
pub mod probes;
pub mod refit;
pub mod trace;

pub use contents::Contents;
pub use generated::helper::make_helper;
pub use generated::script::{language, requirements, requirements_of};
pub use generated::{Checker, Error, Generated, Statistics, draft, make_test};
