//! A campaign: which seeds run where, and for how long.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use shakedown_oracles::Profile;
use shakedown_targets::{Description, Target};
use shakedown_workers::Pool;

use crate::corpus::{Journal, Shelf};
use crate::store::files::Damage;
use crate::store::{Run, RunFile, RunTarget, Store};
use crate::triage::{PerThread, Triager};
use crate::{Corpus, Seeds, Summary, Triage, require};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// A killed campaign has to repeat the cases of at most this long.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// Reductions may go on for this part of the campaign's time after it, and at least the minimum.
const GRACE_DIVISOR: u32 = 10;
const MIN_GRACE: Duration = Duration::from_secs(10);

/// Whether a campaign goes on with a run in its folder that has its targets, profiles and shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Afresh,
    /// With the latest such run, if there is one.
    ResumeLatest,
    /// With the latest that also has its first seed.
    ResumeSameSeed,
}

/// A target, with its version and those of the campaign's profiles that it can run.
pub(crate) struct PlannedTarget {
    pub(crate) target: Target,
    pub(crate) version: String,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) subgroup_size: Option<u32>,
}

impl PlannedTarget {
    fn record(&self) -> RunTarget {
        RunTarget {
            name: self.target.name().to_owned(),
            version: self.version.clone(),
            profiles: self.profiles.iter().map(|profile| profile.name().to_owned()).collect(),
        }
    }
}

/// What to fuzz, and for how long.
#[derive(Clone)]
pub struct Campaign {
    pub targets: Vec<Target>,
    /// Each seed gets one of these that the target can run.
    pub profiles: Vec<Profile>,
    /// With one, the cases are its files and their mutants, and `profiles` are not used.
    pub corpus: Option<Corpus>,
    pub seeds: Seeds,
    pub start: Start,
    /// No case but the first starts after this long, counting the time before a resumption.
    pub time: Option<Duration>,
    pub folder: PathBuf,
    pub triage: Triage,
}

impl Campaign {
    fn plan(&self, pool: &Pool) -> Result<Vec<PlannedTarget>> {
        let runnable = |target: &Target| {
            let description = require(pool, target)?;
            let mut profiles = self.profiles.clone();
            profiles.retain(|&profile| description.runs(profile) && self.corpus.is_none());
            if self.profiles == Profile::ALL && profiles.contains(&Profile::Compute) {
                profiles.retain(|&profile| profile != Profile::Basic);
            }
            let which = if self.profiles.len() == 1 { "this" } else { "any" };
            let name = target.name();
            let has_cases = !profiles.is_empty() || self.corpus.is_some();
            ensure!(has_cases, "the target `{name}` cannot run {which} profile");
            let Description { version, subgroup_size, .. } = description;
            Ok(PlannedTarget { target: target.clone(), version, profiles, subgroup_size })
        };
        self.targets.iter().map(runnable).collect()
    }

    /// The run to make, its file, and whether it is a resumed one. `notes` gets the reason if a
    /// run is not resumed that would seem to qualify.
    fn open_run(
        &self,
        plan: &[PlannedTarget],
        store: &mut Store,
        damage: &mut Damage,
        notes: &mut Vec<String>,
    ) -> Result<(Run, RunFile, bool)> {
        let mut new = Run::new(plan.iter().map(PlannedTarget::record).collect(), self.seeds);
        new.corpus = self.corpus.as_ref().map(Corpus::unread);
        let is_wanted = |old: &Run| {
            old.has_plan_of(&new)
                // A run of no cases only reduces what waits, and must not hide the one before it.
                && (old.seeds.count != Some(0) || old.tally.programs > 0)
                && (self.start == Start::ResumeLatest || old.seeds.first == new.seeds.first)
        };
        if self.start != Start::Afresh
            && let Some((mut old, file)) = store.resume(is_wanted, damage)?
        {
            let corpora = old.corpus.as_ref().zip(self.corpus.as_ref());
            let change = corpora.map(|(old, new)| Journal::change(file.folder(), old, new));
            let Some(change) = change.transpose()?.flatten() else {
                old.seeds.count = new.seeds.count;
                return Ok((old, file, true));
            };
            let old = file.folder().display();
            notes.push(format!(
                "warning: {old} is not resumed, as the corpus has changed: {change}"
            ));
        }
        store.start(&new).map(|file| (new, file, false))
    }

    /// Runs the campaign, and calls `progress` often, at times with a line about the run or a
    /// finding. Each finding is on disk by then.
    pub fn run(
        &self,
        pool: &Pool,
        mut progress: impl FnMut(&Summary, Option<&str>),
    ) -> Result<Summary> {
        let plan = self.plan(pool)?;
        let mut store = Store::open(&self.folder)?;
        let (mut damage, mut notes) = (Damage::new(), Vec::new());
        let (run, run_file, is_resumed) =
            self.open_run(&plan, &mut store, &mut damage, &mut notes)?;
        notes.push(headline(&run, is_resumed, pool));
        let third_parties = plan.iter().filter(|it| it.target.is_third_party());
        notes.extend(third_parties.map(|it| format!("{}: {}", it.target.name(), it.version)));
        let shelf = |corpus| Shelf::open(corpus, &plan, run.seeds, run_file.folder());
        let shelf = self.corpus.as_ref().map(shelf).transpose()?;
        let (started, before) = (Instant::now(), Duration::from_secs_f64(run.seconds));
        let elapsed = || before + started.elapsed();
        let end = self.time.and_then(|time| {
            let grace = (time / GRACE_DIVISOR).max(MIN_GRACE);
            started.checked_add(time.saturating_sub(before).saturating_add(grace))
        });
        let mut triager =
            Triager::open(&self.triage, pool, &plan, store, (run, is_resumed), damage, end)?;
        triager.shelf = shelf;
        notes.iter().for_each(|note| progress(&triager.state().summary, Some(note)));
        let work = |mut local: PerThread| {
            while !pool.stop.load(Ordering::Relaxed) {
                let has_time = elapsed() < self.time.unwrap_or(Duration::MAX);
                let has_worked = triager.reduce_next(false, &mut local)?
                    || triager.fuzz_next(has_time, &mut local)?
                    || triager.reduce_next(true, &mut local)?;
                if !has_worked {
                    break;
                }
            }
            anyhow::Ok(())
        };
        thread::scope(|scope| {
            let (sender, notes) = mpsc::channel();
            let stop_others = |_: &_| pool.stop.store(true, Ordering::Relaxed);
            let spawn =
                |notes| scope.spawn(move || work(PerThread::new(notes)).inspect_err(stop_others));
            let threads: Vec<_> = vec![sender; pool.workers.get()].into_iter().map(spawn).collect();
            let mut saved = Instant::now();
            loop {
                let note = match notes.recv_timeout(PROGRESS_INTERVAL) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    received => received.ok(),
                };
                if saved.elapsed() >= CHECKPOINT_INTERVAL {
                    run_file.write(triager.checkpoint(elapsed())).inspect_err(stop_others)?;
                    saved = Instant::now();
                }
                let summary = &mut triager.state().summary;
                summary.elapsed = elapsed();
                progress(summary, note.as_deref());
            }
            threads.into_iter().try_for_each(|it| it.join().expect("a job does not panic"))
        })?;
        run_file.write(triager.checkpoint(elapsed()))?;
        Ok(Summary { elapsed: elapsed(), ..triager.close()? })
    }
}

fn headline(run: &Run, is_resumed: bool, pool: &Pool) -> String {
    let names: Vec<_> = run.targets.iter().map(|target| target.name.as_str()).collect();
    let (names, first, jobs) = (names.join(", "), run.seeds.first, pool.workers);
    let resumed = match is_resumed {
        true => format!(", resuming after {} programs", run.tally.programs),
        false => String::new(),
    };
    let corpus = run.corpus.as_ref().map_or(String::new(), |corpus| {
        format!(" on {} file{}", corpus.files, if corpus.files == 1 { "" } else { "s" })
    });
    format!("fuzzing {names}{corpus} from seed {first} with --jobs {jobs}{resumed}")
}
