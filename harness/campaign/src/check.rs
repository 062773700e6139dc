//! Is it the shader or the target? `docs/reference/check.md` describes the rules.

mod remark;
mod survey;
mod trial;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use shakedown_verdict::{Failure, Verdict};
use shakedown_workers::Pool;

use crate::question::{Answer, Question};
use crate::triage::file_failures;
use crate::{Bucket, Triage, require};
pub use remark::{Lines, Remark, Topic};
use survey::Standing;
pub(crate) use survey::first_error;
pub use survey::{Cause, Request, Surveyed};
pub(crate) use trial::is_ours;
use trial::{Blame, Trial};

/// A survey is bounded by fuel, so this only ends one that has gone astray.
const TIME_TO_SURVEY: Duration = Duration::from_secs(120);

/// The answer of a check.
#[derive(Clone, Debug)]
pub enum Ruling {
    Agrees,
    /// The target ran shaders that write nothing to compare.
    NothingToCompare,
    Invalid(Cause),
    Undefined(Cause),
    Target(Failure),
    Inconclusive(Cause),
}

impl Ruling {
    /// The `verdict` of `shakedown check --json`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Agrees | Self::NothingToCompare => "agrees",
            Self::Invalid(_) | Self::Undefined(_) => "shader",
            Self::Target(_) => "target",
            Self::Inconclusive(_) => "inconclusive",
        }
    }
}

/// All that a check has found.
pub struct Checked {
    pub ruling: Ruling,
    /// The target's.
    pub version: String,
    pub survey: Surveyed,
    /// How many inputs the target got right, and for how many it is accused.
    pub passed: usize,
    pub failed: usize,
    pub buckets: Vec<Bucket>,
}

/// What to check, and what to do about a failure.
pub struct Check {
    pub request: Request,
    /// A campaign folder, which is made only if something fails.
    pub folder: PathBuf,
    pub triage: Triage,
}

impl Check {
    /// `progress` gets a line before each piece of work that may take long.
    pub fn run(&self, pool: &Pool, progress: &mut dyn FnMut(&str)) -> Result<Checked> {
        let target = &self.request.target;
        let description = require(pool, target)?;
        progress("searching for inputs");
        let mut survey = self.survey(pool, description.subgroup_size)?;
        let tests = match &survey.standing {
            Standing::Misused(why) => bail!("{why}"),
            Standing::Invalid(_) | Standing::Undefined(_) => &[],
            Standing::Untestable(_) => survey.build_only.as_slice(),
            Standing::Testable | Standing::NoOutput => &survey.tests[..],
        };
        progress(&format!("running on {}", target.name()));
        let trials = Trial::run_all(pool, target, tests)?;
        let ruling = rule(&survey.standing, &trials);
        let count = |wanted: fn(&Trial) -> bool| match survey.standing {
            Standing::Untestable(_) => 0,
            _ => trials.iter().filter(|it| wanted(it)).count(),
        };
        let passed = count(|it| it.verdict == Verdict::Pass);
        let failed = count(|it| it.blame == Some(Blame::Target));

        let mut failures: Vec<&Trial> = Vec::new();
        for trial in trials.iter().filter(|it| matches!(it.blame, Some(Blame::Target | Blame::Us)))
        {
            if failures.iter().all(|it| it.signature() != trial.signature()) {
                failures.push(trial);
            }
        }
        let mut buckets = Vec::new();
        if !failures.is_empty() {
            progress("reducing the case that failed");
            let cases = failures.iter().filter_map(|it| Some((it.case, it.failure()?, it.repeats)));
            let on = (target, &*description.version);
            let names = Vec::from_iter(self.request.sources.iter().map(|it| &*it.name)).join(", ");
            let cases = Vec::from_iter(cases);
            buckets = file_failures(&self.triage, pool, &self.folder, on, &names, &cases)?;
        }
        let undecided = trials.iter().filter_map(Trial::why_undecided);
        let undecided = undecided.collect::<std::collections::BTreeSet<_>>();
        if passed + failed > 0 && !matches!(ruling, Ruling::Inconclusive(_)) {
            let note = |why| Remark::note(format!("an input decided nothing: {why}"));
            survey.remarks.extend(undecided.into_iter().map(note));
        }
        Ok(Checked { ruling, version: description.version, survey, passed, failed, buckets })
    }

    fn survey(&self, pool: &Pool, subgroup_size: Option<u32>) -> Result<Surveyed> {
        let time = TIME_TO_SURVEY.saturating_mul(self.request.weight());
        let question = Question::Survey(Request { subgroup_size, ..self.request.clone() });
        Ok(match question.ask(pool, time)? {
            Ok(Answer::Survey(survey)) => survey,
            Ok(other) => bail!("a worker that was asked for a survey gave {other:?}"),
            Err(failure) => {
                let why = format!("Shakedown itself fails on it: {failure}");
                Surveyed {
                    standing: Standing::Untestable(Cause::anywhere(why)),
                    ..Surveyed::default()
                }
            }
        })
    }
}

/// One wrong result outweighs any number of right ones, and so does one that nobody can be blamed for.
fn rule(standing: &Standing, trials: &[Trial]) -> Ruling {
    let blamed = |blame| trials.iter().find(|it| it.blame == Some(blame));
    if let Some(failure) = blamed(Blame::Target).and_then(Trial::failure) {
        return Ruling::Target(failure.clone());
    }
    let suspect = blamed(Blame::Us).or(blamed(Blame::Nobody));
    let has_passed = suspect.is_none() && trials.iter().any(|it| it.verdict == Verdict::Pass);
    match standing {
        Standing::Invalid(cause) => Ruling::Invalid(cause.clone()),
        Standing::Undefined(cause) => Ruling::Undefined(cause.clone()),
        Standing::Untestable(cause) => Ruling::Inconclusive(cause.clone()),
        Standing::Testable if has_passed => Ruling::Agrees,
        Standing::NoOutput if has_passed => Ruling::NothingToCompare,
        Standing::Testable | Standing::NoOutput | Standing::Misused(_) => {
            let why = suspect.into_iter().chain(trials).find_map(Trial::why_undecided);
            Ruling::Inconclusive(Cause::anywhere(why.unwrap_or_else(|| "there is no test".into())))
        }
    }
}
