//! `run.json`: what one `shakedown fuzz` was asked to do, and how far it has come.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::files::{self, Damage, read_json, write_json};
use crate::decisions::Decisions;
use crate::seeds::Progress;
use crate::{CorpusUse, Seeds, Tally};

const FILE: &str = "run.json";
/// Fields that a reader may ignore are added without a new version.
const FORMAT_VERSION: u32 = 1;

/// One run of a campaign, with all its resumptions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    format_version: u32,
    /// Tells it from other runs, in any folder. A copy of its folder has the same.
    pub(crate) id: String,
    /// In seconds since 1970.
    pub started: u64,
    /// When it was last stored.
    pub updated: u64,
    /// How long it has run.
    pub seconds: f64,
    pub targets: Vec<RunTarget>,
    pub seeds: Seeds,
    pub(crate) progress: Progress,
    pub tally: Tally,
    /// By target. Missing in older folders.
    #[serde(default)]
    pub(crate) decisions: BTreeMap<String, Decisions>,
    /// Only if its cases come from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corpus: Option<CorpusUse>,
}

/// A target of a run, with its version and the profiles that it gets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunTarget {
    pub name: String,
    pub version: String,
    pub profiles: Vec<String>,
}

impl Run {
    pub(crate) fn new(targets: Vec<RunTarget>, seeds: Seeds) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            id: format!("{:016x}", RandomState::new().hash_one(SystemTime::now())),
            started: now(),
            updated: now(),
            seconds: 0.0,
            targets,
            seeds,
            progress: Progress::default(),
            tally: Tally::default(),
            decisions: BTreeMap::new(),
            corpus: None,
        }
    }

    /// Whether both run the same cases on the same versions, if they start from the same seed.
    pub(crate) fn has_plan_of(&self, other: &Self) -> bool {
        self.seeds.shard == other.seeds.shard
            && self.targets == other.targets
            && self.corpus.as_ref().map(|it| &it.paths) == other.corpus.as_ref().map(|it| &it.paths)
    }

    /// Starts a case, and gives its number, the index of its target, and its seed.
    pub(crate) fn start_case(&mut self) -> Option<(u64, usize, u64)> {
        let (seeds, targets) = (self.seeds, self.targets.len() as u64);
        self.progress.start(|number| {
            Some((number, (number % targets) as usize, seeds.at(number / targets)?))
        })
    }

    /// Whether it has finished this case; `None` if the case is not one of its own.
    pub(crate) fn has_finished(&self, target: &str, seed: u64) -> Option<bool> {
        let index = self.targets.iter().position(|it| it.name == target)? as u64;
        let first = self.seeds.position(seed)?.checked_mul(self.targets.len() as u64)?;
        Some(self.progress.has_finished(first.checked_add(index)?))
    }

    /// Each run in `parent` with its folder, the oldest first.
    pub(super) fn read_all(parent: &Path, damage: &mut Damage) -> Result<Vec<(PathBuf, Self)>> {
        let mut runs = files::read_each(parent, Self::read, damage)?;
        runs.sort_by_key(|(_, run)| run.started);
        Ok(runs)
    }

    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        let run: Option<Self> = read_json(&path, FORMAT_VERSION)?;
        let time = run.as_ref().map(|run| Duration::try_from_secs_f64(run.seconds)).transpose();
        time.map(|_| run).with_context(|| format!("cannot read `seconds` in {}", path.display()))
    }
}

/// The right to write a run's record. It ends with the process, however that ends.
pub(crate) struct RunFile {
    folder: PathBuf,
    _lock: File,
}

impl RunFile {
    /// Takes the first free number in `parent`, which must be locked.
    pub(super) fn create(parent: &Path) -> Result<Self> {
        let mut folders = (1_u64..).map(|number| parent.join(number.to_string()));
        Self::claim(folders.find(|folder| !folder.exists()).expect("numbers do not end"))
    }

    pub(super) fn claim(folder: PathBuf) -> Result<Self> {
        let cannot_write = || format!("cannot write to {}", folder.display());
        fs::create_dir_all(&folder).with_context(cannot_write)?;
        let lock = File::create(folder.join("lock")).with_context(cannot_write)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("{} is still running", folder.display()),
            locked => locked.with_context(cannot_write)?,
        }
        Ok(Self { folder, _lock: lock })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn write(&self, run: Run) -> Result<()> {
        write_json(&self.folder, FILE, &Run { updated: now(), ..run })
    }
}

/// The time in seconds since 1970.
pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
