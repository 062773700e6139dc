//! Runs the tests of a survey on the target, and decides whom a failure accuses.

use anyhow::{Context, Result, bail};
use shakedown_oracles::Implementation;
use shakedown_targets::Target;
use shakedown_verdict::{Failure, Kind, Step, Verdict};
use shakedown_workers::Pool;

use crate::reduction::scratch_file;
use crate::triage::{Repeats, confirm};
use crate::{Case, CaseFile, Job, WorkerProcess};

/// Whatever the target is, these run none of its code.
const OUR_STEPS: [Step; 3] = [Step::Read, Step::Reference, Step::Rewrite];
/// These only prepare or read back what a third party is tested on.
const STEPS_AROUND_A_THIRD_PARTY: [Step; 3] = [Step::Spirv, Step::ReadSpirv, Step::Interpret];

/// Whose fault a failure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blame {
    Target,
    /// Shakedown's, on the way to the target.
    Us,
    /// The target gave another result, but may have been right, or did not do it again.
    Nobody,
}

/// One test on the target.
pub(super) struct Trial<'a> {
    pub(super) case: &'a CaseFile,
    pub(super) verdict: Verdict,
    pub(super) repeats: Repeats,
    /// None unless it failed, and the test itself is sound.
    pub(super) blame: Option<Blame>,
}

impl<'a> Trial<'a> {
    /// Stops at a failure that does not depend on the input, or that takes long to see.
    pub(super) fn run_all(
        pool: &Pool,
        target: &Target,
        tests: &'a [CaseFile],
    ) -> Result<Vec<Self>> {
        let (mut trials, mut worker) = (Vec::<Self>::new(), None);
        for case in tests {
            let trial = Self::run(pool, target, case, &trials, &mut worker)?;
            if let Some(why) = trial.verdict.breakage() {
                bail!("{why}");
            }
            let is_final = trial.blame == Some(Blame::Target)
                && trial.failure().is_some_and(|it| it.kind != Kind::WrongCode);
            trials.push(trial);
            if is_final {
                break;
            }
        }
        Ok(trials)
    }

    fn run(
        pool: &Pool,
        target: &Target,
        case: &'a CaseFile,
        earlier: &[Self],
        worker: &mut Option<WorkerProcess>,
    ) -> Result<Self> {
        let file = scratch_file(&case.extension, case.text.as_bytes())?;
        let job = Job { case: Case::File(file.path().into()), target: target.clone() };
        let first = job.run_once(pool, worker)?.context("interrupted")?;
        let signature = first.failure().map(Failure::signature);
        let like =
            earlier.iter().find(|it| it.repeats == Repeats::Always && it.signature() == signature);
        let (outcome, repeats) = match like {
            _ if signature.is_none() => (first, Repeats::Always),
            Some(like) => return Ok(Self { case, verdict: first.verdict, ..*like }),
            None => confirm(pool, &job, first, worker)?.context("interrupted")?,
        };
        let blame = match outcome.failure() {
            None | Some(Failure { kind: Kind::BadTest, .. }) => None,
            Some(it) if it.kind == Kind::Mismatch || repeats == Repeats::Never => {
                Some(Blame::Nobody)
            }
            Some(it) if is_ours(pool, &job, it)? => Some(Blame::Us),
            Some(_) => Some(Blame::Target),
        };
        Ok(Self { case, verdict: outcome.verdict, repeats, blame })
    }

    pub(super) fn failure(&self) -> Option<&Failure> {
        if let Verdict::Fail(failure) = &self.verdict { Some(failure) } else { None }
    }

    pub(super) fn signature(&self) -> Option<String> {
        self.failure().map(Failure::signature)
    }

    /// None if the target passed, or is accused.
    pub(super) fn why_undecided(&self) -> Option<String> {
        let lead = match (&self.verdict, self.blame) {
            (Verdict::Pass, _) | (_, Some(Blame::Target)) => return None,
            (_, Some(Blame::Us)) => "Shakedown itself fails on it",
            (_, Some(Blame::Nobody)) if self.repeats == Repeats::Never => {
                "the target failed once, and not again"
            }
            (_, Some(Blame::Nobody)) => "the target gives another result, which may be allowed",
            (Verdict::Fail(_), None) => "Shakedown made a faulty test of it",
            (Verdict::Skip(_), _) => "the target skips it",
            _ => "the target's run decides nothing",
        };
        Some(format!("{lead}: {}", self.verdict.detail()))
    }
}

/// A third party may be given what Shakedown's compiler has made, and that may be what fails.
pub(crate) fn is_ours(pool: &Pool, job: &Job, failure: &Failure) -> Result<bool> {
    if OUR_STEPS.contains(&failure.step) || !job.target.is_third_party() {
        return Ok(OUR_STEPS.contains(&failure.step));
    }
    if STEPS_AROUND_A_THIRD_PARTY.contains(&failure.step) {
        return Ok(true);
    }
    let on_self = Job { case: job.case.clone(), target: Implementation::Compiler.into() };
    let outcome = on_self.run_once(pool, &mut None)?.context("interrupted")?;
    Ok(outcome.failure().is_some_and(|it| it.signature() == failure.signature()))
}
