//! Calls the generator that a profile's row names, and makes a test of what that gives.

pub(crate) mod constant_calls;
mod preprocessor;

use arbitrary::Unstructured;
use shakedown_cases::{CfgTest, TestFile};
use shakedown_generate::{CaseKind, Config, Spread};
use shakedown_syntax::Environment;
use shakedown_test_files::{Command, ScriptLine};
use shakedown_test_making::{Error, Generated, make_test};

use crate::{Failure, GeneratedCase, Kind, Observer, Step, Unfinished, Verdict, invalid, link};

pub(crate) fn generate(
    config: Config,
    bytes: &[u8],
    api: Environment,
    observer: &mut dyn Observer,
) -> GeneratedCase {
    let input = &mut Unstructured::new(bytes);
    Ok(match config.kind {
        CaseKind::Compute => TestFile::Shader(repaired(config, input, api, observer)?.test),
        CaseKind::Drawing => {
            let whole = repaired(config, input, api, observer)?;
            TestFile::Shader(match Spread::for_graphics(input, whole.program.version) {
                Some(spread) => whole.split(&spread),
                None => whole.test,
            })
        }
        CaseKind::BrokenRule => invalid::generate(input, config),
        CaseKind::ConstantCalls => constant_calls::generate(input, config, api, observer)?,
        CaseKind::Macros => preprocessor::generate(input, config.language),
        CaseKind::Link => link::generate(input, config.language, api, observer)?,
        CaseKind::IrEdits => {
            TestFile::Cfg(CfgTest::generate(input, &mut |draft| report_draft(draft, observer)))
        }
    })
}

/// The case of the fuzz target `clone`.
pub(crate) fn generate_for_copies(bytes: &[u8], observer: &mut dyn Observer) -> TestFile {
    let on_draft = &mut |draft: &CfgTest| report_draft(draft, observer);
    TestFile::Cfg(CfgTest::generate_for_copies(&mut Unstructured::new(bytes), on_draft))
}

/// Edits are made as they are chosen, so each may be the one that crashes.
fn report_draft(draft: &CfgTest, observer: &mut dyn Observer) {
    observer.case(&draft.to_string(), CfgTest::EXTENSION);
    let last_edit = draft.steps.last().map(|edit| Step::named(edit.name().to_owned()));
    observer.step(&last_edit.unwrap_or(Step::Generate));
}

/// A GLSL program with the reference's results as its probes.
pub(crate) fn repaired(
    config: Config,
    input: &mut Unstructured,
    api: Environment,
    observer: &mut dyn Observer,
) -> Result<Generated, Box<Unfinished>> {
    let generated = make_test(input, config, api, shakedown_check::analyze, &mut |draft| {
        observer.case(&draft.to_string(), draft.extension());
        observer.step(&Step::Repair);
    });
    match generated {
        Ok(generated) => Ok(generated),
        Err(Error::Rejected { test, message, diagnostics }) => {
            let failure =
                Failure::new(Kind::Rejected, &Step::Check, diagnostics).caused_by(&message);
            Err(Unfinished::new(*test, failure.into()))
        }
        Err(Error::Inconclusive { mut test, reason }) => {
            // Running it would prove nothing. A pipeline still needs the resources that it binds.
            let runs =
                |line: &ScriptLine| matches!(line.command, Command::Compute(_) | Command::Draw(_));
            let setup = test.script.iter().position(runs).filter(|_| test.pipeline.is_some());
            test.script.truncate(setup.unwrap_or(0));
            Err(Unfinished::new(*test, Verdict::Inconclusive(reason)))
        }
    }
}
