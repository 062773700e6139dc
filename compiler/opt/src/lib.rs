//! Shakedown's optimiser: one file per pass, and a pipeline that runs them to a fixed point.
//!
//! A pass takes a valid shader without detached regions and leaves it valid. It keeps the meaning,
//! except that it may replace poison by anything.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL, the linker or the harness.

mod copy_propagation;
mod dead_code;
mod fold_constants;
mod inline;
mod origin;
mod pipeline;
mod rewrite;
mod variables_to_ssa;

pub use pipeline::{Schedule, optimize};

use shakedown_ir::Shader;

/// One transformation of a shader.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its name in reports.
    pub name: &'static str,
    /// Runs it, and tells whether it changed anything.
    pub run: fn(&mut Shader) -> bool,
}

/// Every pass, in the order of the standard pipeline. They are correct in any order.
pub const PASSES: &[Pass] = &[
    Pass { name: "variables-to-ssa", run: variables_to_ssa::run },
    Pass { name: "fold-constants", run: fold_constants::run },
    Pass { name: "copy-propagation", run: copy_propagation::run },
    Pass { name: "dead-code", run: dead_code::run },
    Pass { name: "inline", run: inline::run },
];
