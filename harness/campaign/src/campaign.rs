//! A campaign: which seeds run where, and for how long.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shakedown_oracles::Profile;
use shakedown_targets::Target;

use crate::store::Store;
use crate::triage::{Desk, Hands};
use crate::{Pool, Summary, Triage};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Reductions may go on for this part of the campaign's time after it, and at least the minimum.
const GRACE_DIVISOR: u32 = 10;
const MIN_GRACE: Duration = Duration::from_secs(10);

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

/// A target, with its version and those of the campaign's profiles that it can run.
pub(crate) struct Planned {
    pub(crate) target: Target,
    pub(crate) version: String,
    pub(crate) profiles: Vec<Profile>,
}

/// What to fuzz, and for how long.
#[derive(Clone)]
pub struct Campaign {
    pub targets: Vec<Target>,
    /// Each seed gets one of these that the target can run.
    pub profiles: Vec<Profile>,
    pub seeds: Seeds,
    /// No case starts after this long.
    pub time: Option<Duration>,
    pub folder: PathBuf,
    pub triage: Triage,
}

impl Campaign {
    fn plan(&self, pool: &Pool) -> Result<Vec<Planned>> {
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
            Ok(Planned { target: target.clone(), version: description.version, profiles })
        };
        self.targets.iter().map(runnable).collect()
    }

    /// Runs the campaign, and calls `progress` often, at times with a line about a finding. Each
    /// finding is on disk by then.
    pub fn run(
        &self,
        pool: &Pool,
        mut progress: impl FnMut(&Summary, Option<&str>),
    ) -> Result<Summary> {
        let plan = self.plan(pool)?;
        let started = Instant::now();
        let end = self.time.and_then(|time| {
            started.checked_add(time.saturating_add((time / GRACE_DIVISOR).max(MIN_GRACE)))
        });
        let desk = Desk::open(&self.triage, pool, &plan, Store::open(&self.folder)?, end)?;
        let seeds = self
            .seeds
            .iter()
            .take_while(|_| started.elapsed() < self.time.unwrap_or(Duration::MAX));
        let cases = seeds.flat_map(|seed| plan.iter().map(move |planned| (planned, seed)));
        let cases = Mutex::new(cases.fuse());
        let next_case = || cases.lock().expect("making a case does not panic").next();
        let work = |mut hands: Hands| {
            while !pool.stop.load(Ordering::Relaxed) {
                if desk.reduce_next(false, &mut hands)? {
                    continue;
                }
                match next_case() {
                    Some((planned, seed)) => desk.fuzz(planned, seed, &mut hands)?,
                    None if desk.reduce_next(true, &mut hands)? => {}
                    None => break,
                }
            }
            anyhow::Ok(())
        };
        thread::scope(|scope| {
            let (sender, notes) = mpsc::channel();
            let stop_others = |_: &_| pool.stop.store(true, Ordering::Relaxed);
            let spawn =
                |notes| scope.spawn(move || work(Hands::new(notes)).inspect_err(stop_others));
            let threads: Vec<_> = vec![sender; pool.workers.get()].into_iter().map(spawn).collect();
            loop {
                let note = match notes.recv_timeout(PROGRESS_INTERVAL) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    received => received.ok(),
                };
                let summary = &mut desk.state().summary;
                summary.elapsed = started.elapsed();
                progress(summary, note.as_deref());
            }
            threads.into_iter().try_for_each(|it| it.join().expect("a job does not panic"))
        })?;
        Ok(Summary { elapsed: started.elapsed(), ..desk.close()? })
    }
}
