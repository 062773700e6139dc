//! A target as the slow test, through a worker that is kept from one candidate to the next.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use shakedown_campaign::{Case, Job, Pool, Target, WorkerProcess};
use shakedown_verdict::{Cause, Failure, Kind, Verdict};

use super::{Symptom, Tester, Trial};
use crate::files::Files;
use crate::input::Input;

pub(crate) struct OnTarget<'a> {
    target: Target,
    input: &'a Input,
    pool: Pool,
    worker: Option<WorkerProcess>,
}

impl<'a> OnTarget<'a> {
    pub(crate) fn new(target: Target, input: &'a Input, pool: Pool) -> Self {
        Self { target, input, pool, worker: None }
    }
}

impl Tester for OnTarget<'_> {
    fn test(&mut self, files: &Files, time_limit: Duration) -> Result<Trial> {
        let (extension, bytes) = self.input.test_of(files)?;
        self.pool.time_limit = time_limit;
        let verdict = verdict_on(&self.target, extension, &bytes, &self.pool, &mut self.worker)?;
        let Some(verdict) = verdict else { return Ok(Trial::default()) };
        let report = format!("`{}` gives `{}`", self.target.name(), verdict.status());
        let report = format!("{report}\n{}", verdict.detail()).trim_end().to_owned();
        let failed_check = match &verdict {
            Verdict::Fail(failure) => failure.facts.check.as_ref().map(|it| it.line().to_owned()),
            _ => None,
        };
        let symptom = symptom(&verdict);
        let is_timed_out = symptom.as_ref().is_some_and(Symptom::is_hang);
        Ok(Trial { symptom, is_timed_out, failed_check, report })
    }

    fn start_afresh(&mut self) {
        self.worker = None;
    }
}

/// Runs the test that a file with this extension and these bytes holds; `None` if the pool was
/// stopped.
pub fn verdict_on(
    target: &Target,
    extension: &str,
    bytes: &[u8],
    pool: &Pool,
    worker: &mut Option<WorkerProcess>,
) -> Result<Option<Verdict>> {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile();
    let mut file = file.context("cannot create a temporary file")?;
    file.write_all(bytes).context("cannot write a temporary file")?;
    let job = Job { case: Case::File(file.path().into()), target: target.clone() };
    Ok(pool.try_job(worker, &job)?.map(|outcome| outcome.verdict))
}

fn symptom(verdict: &Verdict) -> Option<Symptom> {
    match verdict {
        // Its cause comes from a comment. The error that our own compiler gives is kept instead.
        Verdict::Fail(Failure { kind: kind @ Kind::Accepted, step, .. }) => {
            Some(Symptom { kind: Some(*kind), signature: Some(format!("accepted in {step}")) })
        }
        Verdict::Fail(failure) => {
            Some(Symptom { kind: Some(failure.kind), signature: Some(failure.signature()) })
        }
        Verdict::Undefined(why) => {
            let signature = format!("undefined: {}", Cause::gist(why));
            Some(Symptom { kind: None, signature: Some(signature) })
        }
        Verdict::Pass
        | Verdict::Inconclusive(_)
        | Verdict::BrokenEnvironment(_)
        | Verdict::Skip(_) => None,
    }
}
