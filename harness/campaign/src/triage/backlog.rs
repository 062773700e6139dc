//! Chooses which case to reduce next, and whether the time can be spared.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use shakedown_verdict::{Failure, Kind};

use crate::baseline::CaseId;
use crate::{Features, FindingStatus, Key, Origin};

/// How many cases of one signature may wait. More are only counted, with their seeds.
const MAX_WAITING: usize = 100;
/// After so many reductions in a row that gave no new bucket, a category of case is unpromising.
/// Suspects are those that may show the bug of a bucket.
const PATIENCE_WITH_SUSPECTS: u32 = 2;
const PATIENCE: u32 = 5;
/// Unpromising cases get this part of the share of reduction.
const UNPROMISING_PART: f64 = 0.25;

/// A case to reduce.
#[derive(Clone, Debug)]
pub(super) struct Task {
    /// A bucket, or a waiting case.
    pub(super) folder: PathBuf,
    /// That of its signature.
    pub(super) key: Key,
    pub(super) failure: Failure,
    pub(super) seed: u64,
    pub(super) profile: String,
    pub(super) origin: Option<Origin>,
    pub(super) id: CaseId,
    /// Whether the campaign's verdict waits for it, so that it comes before any new case.
    pub(super) is_urgent: bool,
    /// As it is counted in the summary; `None` if an earlier run found it.
    pub(super) status: Option<FindingStatus>,
    /// Those of a waiting case as it stands; `None` for a bucket.
    pub(super) features: Option<Features>,
    /// Whether it has all the features of a bucket with its signature.
    pub(super) is_suspect: bool,
    pub(super) bytes: usize,
}

impl Task {
    /// Profiles and suspects count apart, so that a frequent bug does not discourage the search for
    /// a rare one.
    fn category(&self) -> (Key, String, bool) {
        (self.key.clone(), self.profile.clone(), self.is_suspect)
    }
}

/// What a campaign has left.
#[derive(Clone, Copy, Default)]
pub(super) struct TimeLeft {
    /// Whether there are no more seeds to run, so that a reduction keeps none waiting.
    pub(super) is_idle: bool,
    /// Whether there is too little time for the tests of a hang.
    pub(super) is_hurried: bool,
    /// Whether there is none at all.
    pub(super) is_over: bool,
}

#[derive(Default)]
pub(super) struct Backlog {
    /// Of all time, from 0 to 1.
    share: f64,
    /// How many reductions may run at once while there are seeds.
    slots: usize,
    tasks: Vec<Task>,
    /// The cases at work, with their signatures. Unless it is urgent, the next of each waits, to learn from it.
    running: BTreeMap<PathBuf, Key>,
    /// For each category, the reductions since the last that gave a bucket.
    streaks: BTreeMap<(Key, String, bool), u32>,
    /// The time of all jobs that went into running cases, and the part that hangs took.
    pub(super) fuzzing: Duration,
    pub(super) hanging: Duration,
    /// Likewise for reductions, and those that gave no bucket.
    pub(super) reducing: Duration,
    fruitless: Duration,
}

impl Backlog {
    pub(super) fn new(percent: u8, jobs: NonZeroUsize) -> Self {
        let share = f64::from(percent) / 100.0;
        Self { share, slots: (share * jobs.get() as f64).ceil() as usize, ..Self::default() }
    }

    /// Whether there is no limit, so that nothing depends on how long anything takes.
    pub(super) fn is_exhaustive(&self) -> bool {
        self.share >= 1.0
    }

    fn affords(&self, spent: Duration, share: f64) -> bool {
        self.is_exhaustive() || spent <= (self.fuzzing + self.reducing).mul_f64(share)
    }

    pub(super) fn affords_hangs(&self) -> bool {
        self.is_exhaustive() || self.hanging <= self.fuzzing.mul_f64(UNPROMISING_PART)
    }

    /// Cases that cannot be a known bug have room of their own.
    pub(super) fn has_room_for(&self, key: &Key, is_suspect: bool) -> bool {
        let alike = self.tasks.iter().filter(|it| it.key == *key && it.is_suspect == is_suspect);
        self.is_exhaustive() || alike.count() < MAX_WAITING
    }

    /// Adds a task, or replaces that of an earlier run for the same case.
    pub(super) fn push(&mut self, task: Task) {
        self.tasks.retain(|it| it.folder != task.folder);
        self.tasks.push(task);
    }

    fn streak(&self, task: &Task) -> u32 {
        self.streaks.get(&task.category()).copied().unwrap_or(0)
    }

    fn is_promising(&self, task: &Task) -> bool {
        let patience = if task.is_suspect { PATIENCE_WITH_SUSPECTS } else { PATIENCE };
        task.status != Some(FindingStatus::Known) && self.streak(task) < patience
    }

    /// An urgent task, or the most promising if it is its turn. Call [`Backlog::finish`] after it.
    pub(super) fn take(&mut self, time_left: TimeLeft) -> Option<Task> {
        let urgent =
            self.tasks.iter().position(|it| it.is_urgent && !self.running.contains_key(&it.folder));
        let task = self.tasks.remove(urgent.or_else(|| self.most_promising(time_left))?);
        self.running.insert(task.folder.clone(), task.key.clone());
        Some(task)
    }

    fn most_promising(&self, TimeLeft { is_idle, is_hurried, is_over }: TimeLeft) -> Option<usize> {
        let has_turn = self.running.len() < self.slots && self.affords(self.reducing, self.share);
        if is_over || !has_turn && !is_idle {
            return None;
        }
        let takes_any = self.affords(self.fruitless, self.share * UNPROMISING_PART);
        let is_open = |task: &Task| {
            let is_too_slow = is_hurried && task.failure.kind == Kind::Timeout;
            !is_too_slow
                && !self.running.values().any(|key| *key == task.key)
                && (takes_any || self.is_promising(task))
        };
        let open = self.tasks.iter().enumerate().filter(|(_, task)| is_open(task));
        let (index, _) = open.min_by_key(|(_, task)| {
            (!self.is_promising(task), task.is_suspect, self.streak(task), task.bytes)
        })?;
        Some(index)
    }

    pub(super) fn finish(&mut self, task: &Task, took: Duration, is_fruitful: bool) {
        self.running.remove(&task.folder);
        self.reducing += took;
        let streak = self.streaks.entry(task.category()).or_default();
        *streak = if is_fruitful { 0 } else { *streak + 1 };
        if !is_fruitful {
            self.fruitless += took;
        }
    }

    /// Marks the cases that may belong in a new bucket.
    pub(super) fn suspect(&mut self, bucket: &Key) {
        for task in self.tasks.iter_mut().filter(|task| task.key.has_signature_of(bucket)) {
            let both = task.features.as_ref().zip(bucket.features.as_ref());
            task.is_suspect |= both.is_some_and(|(case, bucket)| case.may_show(bucket));
        }
    }
}

#[cfg(test)]
mod tests {
    use shakedown_verdict::Step;

    use super::*;
    use crate::Finding;

    const SECOND: Duration = Duration::from_secs(1);

    fn task(seed: u64, features: &str) -> Task {
        let failure = Failure::new(Kind::WrongCode, &Step::Run, "");
        Task {
            folder: seed.to_string().into(),
            key: Key::of("gl", &failure),
            id: CaseId::new(None, &Finding::new(&Key::of("gl", &failure), "", &failure, "", seed)),
            is_urgent: false,
            failure,
            seed,
            profile: "compute".into(),
            origin: None,
            status: Some(FindingStatus::New),
            features: Some(features.into()),
            is_suspect: features.contains("switch"),
            bytes: 0,
        }
    }

    /// Runs 1,000 cases of a second, which all fail, and one of them with a rare bug. A reduction
    /// takes ten seconds. Returns the time of reductions, and the case after which the rare one ran.
    fn simulate(percent: u8) -> (u64, Option<u64>) {
        let (mut backlog, mut rare) = (Backlog::new(percent, NonZeroUsize::MIN), None);
        for seed in 0..1000 {
            let found = task(seed, if seed == 700 { "ldexp()" } else { "loop, switch" });
            backlog.fuzzing += SECOND;
            if backlog.has_room_for(&found.key, found.is_suspect) {
                backlog.push(found);
            }
            while let Some(task) = backlog.take(TimeLeft::default()) {
                rare = rare.or((task.seed == 700).then_some(seed));
                backlog.finish(&task, 10 * SECOND, task.seed % 700 == 0);
            }
        }
        (backlog.reducing.as_secs(), rare)
    }

    #[test]
    fn a_frequent_bug_takes_little_time_and_keeps_no_other_waiting() {
        let (seconds, rare) = simulate(50);
        assert!((100..200).contains(&seconds), "{seconds}");
        assert_eq!(rare, Some(700));
        assert_eq!(simulate(100), (10_000, Some(700)));
    }

    #[test]
    fn the_small_cases_of_one_profile_do_not_keep_another_waiting() {
        let mut backlog = Backlog::new(100, NonZeroUsize::MIN);
        backlog.push(Task { bytes: 9000, ..task(0, "switch") });
        for seed in 1..10 {
            backlog.push(Task { profile: "preprocessor".into(), ..task(seed, "switch") });
        }
        let first = backlog.take(TimeLeft::default()).unwrap();
        backlog.finish(&first, SECOND, false);
        assert_eq!((first.seed, backlog.take(TimeLeft::default()).unwrap().seed), (1, 0));
    }

    #[test]
    fn new_bugs_wait_for_their_share_unless_the_seeds_have_ended() {
        let mut backlog = Backlog::new(50, NonZeroUsize::MIN);
        for (seed, features) in [(1, "loop"), (2, "loop, shift"), (3, "shift")] {
            backlog.push(task(seed, features));
        }
        let first = backlog.take(TimeLeft::default()).unwrap();
        backlog.finish(&first, SECOND, true);
        backlog.suspect(&Key { features: first.features, ..first.key });
        assert!(backlog.take(TimeLeft::default()).is_none());
        assert_eq!(
            backlog.take(TimeLeft { is_idle: true, ..TimeLeft::default() }).unwrap().seed,
            3
        );
    }
}
