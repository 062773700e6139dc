//! Runs a case, and stores it if it fails.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use shakedown_oracles::Profile;
use shakedown_verdict::{Failure, Kind, Verdict};
use shakedown_workers::Pool;

use super::backlog::Task;
use super::confirm::{Repeats, confirm, is_hang};
use super::{PerThread, State, Triager, how_reduced};
use crate::baseline::CaseId;
use crate::campaign::PlannedTarget;
use crate::key::needs_features;
use crate::store::{Entry, FailedCase, Finding};
use crate::{
    Case, CaseFile, Features, FindingStatus, Job, Key, Origin, Outcome, Reduced, Tally, Triage,
    Undecided,
};

/// Once so many cases in a row have confirmed a signature, the next are not run again on the spot.
const TRUSTED_AFTER: u32 = 10;
/// While hangs are over their share, a case gets this part of its time, but at least the minimum.
const SHORT_LIMIT_DIVISOR: u32 = 10;
const MIN_SHORT_LIMIT: Duration = Duration::from_secs(1);
/// The features of a run's first cases are counted, and then of few, since that takes a parse.
const ALWAYS_SAMPLED: u64 = 100;
/// It is prime, so that it meets every target.
const SAMPLE_INTERVAL: u64 = 53;

/// A case that has run.
pub(super) struct Ran {
    pub(super) profile: &'static str,
    pub(super) outcome: Outcome,
}

impl Triager<'_> {
    /// Runs the next case if there is one, and tells whether there was. The first needs no time, so
    /// that no campaign passes for having run nothing.
    pub(crate) fn fuzz_next(&self, has_time: bool, local: &mut PerThread) -> Result<bool> {
        let started = {
            let State { run, has_given_up, .. } = &mut *self.state();
            let may_start = !*has_given_up && (has_time || !run.progress.has_begun());
            may_start.then(|| run.start_case()).flatten()
        };
        let Some((number, target, seed)) = started else { return Ok(false) };
        let (planned, started) = (&self.plan[target], Instant::now());
        let ran = match &self.shelf {
            Some(shelf) => self.run_from_corpus(shelf, target, seed, local)?,
            None => self.run_generated(planned, seed, local)?.map(|it| (vec![it], <_>::default())),
        };
        let Some((cases, corpus)) = ran else { return Ok(true) };
        let is_sampled = number < ALWAYS_SAMPLED || number.is_multiple_of(SAMPLE_INTERVAL);
        let mut features_of = |ran: &Ran| match &ran.outcome.case {
            Some(case) if is_sampled => self.features(case, &mut local.feature_worker),
            _ => Ok(None),
        };
        let features = cases.iter().map(&mut features_of).collect::<Result<Vec<_>>>()?;
        let (state, took, target) = (&mut *self.state(), started.elapsed(), planned.target.name());
        for (Ran { profile, outcome }, features) in cases.into_iter().zip(features) {
            if !state.summary.cut_short.contains(&seed) {
                let decisions = state.run.decisions.entry(target.to_owned()).or_default();
                state.has_given_up |= decisions.count(profile, &outcome.verdict);
            }
            state.backlog.hanging += if is_hang(&outcome) { took } else { Duration::ZERO };
            state.summary.tally.add(Tally::of(target, outcome, features));
        }
        state.summary.tally.corpus.add(corpus);
        state.run.progress.finish(number);
        state.backlog.fuzzing += took;
        Ok(true)
    }

    /// `None` if the pool was stopped.
    fn run_generated(
        &self,
        planned: &PlannedTarget,
        seed: u64,
        local: &mut PerThread,
    ) -> Result<Option<Ran>> {
        let profile = Profile::for_seed(&planned.profiles, seed).name();
        let case = Case::Generated { seed, profile: profile.to_owned() };
        let job = Job { case, target: planned.target.clone() };
        let Some((outcome, repeats)) = self.run(&job, seed, local)? else { return Ok(None) };
        let ran = Ran { profile, outcome };
        Ok(self.keep(planned, &ran, (seed, None), repeats, local)?.then_some(ran))
    }

    /// Stores a case if it has failed, and tells whether it is done with.
    pub(super) fn keep(
        &self,
        planned: &PlannedTarget,
        Ran { profile, outcome }: &Ran,
        (seed, origin): (u64, Option<Origin>),
        repeats: Repeats,
        local: &mut PerThread,
    ) -> Result<bool> {
        if let Some(why) = outcome.verdict.breakage() {
            // A full disk must not use up the seeds.
            bail!("{why}");
        }
        if let Some(failure) = outcome.failure() {
            let flaky = repeats != Repeats::Always;
            let key = Key { flaky, ..Key::of(planned.target.name(), failure) };
            let mut finding = Finding::new(&key, &planned.version, failure, profile, seed);
            finding.origins.extend(origin);
            self.record(
                FailedCase { finding, case: outcome.case.as_ref(), failure },
                repeats,
                local,
            )?;
        }
        // Otherwise it had no chance to fail again, and gets one if the run is resumed.
        Ok(repeats != Repeats::Never || !self.pool.stop.load(Ordering::Relaxed))
    }

    /// `None` if the pool was stopped before the case had a result.
    pub(super) fn run(
        &self,
        job: &Job,
        seed: u64,
        local: &mut PerThread,
    ) -> Result<Option<(Outcome, Repeats)>> {
        let worker = local.workers.entry(job.target.name().to_owned()).or_default();
        let shortened = self.short_limit_pool(job);
        let pool = shortened.as_ref().unwrap_or(self.pool);
        let Some(mut first) = job.run_once(pool, worker)? else { return Ok(None) };
        if shortened.is_some() && is_hang(&first) {
            self.state().summary.cut_short.push(seed);
            first.verdict =
                Verdict::Inconclusive("it was cut short, as hangs took too much time".into());
        }
        let Some(failure) = first.failure() else { return Ok(Some((first, Repeats::Always))) };
        let key = Key::of(job.target.name(), failure);
        if self.state().confirmed.get(&key) >= Some(&TRUSTED_AFTER) && !is_hang(&first) {
            return Ok(Some((first, Repeats::Always)));
        }
        let Some((outcome, repeats)) = confirm(self.pool, job, first.clone(), worker)? else {
            // A batch system ends a job by signalling all its processes.
            if failure.facts.is_terminated {
                return Ok(None);
            }
            let why = format!(
                "seed {seed} gave `{}`, and was interrupted before it ran again",
                key.signature
            );
            self.state().doubts.push(Undecided { target: key.target, why });
            return Ok((!is_hang(&first)).then_some((first, Repeats::Never)));
        };
        let is_same = outcome.failure().is_some_and(|it| it.signature() == key.signature);
        let mut state = self.state();
        let streak = state.confirmed.entry(key).or_default();
        *streak = if is_same && repeats == Repeats::Always { *streak + 1 } else { 0 };
        Ok(Some((outcome, repeats)))
    }

    /// The pool with a shorter time limit, if the target hangs so often that it needs one. Against a
    /// baseline, a case that is cut short could be the only new hang.
    fn short_limit_pool(&self, job: &Job) -> Option<Pool> {
        let time_limit = (self.pool.time_limit / SHORT_LIMIT_DIVISOR).max(MIN_SHORT_LIMIT);
        let state = self.state();
        let mut buckets = state.summary.buckets.iter();
        let is_needed = self.options.baseline.is_none()
            && time_limit < self.pool.time_limit
            && !state.backlog.affords_hangs()
            && buckets.any(|it| it.failure.kind == Kind::Timeout && it.target == job.target);
        is_needed.then(|| Pool { time_limit, ..self.pool.clone() })
    }

    pub(super) fn record(
        &self,
        mut failed: FailedCase,
        repeats: Repeats,
        local: &mut PerThread,
    ) -> Result<()> {
        let (key, seed, failure) = (failed.finding.key(), failed.finding.seed(), failed.failure);
        let reducible = failed.case.filter(|_| !key.flaky);
        let unsorted = reducible.filter(|_| needs_features(failure));
        failed.finding.unsorted = unsorted.is_some();
        failed.finding.unconfirmed = repeats == Repeats::Never;
        // The first case of a bucket must be the same on disk and in the summary.
        let turn = self.recording.lock().expect("a panic ends the campaign");
        let bucket = self.store.record(&failed)?;
        let id = CaseId::new(failed.case, &failed.finding);
        let status = match repeats {
            Repeats::Never => FindingStatus::Unconfirmed,
            _ => self.status(&key, failure, Some(&id)),
        };
        let origin = failed.finding.origin();
        let is_first = self.count(&bucket, failure, (seed, &id, origin), status)?;
        drop(turn);
        let features =
            unsorted.map(|case| self.features(case, &mut local.feature_worker)).transpose()?;
        let features = features.map(Option::unwrap_or_default);
        if is_first {
            let mark = if key.flaky { "flaky " } else { "" };
            let from = origin.map_or(String::new(), |origin| format!(", from {origin}"));
            local.note(format!("seed {seed}: {mark}{}{from}", key.signature));
        }
        let Some(case) = reducible else { return Ok(()) };
        let entry = match &features {
            Some(features) => {
                let is_suspect = self.is_suspect(&key, features);
                if !self.is_urgent(Some(status))
                    && !self.state().backlog.has_room_for(&key, is_suspect)
                {
                    return Ok(());
                }
                self.store.keep_waiting(&failed)?
            }
            None if is_first => bucket,
            None => return Ok(()),
        };
        self.enqueue(entry, failure.clone(), (case, id), features, Some(status))
    }

    /// Whether an unsorted case fails the campaign unless it turns out to be in the baseline.
    fn is_urgent(&self, status: Option<FindingStatus>) -> bool {
        let Triage { baseline, analyzer, .. } = self.options;
        baseline.is_some() && analyzer.is_some() && status == Some(FindingStatus::New)
    }

    fn is_suspect(&self, key: &Key, case: &Features) -> bool {
        key.features_among(&self.state().sorted).any(|bucket| case.may_show(bucket))
    }

    pub(super) fn enqueue(
        &self,
        (folder, finding): Entry,
        failure: Failure,
        (case, id): (&CaseFile, CaseId),
        features: Option<Features>,
        status: Option<FindingStatus>,
    ) -> Result<()> {
        if matches!(how_reduced(&folder, &finding)?, Reduced::NotYet | Reduced::Partly) {
            let (key, seed, bytes) = (finding.key(), finding.seed(), case.text.len());
            let is_suspect = features.as_ref().is_some_and(|case| self.is_suspect(&key, case));
            let is_urgent = features.is_some() && self.is_urgent(status);
            let (origin, profile) = (finding.origin().cloned(), finding.profile);
            let task = Task {
                folder,
                key,
                failure,
                seed,
                profile,
                origin,
                id,
                is_urgent,
                status,
                features,
                is_suspect,
                bytes,
            };
            self.state().backlog.push(task);
        }
        Ok(())
    }
}
