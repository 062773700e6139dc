//! Turns Shakedown's generated programs into defined, self-checking tests.

use arbitrary::Unstructured;
use shakedown_cases::{Command, Section, ShaderTest, Stage};
use shakedown_generate::Profile;

/// A self-checking test whose every operation is defined.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The shader, its inputs, and probes for all of its results.
    pub test: ShaderTest,
    /// What it took to get there.
    pub statistics: Statistics,
}

/// Figures on one generated test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// How often the reference ran.
    pub rounds: u32,
}

/// Why there is no self-checking test. Either way `test` runs, but probes nothing.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Our front end rejected a program that is valid by construction, which is a finding.
    #[error("a generated program was rejected:\n{diagnostics}")]
    Rejected {
        /// The rejected program.
        test: Box<ShaderTest>,
        /// The first error's message, without its place.
        message: String,
        /// All diagnostics, rendered with their source lines.
        diagnostics: String,
    },
    /// The reference still could not tell the results after every repair.
    #[error("a generated program stayed inconclusive: {reason}")]
    Inconclusive {
        /// The last draft. It may have undefined behaviour.
        test: Box<ShaderTest>,
        /// What the reference reported last.
        reason: String,
    },
}

/// Generates a program from `input` and repairs it until the reference knows all its results.
///
/// `on_draft` sees each draft before the front end does, so that a caller can keep the text that
/// makes it crash.
pub fn generate_test(
    _input: &mut Unstructured,
    profile: Profile,
    on_draft: &mut dyn FnMut(&ShaderTest),
) -> Result<Generated, Error> {
    let source = format!("#version {}\nlayout(local_size_x = 1) in;\nvoid main() {{}}\n", profile.version());
    let test = ShaderTest {
        shaders: vec![Section::new(Stage::Compute, source)],
        script: vec![Command::Compute([1; 3]).into()],
        ..ShaderTest::default()
    };
    on_draft(&test);
    Err(Error::Inconclusive { test: Box::new(test), reason: "no reference has run it".into() })
}
