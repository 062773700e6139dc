//! Shakedown's GLSL checker, builtin library and lowering.
//!
//! This crate is internal and its API is unstable. It knows the syntax tree and the IR, and must
//! never know the linker, the passes or the harness. The typed tree does not know the IR either.

mod builtins;
mod check;
mod features;
mod fold;
pub mod library;
pub mod limits;
mod lower;
mod operations;
pub mod tree;

pub use check::{analyze, check};
pub use lower::lower;
