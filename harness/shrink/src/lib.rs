//! The steps that make a GLSL case smaller, and the order in which they are tried.
//!
//! This crate is unstable: depend on `shakedown` instead. It does no I/O, and must never know how a
//! candidate is tested, nor lowering, the passes or the IR.

mod case;

pub use case::{Answer, Case, Filter, Judge, Source};
