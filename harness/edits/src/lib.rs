//! Generates IR functions, and scripts that edit them; `docs/cfg-fuzzing.md` describes both.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows only the IR: nothing of
//! GLSL, the oracles or any fuzz engine.

mod choices;
mod instruction;
mod shader;

pub use shader::generate_shader;
