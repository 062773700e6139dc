//! Options that several commands share.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use shakedown_campaign::Pool;
use shakedown_oracles::Profile;

/// More workers than this are a slip of the finger, and would exhaust the system's threads.
const MAX_JOBS: i64 = 4096;

#[derive(Args)]
pub(crate) struct Workers {
    /// Worker processes [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
    /// Time limit for one case
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration)]
    timeout: Duration,
}

impl Workers {
    /// For a command that has no such options.
    pub(crate) const ONE: Self = Self { jobs: Some(1), timeout: Duration::ZERO };

    /// A pool that Ctrl-C, or a request to terminate, stops in good order.
    pub(crate) fn pool(&self) -> Result<Pool> {
        let program = env::current_exe().context("cannot find this program, to start workers")?;
        let workers = match self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())) {
            Some(jobs) => jobs,
            None => thread::available_parallelism().context("cannot count cores; give `--jobs`")?,
        };
        let stop = Arc::new(AtomicBool::new(false));
        let interrupted = Arc::clone(&stop);
        ctrlc::set_handler(move || interrupted.store(true, Ordering::Relaxed))?;
        let command = vec![program.into(), "worker".into()];
        Ok(Pool { command, workers, time_limit: self.timeout, stop })
    }
}

#[derive(Args)]
pub(crate) struct Profiles {
    /// The kind of program to generate
    #[arg(long, value_name = "P", default_value = "all", value_parser = profile_names())]
    profile: String,
}

impl Profiles {
    pub(crate) fn chosen(&self) -> Vec<Profile> {
        Profile::from_name(&self.profile).map_or_else(|| Profile::ALL.to_vec(), |one| vec![one])
    }
}

fn profile_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        ["all"].into_iter().chain(Profile::ALL.iter().map(|profile| profile.name())),
    )
}

/// Reads `90s`, `1h 30m`, or a bare number of seconds.
pub(crate) fn duration(text: &str) -> Result<Duration> {
    let seconds = text.parse().map(Duration::from_secs);
    let duration = seconds.or_else(|_| humantime::parse_duration(text))?;
    ensure!(!duration.is_zero(), "it must be more than zero");
    Ok(duration)
}

/// A seed short enough to type, and exact in every JSON reader.
pub(crate) fn random_seed() -> u64 {
    RandomState::new().hash_one(()) >> 24
}
