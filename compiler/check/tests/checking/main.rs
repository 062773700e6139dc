//! Tests of the checker.

mod limits;
mod rules;
mod specialization;
mod tree;

use shakedown_check::analyze;
use shakedown_syntax::{Diagnostics, Options, Stage};
use shakedown_typed_tree::Unit;

/// Checks `text` as a GLSL 4.50 compute shader.
fn compute(text: &str) -> (Unit, Diagnostics) {
    analyze(&format!("#version 450\n{text}"), &Options::new(Stage::Compute))
}

fn messages(diagnostics: &Diagnostics) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect()
}
