//! The search for inputs.

use shakedown_test_files::ShaderTest;

use crate::{Checker, Conclusion, Obstacle, Plain, Survey};

/// How far a search goes. The same effort on the same shaders gives the same survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    pub seed: u64,
    /// The most inputs to try.
    pub inputs: u32,
    /// The most tests to keep, beyond which only those that run more code are kept.
    pub tests: u32,
    /// The steps of the reference, for all inputs together.
    pub fuel: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self { seed: 0, inputs: 96, tests: 6, fuel: 60_000_000 }
    }
}

/// Searches for inputs on which `plain` is defined and conclusive, and which run the most code.
pub fn survey(_plain: &Plain, _effort: Effort, _checker: Checker) -> Survey {
    Survey::untried(Conclusion::Inconclusive(Obstacle::new("no input was tried")))
}

/// One test with probes, from a short search, or why there is none.
pub fn one_test(plain: &Plain, seed: u64, checker: Checker) -> Result<ShaderTest, Conclusion> {
    let found = survey(plain, Effort { seed, tests: 1, ..Effort::default() }, checker);
    found.tests.into_iter().next().ok_or(found.conclusion)
}
