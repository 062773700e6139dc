//! Reduces a case, and moves it to the bucket that its features give.

use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use shakedown_reduce::{Dialect, Input, Output, Reduction};
use shakedown_targets::Target;
use shakedown_verdict::{Failure, Kind};
use shakedown_workers::Pool;

use super::backlog::{Task, TimeLeft};
use super::{PerThread, Triager};
use crate::store::files::{self, Damage, REDUCED};
use crate::store::{Entry, Finding};
use crate::{Case, Features, FindingStatus, Job, Key, Reduced, target_test};

/// Reducing a hang takes so many time limits: its first and its last case alone take four each.
const LIMITS_FOR_A_HANG: u32 = 8;

/// How a reduction ended.
enum Ending {
    /// The best case fails so, in a new worker.
    StillFails(Reduced, Failure),
    /// Before its end, it had only the features of this bucket.
    Recognized(Features),
    /// The best case did not fail again.
    Flaky,
}

impl Triager<'_> {
    /// Reduces a case if it is the turn of one, and tells whether it was.
    pub(crate) fn reduce_next(&self, is_idle: bool, local: &mut PerThread) -> Result<bool> {
        let started = Instant::now();
        let left = self.end.map_or(Duration::MAX, |end| end.saturating_duration_since(started));
        let Some(analyzer) = self.options.analyzer.as_deref() else {
            return Ok(false);
        };
        let is_hurried = left < self.pool.time_limit.saturating_mul(LIMITS_FOR_A_HANG);
        let time_left = TimeLeft { is_idle, is_hurried, is_over: left.is_zero() };
        let Some(task) = self.state().backlog.take(time_left) else { return Ok(false) };
        let left = if task.is_urgent { Duration::MAX } else { left };
        // Another job or campaign may sort the case at any time.
        let is_gone = || Finding::read(&task.folder).is_ok_and(|it| it.is_none());
        let is_fruitful = if is_gone() {
            self.follow(&task)?
        } else {
            let ending = self.reduce(&task, analyzer, left, local);
            let settled = ending.and_then(|ending| self.settle(&task, ending, local));
            settled.or_else(|error| if is_gone() { self.follow(&task) } else { Err(error) })?
        };
        let mut state = self.state();
        state.backlog.finish(&task, started.elapsed(), is_fruitful);
        state.summary.reducing = state.backlog.reducing;
        Ok(true)
    }

    fn reduce(
        &self,
        task: &Task,
        analyzer: &[OsString],
        time_left: Duration,
        local: &mut PerThread,
    ) -> Result<Ending> {
        let target = &self.planned(&task.key.target).expect("tasks come from the plan").target;
        // One job wastes no test on guessing ahead, and leaves the others to the campaign.
        let pool = Pool { workers: NonZeroUsize::MIN, stop: Arc::default(), ..self.pool.clone() };
        let (mut size, mut recognized) = (0, None);
        let mut watch = |new_size| {
            if std::mem::replace(&mut size, new_size) != new_size && recognized.is_none() {
                recognized = self.recognize(task, local);
            }
            let must_stop = recognized.is_some() || self.pool.stop.load(Ordering::Relaxed);
            pool.stop.store(must_stop, Ordering::Relaxed);
        };
        let (time, started) = (self.options.reduce_time.min(time_left), Instant::now());
        let outcome = reduce_in_folder(&task.folder, target, &pool, analyzer, time, &mut watch);
        if let Some(bucket) = recognized {
            return Ok(Ending::Recognized(bucket));
        }
        let reduced = match outcome {
            Ok(true) => Reduced::Fully,
            Ok(false) => Reduced::Partly,
            Err(_) if pool.stop.load(Ordering::Relaxed) || started.elapsed() > time => {
                return Ok(Ending::StillFails(Reduced::Partly, task.failure.clone()));
            }
            Err(error) => {
                local.note(format!("seed {}: not reduced: {error:#}", task.seed));
                Reduced::Refused
            }
        };
        self.check(task, target, reduced)
    }

    /// The bucket to which a partly reduced case has come down. A fault shows again later.
    fn recognize(&self, task: &Task, local: &mut PerThread) -> Option<Features> {
        let buckets: Vec<_> = task.key.features_among(&self.state().sorted).cloned().collect();
        if buckets.is_empty() {
            return None;
        }
        let case = files::read_best_case(&task.folder).ok()??;
        let features = self.features(&case, &mut local.feature_worker).ok()??;
        buckets.into_iter().find(|bucket| features.has_come_down_to(bucket))
    }

    /// Runs the best case in a new worker, since the reducer's may have been spoilt by another.
    fn check(&self, task: &Task, target: &Target, reduced: Reduced) -> Result<Ending> {
        let Task { failure, folder, .. } = task;
        // A hang ends its worker, so the reducer has seen that in a new one.
        let is_checked = failure.kind == Kind::Timeout && reduced != Reduced::Refused;
        let outcome = match files::best_case(folder)?.filter(|_| !is_checked) {
            Some(path) => {
                let job = Job { case: Case::File(path.into()), target: target.clone() };
                job.run(self.pool, &mut None)?
            }
            None => None,
        };
        let Some(outcome) = outcome else {
            return Ok(Ending::StillFails(reduced, failure.clone()));
        };
        Ok(match outcome.failure() {
            // Not the cause: that of an accepted shader is in a comment, which reduction drops.
            Some(again) if (again.kind, &again.step) == (failure.kind, &failure.step) => {
                files::write_failure(folder, again)?;
                Ending::StillFails(reduced, again.clone())
            }
            _ => Ending::Flaky,
        })
    }

    /// Files the case, and tells whether that has given anything new.
    fn settle(&self, task: &Task, ending: Ending, local: &mut PerThread) -> Result<bool> {
        let Task { folder, key, seed, .. } = task;
        let with = |features| Key { features: Some(features), ..key.clone() };
        let (key, reduced, failure) = match ending {
            Ending::Recognized(bucket) => (with(bucket), Reduced::Partly, None),
            Ending::StillFails(Reduced::Fully, failure)
                if task.features.is_some()
                    && let Some(features) = self.features_now(task, local)? =>
            {
                let essence = features.essence();
                (with(essence).nearest_among(&self.state().sorted), Reduced::Fully, Some(failure))
            }
            Ending::StillFails(reduced, failure) => {
                self.leave(task, reduced, &failure, local)?;
                return Ok(reduced == Reduced::Fully);
            }
            Ending::Flaky => {
                files::find_case(folder, REDUCED)?.map(fs::remove_file).transpose()?;
                if task.features.is_none() {
                    local.note(format!("seed {seed}: its reduced case is flaky, and is dropped"));
                    return self
                        .leave(task, Reduced::Refused, &task.failure, local)
                        .map(|()| false);
                }
                (Key { flaky: true, ..key.clone() }, Reduced::Refused, None)
            }
        };
        self.file(task, &key, reduced, failure, local)
    }

    fn features_now(&self, task: &Task, local: &mut PerThread) -> Result<Option<Features>> {
        let case = files::read_best_case(&task.folder)?;
        case.map_or(Ok(None), |case| self.features(&case, &mut local.feature_worker))
    }

    /// Notes how far a case has come that stays where it is.
    fn leave(
        &self,
        task: &Task,
        reduced: Reduced,
        failure: &Failure,
        local: &mut PerThread,
    ) -> Result<()> {
        let Task { folder, seed, .. } = task;
        self.store.update(folder, |finding| finding.reduced = Some(reduced))?;
        self.write_report(folder, failure)?;
        match reduced {
            Reduced::Fully => local.note(format!("seed {seed}: reduced")),
            Reduced::Partly => local.note(format!("seed {seed}: partly reduced")),
            Reduced::NotYet | Reduced::Refused => {}
        }
        Ok(())
    }

    /// Moves a waiting case to the bucket of `key`, and tells whether nobody knew that bucket.
    /// `failure` is that of the reduced case, if it has been run.
    fn file(
        &self,
        task: &Task,
        key: &Key,
        reduced: Reduced,
        failure: Option<Failure>,
        local: &mut PerThread,
    ) -> Result<bool> {
        let Some(bucket) = self.store.sort(&task.folder, key, reduced)? else {
            return self.follow(task);
        };
        let is_new = !key.flaky && !self.state().sorted.contains(key);
        // An earlier run's case that has stopped failing may have met a mended compiler.
        let is_doubtful = key.flaky && task.status.is_none();
        let status = if is_doubtful {
            FindingStatus::Unconfirmed
        } else {
            self.status(key, &task.failure, Some(&task.id))
        };
        if bucket.1.seeds == [task.seed] {
            let failure = match failure {
                Some(failure) => failure,
                None => self.failure_in(&bucket.0, task)?,
            };
            self.write_report(&bucket.0, &failure)?;
        }
        if self.count(
            &bucket,
            &task.failure,
            (task.seed, &task.id, task.origin.as_ref()),
            status,
        )? {
            let features = key.features.as_ref().map_or("flaky".into(), Features::to_string);
            local.note(format!("seed {}: sorted as {} [{features}]", task.seed, key.signature));
        }
        let mut state = self.state();
        if let Some(before) = task.status {
            state.summary.withdraw(&task.key, before, (task.seed, &task.id));
        }
        if is_new {
            state.sorted.push(key.clone());
            state.backlog.suspect(key);
        }
        Ok(is_new)
    }

    /// Counts a case where it has gone, if another job or campaign has sorted it. It gives nothing new.
    fn follow(&self, task: &Task) -> Result<bool> {
        let Some(before) = task.status.filter(|_| task.features.is_some()) else {
            return Ok(false);
        };
        let holds_it = |(_, finding): &Entry| {
            !finding.unsorted
                && finding.key().has_signature_of(&task.key)
                && self.store.share_of(finding).is_some_and(|own| own.seeds.contains(&task.seed))
        };
        if let Some(bucket) = self.store.buckets(&mut Damage::new())?.into_iter().find(holds_it) {
            let status = self.status(&bucket.1.key(), &task.failure, Some(&task.id));
            self.count(
                &bucket,
                &task.failure,
                (task.seed, &task.id, task.origin.as_ref()),
                status,
            )?;
            self.state().summary.withdraw(&task.key, before, (task.seed, &task.id));
        }
        Ok(false)
    }

    /// How the best case of a bucket fails, for its report.
    fn failure_in(&self, bucket: &Path, task: &Task) -> Result<Failure> {
        let target = &self.planned(&task.key.target).expect("tasks come from the plan").target;
        let moved = Task { folder: bucket.to_owned(), ..task.clone() };
        Ok(match self.check(&moved, target, Reduced::Partly)? {
            Ending::StillFails(_, failure) => failure,
            Ending::Recognized(_) | Ending::Flaky => task.failure.clone(),
        })
    }
}

/// Reduces the best case in `folder` into its reduced one, and tells whether it came to an end
/// within `time`. `watch` is called often, with the size of the case on disk.
fn reduce_in_folder(
    folder: &Path,
    target: &Target,
    pool: &Pool,
    analyzer: &[OsString],
    time: Duration,
    watch: &mut dyn FnMut(usize),
) -> Result<bool> {
    let best = files::best_case(folder)?.context("the bucket has no case")?;
    let reduced = folder.join(REDUCED).with_extension(best.extension().unwrap_or_default());
    let (input, output) = (Input::read(&[best], None)?, Output::replacing(reduced));
    let reduction = Reduction {
        test: target_test(pool, target)?,
        jobs: pool.workers,
        stop: Arc::clone(&pool.stop),
        analyzer: analyzer.to_vec(),
        dialect: Dialect::default(),
        time_limit: None,
        time: Some(time),
    };
    Ok(reduction.run(&input, &output, &mut |progress| watch(progress.best.bytes))?.finished)
}
