//! From a failed case to its bucket. `docs/reference/triage.md` describes the rules.

mod backlog;
mod confirm;
mod corpus;
mod given;
mod intake;
mod resume;
mod sort;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use shakedown_output::write_atomically;
use shakedown_verdict::Failure;
use shakedown_workers::Pool;

use crate::baseline::{CaseId, is_identified};
use crate::campaign::PlannedTarget;
use crate::corpus::Shelf;
use crate::jobs::Workers;
use crate::report::Report;
use crate::store::files::{self, Damage, REDUCED, REPORT};
use crate::store::{Entry, Finding, Run, Store};
use crate::{
    Baseline, Bucket, Case, CaseFile, Features, FindingStatus, Job, Key, Origin, Reduced, Summary,
    Undecided, WorkerProcess,
};
use backlog::Backlog;
pub(crate) use confirm::{Repeats, confirm};
pub(crate) use given::{PROFILE as GIVEN_PROFILE, file_failures};

/// The least time limit for a question about a case, which is no test of the target.
const MIN_QUESTION_LIMIT: Duration = Duration::from_secs(60);

/// What a campaign does about its failures.
#[derive(Clone, Default)]
pub struct Triage {
    /// With one, every failure is examined before the next case, since it may be all that fails.
    pub baseline: Option<Baseline>,
    /// The command for [`Reduction::analyzer`](shakedown_reduce::Reduction::analyzer). With none,
    /// nothing is reduced.
    pub analyzer: Option<Vec<OsString>>,
    /// For one case.
    pub reduce_time: Duration,
    /// How many hundredths of the time reductions may take. At 100, every failure is reduced.
    pub reduce_share: u8,
}

/// The triage of one run, which all its threads share.
pub(crate) struct Triager<'a> {
    options: &'a Triage,
    pool: &'a Pool,
    plan: &'a [PlannedTarget],
    store: Store,
    /// With none, the cases are generated.
    pub(crate) shelf: Option<Shelf<'a>>,
    /// When reductions must end.
    end: Option<Instant>,
    state: Mutex<State>,
    /// Held while a case goes into its folder and into the summary.
    recording: Mutex<()>,
}

pub(crate) struct State {
    pub(crate) summary: Summary,
    /// Its tally is that of the summary.
    run: Run,
    backlog: Backlog,
    /// The buckets with features, in the baseline and in the folder.
    sorted: Vec<Key>,
    /// For each signature, how many cases in a row have failed on every run.
    confirmed: BTreeMap<Key, u32>,
    /// Whether a target has stopped deciding for good, or a corpus has nothing more to give.
    has_given_up: bool,
    /// Failures that could not be examined, and so keep the run from passing.
    doubts: Vec<Undecided>,
}

/// What one thread has to itself.
pub(crate) struct PerThread {
    workers: Workers,
    /// The worker that finds features, and makes the cases of a corpus.
    feature_worker: Option<WorkerProcess>,
    notes: Sender<String>,
}

impl PerThread {
    /// `notes` gets a line about each finding.
    pub(crate) fn new(notes: Sender<String>) -> Self {
        Self { workers: BTreeMap::new(), feature_worker: None, notes }
    }

    fn note(&self, text: String) {
        // The campaign listens until its threads have ended.
        let _ = self.notes.send(text);
    }
}

impl<'a> Triager<'a> {
    pub(crate) fn open(
        options: &'a Triage,
        pool: &'a Pool,
        plan: &'a [PlannedTarget],
        store: Store,
        (run, is_resumed): (Run, bool),
        mut damage: Damage,
        end: Option<Instant>,
    ) -> Result<Self> {
        let needs_waiting = is_resumed || options.analyzer.is_some();
        // In this order, a case that another campaign sorts meanwhile is in at least one list.
        let waiting = if needs_waiting { store.waiting(&mut damage)? } else { Vec::new() };
        let buckets = store.buckets(&mut damage)?;
        let stored = buckets.iter().map(|(_, finding)| finding.key());
        let keys = stored.chain(options.baseline.iter().flat_map(Baseline::sorted));
        let (first_seed, tally) = (run.seeds.first, run.tally.clone());
        let state = Mutex::new(State {
            summary: Summary { first_seed, tally, damage, ..Summary::default() },
            run,
            backlog: Backlog::new(options.reduce_share, pool.workers),
            sorted: keys.filter(|key| key.features.is_some()).collect(),
            confirmed: BTreeMap::new(),
            has_given_up: false,
            doubts: Vec::new(),
        });
        let triager = Self {
            options,
            pool,
            plan,
            store,
            shelf: None,
            end,
            state,
            recording: Mutex::default(),
        };
        triager.load_earlier_work(waiting, if is_resumed { buckets } else { Vec::new() })?;
        Ok(triager)
    }

    /// The run as far as it has come.
    pub(crate) fn checkpoint(&self, elapsed: Duration) -> Run {
        let corpus = self.shelf.as_ref().map(Shelf::usage);
        let State { summary, run, .. } = &*self.state();
        let mut run = run.clone();
        run.corpus = corpus;
        (run.tally, run.seconds) = (summary.tally.clone(), elapsed.as_secs_f64());
        run
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic ends the campaign")
    }

    fn planned(&self, target: &str) -> Option<&PlannedTarget> {
        self.plan.iter().find(|planned| planned.target.name() == target)
    }

    /// A pool for questions about a case, which Ctrl-C must not leave unanswered.
    fn question_pool(&self) -> Pool {
        let time_limit = self.pool.time_limit.max(MIN_QUESTION_LIMIT);
        Pool { time_limit, stop: Arc::default(), ..self.pool.clone() }
    }

    /// A case that ends the worker has none.
    fn features(
        &self,
        case: &CaseFile,
        feature_worker: &mut Option<WorkerProcess>,
    ) -> Result<Option<Features>> {
        let target = shakedown_oracles::Implementation::Compiler.into();
        let job = Job { case: Case::FeaturesOf(case.clone()), target };
        let outcome = job.run_once(&self.question_pool(), feature_worker)?;
        Ok(outcome.and_then(|outcome| outcome.features))
    }

    /// That of a case which has failed again.
    fn status(&self, key: &Key, failure: &Failure, id: Option<&CaseId>) -> FindingStatus {
        match &self.options.baseline {
            Some(baseline) if baseline.excuses(key, failure, id) => FindingStatus::Known,
            _ => FindingStatus::New,
        }
    }

    /// Counts a case that has been stored, and tells whether it is this run's first in its bucket.
    fn count(
        &self,
        entry: &Entry,
        failure: &Failure,
        (seed, id, origin): (u64, &CaseId, Option<&Origin>),
        status: FindingStatus,
    ) -> Result<bool> {
        let mut bucket = self.bucket(entry, failure, seed)?;
        bucket.cases.insert(status, 1);
        bucket.origins.extend(origin.cloned());
        if status == FindingStatus::New && !is_identified(&bucket.key, failure) {
            bucket.ids.insert(id.clone());
        }
        Ok(self.state().summary.add(bucket))
    }

    /// A stored bucket as the summary has it, with no case yet.
    fn bucket(&self, (folder, finding): &Entry, failure: &Failure, seed: u64) -> Result<Bucket> {
        let planned = self.planned(&finding.target).expect("only planned targets have cases");
        let key = finding.key();
        Ok(Bucket {
            is_unsorted: !key.flaky
                && key.features.is_none()
                && crate::key::needs_features(failure),
            key,
            folder: folder.clone(),
            target: planned.target.clone(),
            version: planned.version.clone(),
            failure: failure.clone(),
            seed,
            origins: Vec::new(),
            reduced: how_reduced(folder, finding)?,
            cases: BTreeMap::new(),
            ids: BTreeSet::new(),
        })
    }

    /// Writes the bug report of a bucket, whose best case gives `failure`.
    fn write_report(&self, folder: &Path, failure: &Failure) -> Result<()> {
        let Some(finding) = Finding::read(folder)? else { return Ok(()) };
        let Some(planned) = self.planned(&finding.target) else { return Ok(()) };
        let (case, mut recipe) = (files::read_best_case(folder)?, None);
        if let Some(file) = case.clone() {
            let case = Case::RecipeFor { file, failure: failure.clone().into() };
            let job = Job { case, target: planned.target.clone() };
            recipe = job.run_once(&self.question_pool(), &mut None)?.and_then(|it| it.recipe);
        }
        let report = Report { finding: &finding, failure, case: case.as_ref(), recipe };
        write_atomically(folder.join(REPORT), report.to_string())
    }

    /// Completes the folder of each bucket, and returns the summary.
    pub(crate) fn close(&self) -> Result<Summary> {
        let mut summary = self.state().summary.clone();
        if !summary.has_new_findings() {
            summary.undecided.append(&mut self.state().doubts);
        }
        for (target, decisions) in &self.state().run.decisions {
            let fault = decisions.fault().map(|why| Undecided { target: target.clone(), why });
            summary.undecided.extend(fault);
        }
        self.close_corpus(&mut summary)?;
        for bucket in &mut summary.buckets {
            let Some(finding) = Finding::read(&bucket.folder)? else { continue };
            bucket.reduced = how_reduced(&bucket.folder, &finding)?;
            if finding.unsorted {
                let mut evidence = std::mem::take(&mut bucket.failure.evidence);
                if bucket.seed != finding.seed() {
                    // It is of another case than the one that an earlier run stored.
                    evidence.clear();
                }
                bucket.failure = finding.failure().with_evidence(evidence);
                bucket.seed = finding.seed();
            }
            if self.options.analyzer.is_some() {
                self.store.stand_in_for_reduced(&bucket.folder)?;
            }
            if !bucket.folder.join(REPORT).exists() {
                self.write_report(&bucket.folder, &finding.failure())?;
            }
        }
        Ok(summary)
    }
}

/// Older folders do not say, but have a reduced case if there has been a reduction.
fn how_reduced(bucket: &Path, finding: &Finding) -> Result<Reduced> {
    Ok(match finding.reduced {
        Some(reduced) => reduced,
        None if files::find_case(bucket, REDUCED)?.is_some() => Reduced::Fully,
        None => Reduced::NotYet,
    })
}
