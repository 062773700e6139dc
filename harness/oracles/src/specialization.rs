//! Whether the GLSL of a test is still valid with the values that the test gives to its constants.

use shakedown_reference_machine::{check, checker_options};
use shakedown_syntax::Severity;
use shakedown_test_files::{Pipeline, Section, ShaderTest, Stop};
use shakedown_typed_tree::Unit;

use crate::{Step, Verdict, run};

/// A driver may do anything with an array of -1 elements, and no validator sees the values.
pub fn require_valid_specializations(test: &ShaderTest) -> Result<(), Verdict> {
    let Some(pipeline) = &test.pipeline else { return Ok(()) };
    let outcome = test.shaders.iter().try_for_each(|it| specialized(it, pipeline).map(drop));
    outcome.map_err(|stop| run::verdict_for(stop, &Step::Check))
}

/// The shader with the values that `pipeline` gives to its constants, if it gives any.
pub(crate) fn specialized(section: &Section, pipeline: &Pipeline) -> Result<Option<Unit>, Stop> {
    if pipeline.specializations_of(section.stage).next().is_none() {
        return Ok(None);
    }
    let options = checker_options(section.stage, Some(pipeline));
    let (unit, diagnostics) =
        check(&section.source, options, Some(pipeline), shakedown_check::analyze);
    match diagnostics.iter().find(|it| it.severity == Severity::Error) {
        Some(error) => Err(Stop::Undefined(format!("as specialised, {}", error.message))),
        None => Ok(Some(unit)),
    }
}
