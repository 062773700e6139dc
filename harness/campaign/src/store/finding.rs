//! `finding.json`.

use std::fs;
use std::io::ErrorKind;
use std::ops::Not;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakedown_oracles::{Failure, Kind};

use super::write_atomically;
use crate::{Features, Key, Reduced};

const FILE: &str = "finding.json";
/// Fields that a reader may ignore are added without a new version.
const FORMAT_VERSION: u32 = 1;
/// How many seeds a bucket lists. Its count goes on.
const MAX_SEEDS: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Finding {
    format_version: u32,
    pub(crate) target: String,
    pub(crate) target_version: String,
    kind: String,
    step: String,
    signature: String,
    pub(crate) detail: String,
    pub(crate) profile: String,
    pub(crate) seeds: Vec<u64>,
    pub(crate) count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) features: Option<Features>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) flaky: bool,
    /// Whether it stands for cases that wait for their reduction, and changes as they leave.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) unsorted: bool,
    /// Missing in older folders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reduced: Option<Reduced>,
}

impl Finding {
    /// That of one case.
    pub(crate) fn new(
        key: &Key,
        version: &str,
        failure: &Failure,
        profile: &str,
        seed: u64,
    ) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            target: key.target.clone(),
            target_version: version.to_owned(),
            kind: failure.kind.name().to_owned(),
            step: failure.step.clone(),
            signature: key.signature.clone(),
            detail: failure.detail.clone(),
            profile: profile.to_owned(),
            seeds: vec![seed],
            count: 1,
            features: key.features.clone(),
            flaky: key.flaky,
            unsorted: false,
            reduced: Some(Reduced::NotYet),
        }
    }

    pub(crate) fn key(&self) -> Key {
        let Self { target, signature, features, flaky, .. } = self.clone();
        Key { target, signature, features, flaky }
    }

    /// Its failure, if that is of a kind that waits to be sorted.
    pub(crate) fn failure(&self) -> Option<Failure> {
        let kinds = [Kind::WrongCode, Kind::Timeout, Kind::Crash];
        let kind = kinds.into_iter().find(|kind| kind.name() == self.kind)?;
        let cause = self.signature.split_once(": ").map_or("", |split| split.1).to_owned();
        Some(Failure { cause, ..Failure::new(kind, &self.step, &self.detail) })
    }

    /// That of its first case.
    pub(crate) fn seed(&self) -> u64 {
        self.seeds.first().copied().unwrap_or_default()
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        for seed in &other.seeds {
            if self.seeds.len() < MAX_SEEDS && !self.seeds.contains(seed) {
                self.seeds.push(*seed);
            }
        }
    }

    /// It is written last: a folder without it is unfinished, and is written again.
    pub(super) fn write(&self, bucket: &Path) -> Result<()> {
        write_atomically(bucket, FILE, serde_json::to_string_pretty(self)? + "\n")
    }

    /// Removes its folder, so that what a crash leaves of it is not taken for a bucket.
    pub(super) fn remove(bucket: &Path) -> Result<()> {
        let removed = fs::remove_file(bucket.join(FILE)).and_then(|()| fs::remove_dir_all(bucket));
        removed.with_context(|| format!("cannot remove {}", bucket.display()))
    }

    pub(crate) fn read(bucket: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }

        let path = bucket.join(FILE);
        let cannot_read = || format!("cannot read {}", path.display());
        let text = match fs::read(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            read => read.with_context(cannot_read)?,
        };
        let text = shakedown_cases::decode(&text);
        let Versioned { format_version } = serde_json::from_str(&text).with_context(cannot_read)?;
        ensure!(
            format_version <= FORMAT_VERSION,
            "{} has format {format_version}, from a newer Shakedown; this one reads up to {FORMAT_VERSION}",
            path.display()
        );
        serde_json::from_str(&text).with_context(cannot_read)
    }
}
