//! Shakedown's GLSL checker: from the syntax tree to the typed tree, in one pass.
//!
//! The pass starts in `checker`, and its rules are grouped by subject: `types`, `declarations`,
//! `interface` (what a shader shares with other stages and the API), `statements` and
//! `expressions`. The tables are `features`, for all that depends on the version, and `builtins`.
//!
//! This crate is internal and its API is unstable. It folds the constants that types and layouts
//! need, and must never know lowering, the linker, the passes or the harness.

mod builtins;
mod checker;
mod declarations;
mod expressions;
mod features;
mod interface;
mod leniency;
pub mod limits;
mod statements;
mod types;
mod vulkan;

pub use checker::{analyze, check};
