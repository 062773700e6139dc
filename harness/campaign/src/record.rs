//! Makes the probes of a user's test true, and changes as little else of its text as it can.

mod fixes;
mod text;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use shakedown_cases::TestFile;
use shakedown_oracles::{Implementation, Oracle};
use shakedown_syntax::Environment;
use shakedown_targets::Target;
use shakedown_test_files::{Command, ShaderTest, Stop};
use shakedown_verdict::{Failure, Kind, Step, Verdict};
use shakedown_workers::Pool;

use crate::CaseFile;
use crate::question::{Answer, Question};
use fixes::Recorder;

/// The reference runs the test several times.
const LEAST_TIME: Duration = Duration::from_secs(60);
/// A line may be tried with its own tolerance first, and one that repeats another shows only later.
const ROUNDS: usize = 4;
const WRITTEN_ANEW: &str = "its probes cannot be changed where they stand, so the script is written \
    anew, with Shakedown's names and with its comments at the top";

/// A test that the reference passes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    pub text: String,
    /// Where it checks less than it did, or more than its probes has changed.
    pub warnings: BTreeSet<String>,
}

/// Records `file` with the precision of the API of `target`. The inner error says why it cannot be.
pub fn record(pool: &Pool, target: &Target, file: CaseFile) -> Result<Result<Recording, Verdict>> {
    match (Question::Record { file, target: target.clone() }).ask(pool, LEAST_TIME)? {
        Ok(Answer::Record(outcome)) => Ok(outcome),
        Ok(_) => bail!("the worker answered another question"),
        Err(failure) => Ok(Err(failure.into())),
    }
}

/// The worker's side.
pub(crate) fn answer(file: &CaseFile, api: Environment) -> Result<Recording, Verdict> {
    let test = parse(&file.text, &file.extension)?;
    match judge(&test, api) {
        Verdict::Pass | Verdict::Inconclusive(_) => {}
        Verdict::Fail(failure) if failure.kind == Kind::Mismatch => {}
        other => return Err(other),
    }
    let mut recorder = Recorder::new(&test, api);
    let mut text = file.text.clone();
    if !test.script.iter().any(|step| step.command.is_probe()) {
        let probes = recorder.first_probes(&test).map_err(refusal)?;
        text = text::appended(&text, &test, &probes).unwrap_or_else(|| {
            let mut longer = test.clone();
            longer.script.extend(probes.into_iter().map(Into::into));
            recorder.warnings.insert(WRITTEN_ANEW.into());
            text::reprinted(&text, longer)
        });
    }
    let before = recorder.warnings.clone();
    let text = match in_place(&text, &file.extension, &mut recorder)? {
        Some(text) => text,
        None => {
            recorder.warnings = before;
            recorder.warnings.insert(WRITTEN_ANEW.into());
            let test = parse(&text, &file.extension)?;
            let fixes = recorder.fixes(&test).map_err(refusal)?;
            text::reprinted(&text, fixes::applied(test, &fixes))
        }
    };
    match judge(&parse(&text, &file.extension)?, api) {
        Verdict::Pass => Ok(Recording { text, warnings: recorder.warnings }),
        Verdict::Fail(it) => {
            Err(Verdict::Inconclusive(format!("no true probe can be written: {it}")))
        }
        other => Err(other),
    }
}

/// None if some probe cannot be made true on its own line.
fn in_place(
    text: &str,
    extension: &str,
    recorder: &mut Recorder,
) -> Result<Option<String>, Verdict> {
    let mut text = text.to_owned();
    for round in 0..ROUNDS {
        let Ok(test) = parse(&text, extension) else { break };
        let fixes = match recorder.fixes(&test) {
            Err(stop) if round == 0 => return Err(refusal(stop)),
            Err(_) => break,
            Ok(fixes) => fixes,
        };
        if !fixes.iter().any(|fix| fix.is_needed) {
            return Ok(Some(text));
        }
        let Some(next) = text::rewritten(&text, &test, &fixes, round == 0) else { break };
        text = next;
    }
    Ok(None)
}

fn parse(text: &str, extension: &str) -> Result<ShaderTest, Verdict> {
    match TestFile::parse(text, extension) {
        Ok(Some(TestFile::Shader(test))) => Ok(test),
        Ok(_) => Err(Verdict::Skip("only a .shader_test or an .amber file has probes".into())),
        Err(error) => Err(Failure::new(Kind::BadTest, &Step::Read, error.to_string()).into()),
    }
}

/// What the test says of linking is not the reference's to judge, and stays as it is.
fn judge(test: &ShaderTest, api: Environment) -> Verdict {
    let mut test = test.clone();
    test.script.retain(|step| !matches!(step.command, Command::Directive(_)));
    let reference = Oracle { target: Implementation::Reference, api, ..Oracle::default() };
    reference.check_shader_test(&test, &mut ())
}

fn refusal(stop: Stop) -> Verdict {
    shakedown_oracles::verdict_for(stop, &Step::Reference)
}
