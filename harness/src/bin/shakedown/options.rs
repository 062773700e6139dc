//! Options that several commands share.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use shakedown_oracles::Profile;
use shakedown_targets::Target;
use shakedown_test_files::Stage;
use shakedown_workers::Pool;

use crate::signals;

/// More workers than this are a slip of the finger, and would exhaust the system's threads.
const MAX_JOBS: i64 = 4096;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(crate) struct Workers {
    /// Worker processes [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
    /// Time limit for one case [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) timeout: Option<Duration>,
}

impl Workers {
    /// For a command that has no such options.
    pub(crate) const ONE: Self = Self::one(None);

    pub(crate) const fn one(timeout: Option<Duration>) -> Self {
        Self { jobs: Some(1), timeout }
    }

    /// A pool that Ctrl-C, or a request to terminate, stops in good order.
    pub(crate) fn pool(&self) -> Result<Pool> {
        let program = env::current_exe().context("cannot find this program, to start workers")?;
        let workers = match self.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())) {
            Some(jobs) => jobs,
            None => thread::available_parallelism().context("cannot count cores; give `--jobs`")?,
        };
        let stop = signals::stop_flag()?;
        let command = vec![program.into(), "worker".into()];
        Ok(Pool { command, workers, time_limit: self.timeout.unwrap_or(DEFAULT_TIMEOUT), stop })
    }
}

#[derive(Args)]
pub(crate) struct Device {
    /// The device to run on: its number in `shakedown targets`, or a part of its name
    #[arg(long, value_name = "D")]
    device: Option<String>,
}

impl Device {
    pub(crate) fn apply(&self, target: Target) -> Result<Target> {
        match &self.device {
            Some(device) => target.with_device(device),
            None => Ok(target),
        }
    }
}

#[derive(Args)]
pub(crate) struct Profiles {
    /// The kind of program to generate; repeat it for several
    #[arg(long, value_name = "P", default_value = "all", value_parser = profile_names())]
    profile: Vec<String>,
}

impl Profiles {
    /// In the order of their table, which decides the profile of a seed.
    pub(crate) fn chosen(&self) -> Vec<Profile> {
        let is_named = |name| self.profile.iter().any(|it| it == name || it == "all");
        Profile::ALL.iter().copied().filter(|profile| is_named(profile.name())).collect()
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn profile_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        ["all"].into_iter().chain(Profile::ALL.iter().map(|profile| profile.name())),
    )
}

pub(crate) fn stage(name: &str) -> Result<Stage, String> {
    Stage::from_file_extension(name).ok_or_else(|| {
        format!("expected one of {}", Stage::ALL.map(Stage::file_extension).join(", "))
    })
}

/// Reads `90s`, `1h 30m`, or a bare number of seconds.
pub(crate) fn duration(text: &str) -> Result<Duration> {
    let duration = duration_or_zero(text)?;
    ensure!(!duration.is_zero(), "it must be more than zero");
    Ok(duration)
}

pub(crate) fn duration_or_zero(text: &str) -> Result<Duration> {
    Ok(text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))?)
}

/// A seed short enough to type, and exact in every JSON reader.
pub(crate) fn random_seed() -> u64 {
    RandomState::new().hash_one(()) >> 24
}
