//! Tests Shakedown's parser against the crate `glsl`, and its printer against its parser, on
//! generated text.
//!
//! This crate is internal and unstable. Its generator must never know either parser, and nothing
//! that ships may depend on it.

mod generate;
mod neutral;
mod oracle;
mod ours;
mod peer;
#[cfg(test)]
mod tests;

pub use generate::Source;
pub use oracle::{Failure, Outcome, check};
