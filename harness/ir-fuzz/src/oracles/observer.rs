//! What an oracle tells its caller while it works.

use shakedown_opt::{Fired, Pass};
use shakedown_verdict::{Level, Step};

/// Hears what an oracle is about to do, so that a crash or a hang can be put down to it.
pub trait Observer {
    /// The generated case that the next steps work on, as a file's text and extension.
    fn case(&mut self, _text: &str, _extension: &str) {}
    /// This step is about to run.
    fn step(&mut self, _step: &Step) {}
    /// The next steps work on Shakedown's SPIR-V of this level, or on another's.
    fn level(&mut self, _level: Option<Level>) {}
    /// How many edits of a script were made, and how many were rightly refused.
    fn edits(&mut self, _applied: usize, _refused: usize) {}
    /// A pass has changed the shader, by these rules.
    fn fired(&mut self, _pass: &Pass, _rules: &Fired) {}
}

impl Observer for () {}
