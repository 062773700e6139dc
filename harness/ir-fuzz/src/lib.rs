//! Generates IR functions, and scripts that edit them, makes running tests of them, and has the
//! [`oracles`] for any IR.
//!
//! This crate is internal to Shakedown and its API is unstable. It must never know GLSL or a fuzz
//! engine.

mod choices;
mod edit;
mod file;
mod instruction;
mod marks;
mod names;
pub mod oracles;
mod plan;
mod read;
mod running;
mod script;
mod shader;
mod shorten;
mod shrink;
mod simplify;
mod translate;

pub use edit::{Edit, EditedShader, OpenError, ScriptError};
pub use file::{CfgTest, ParseError, ScriptLine};
pub use instruction::NewInstruction;
pub use plan::{PlanChoice, PlanLine, RunPlan};
pub use read::ReadError;
pub use running::{Buffers, RunningTest, Unfit};
pub use script::EditChoices;
pub use shader::generate_shader;
pub use shrink::{Candidate, Shrinker};
pub use simplify::Simplification;
