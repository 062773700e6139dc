//! A campaign: which seeds run where, and the tally of what they gave.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shakedown_oracles::{Failure, Profile, Verdict};
use shakedown_targets::Target;

use crate::Firings;
use crate::pool::Pool;
use crate::protocol::{Case, EditTally, Job};
use crate::store::{Hit, Store};

/// One of several disjoint shares of a campaign's seeds, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    total: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, total: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, total)| {
                Some(Self { index: index.parse().ok()?, total: total.parse().ok()? })
            })
            .filter(|shard| (1..=shard.total).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/8")
    }
}

/// A shard's share of consecutive seeds.
#[derive(Clone, Copy, Debug)]
pub struct Seeds {
    pub first: u64,
    /// How many seeds all shards have together; `None` for no end.
    pub count: Option<u64>,
    pub shard: Shard,
}

impl Seeds {
    pub fn iter(self) -> impl Iterator<Item = u64> {
        (u64::from(self.shard.index - 1)..self.count.unwrap_or(u64::MAX))
            .step_by(self.shard.total as usize)
            .map(move |offset| self.first.wrapping_add(offset))
    }
}

/// Failures with one signature on one target.
#[derive(Clone, Debug)]
pub struct Bucket {
    pub folder: PathBuf,
    pub target: Target,
    /// The first failure of this run, and its seed.
    pub failure: Failure,
    pub seed: u64,
    /// Cases in this run.
    pub count: u64,
}

/// The tally so far. A program counts once for each target that ran it.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub programs: u64,
    /// Programs that passed or failed.
    pub conclusive: u64,
    /// The edits of the scripts that ran to their end.
    pub edits: EditTally,
    /// What the optimiser of `self` did.
    pub firings: Firings,
    pub buckets: Vec<Bucket>,
    pub elapsed: Duration,
}

/// What to fuzz, and for how long.
#[derive(Clone, Debug)]
pub struct Campaign {
    pub targets: Vec<Target>,
    /// Each seed gets one of these that the target can run.
    pub profiles: Vec<Profile>,
    pub seeds: Seeds,
    /// No case starts after this long.
    pub time: Option<Duration>,
    pub folder: PathBuf,
}

impl Campaign {
    /// Each target, with its version and those of the profiles that it can run.
    fn plan(&self, pool: &Pool) -> Result<Vec<(Target, String, Vec<Profile>)>> {
        let runnable = |target: &Target| {
            let description = pool.require(target)?;
            let mut profiles = self.profiles.clone();
            profiles.retain(|&profile| description.runs(profile));
            if profiles.contains(&Profile::Compute) {
                profiles.retain(|&profile| profile != Profile::Basic);
            }
            let which = if self.profiles.len() == 1 { "this" } else { "any" };
            let name = target.name();
            ensure!(!profiles.is_empty(), "the target `{name}` cannot run {which} profile");
            Ok((target.clone(), description.version, profiles))
        };
        self.targets.iter().map(runnable).collect()
    }

    /// Runs the campaign, and calls `progress` after each case. Each finding is on disk by then.
    /// While `progress` runs, no case starts and the campaign's time stands still.
    pub fn run(&self, pool: &Pool, mut progress: impl FnMut(&Summary)) -> Result<Summary> {
        let plan = self.plan(pool)?;
        let store = Store::open(&self.folder)?;
        let started = Mutex::new(Instant::now());
        let started = || started.lock().expect("a panic of `progress` ends the campaign");
        let jobs = self
            .seeds
            .iter()
            .take_while(|_| started().elapsed() < self.time.unwrap_or(Duration::MAX))
            .flat_map(|seed| {
                plan.iter().map(move |(target, _, profiles)| {
                    let profile = Profile::for_seed(profiles, seed).name().to_owned();
                    Job { case: Case::Generated { seed, profile }, target: target.clone() }
                })
            });
        let mut summary = Summary::default();
        pool.run(jobs, |_, Job { case, target }, outcome| {
            let Case::Generated { seed, profile } = &case else {
                unreachable!("a campaign runs only generated cases");
            };
            summary.programs += 1;
            summary.edits.applied += outcome.edits.applied;
            summary.edits.refused += outcome.edits.refused;
            summary.firings.merge(outcome.firings);
            match outcome.verdict {
                Verdict::Pass => summary.conclusive += 1,
                Verdict::Fail(failure) => {
                    let (seed, case) = (*seed, outcome.case.as_ref());
                    let planned = plan.iter().find(|planned| planned.0 == target);
                    let (target, version, _) = planned.expect("every job comes from the plan");
                    let hit = Hit { target, version, profile, seed, case, failure: &failure };
                    let folder = store.record(&hit)?;
                    summary.add_failure(Bucket {
                        folder,
                        target: target.clone(),
                        failure,
                        seed,
                        count: 1,
                    });
                }
                Verdict::Undefined(_) | Verdict::Inconclusive(_) | Verdict::Skip(_) => {}
            }
            let mut started = started();
            summary.elapsed = started.elapsed();
            progress(&summary);
            *started = Instant::now() - summary.elapsed;
            Ok(())
        })?;
        summary.elapsed = started().elapsed();
        Ok(summary)
    }
}

impl Summary {
    fn add_failure(&mut self, hit: Bucket) {
        self.conclusive += 1;
        match self.buckets.iter_mut().find(|bucket| bucket.folder == hit.folder) {
            Some(bucket) => bucket.count += 1,
            None => self.buckets.push(hit),
        }
    }
}
