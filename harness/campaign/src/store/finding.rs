//! `finding.json`.

use std::fs;
use std::ops::Not;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shakedown_oracles::{Failure, Kind};

use super::files::{read_json, write_json};
use super::run::now;
use crate::{Features, Key, Reduced};

const FILE: &str = "finding.json";
/// Fields that a reader may ignore are added without a new version.
const FORMAT_VERSION: u32 = 1;
/// How many seeds a bucket lists. Its count goes on.
const MAX_SEEDS: usize = 100;

/// A bucket, or a case that waits to be sorted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    format_version: u32,
    pub target: String,
    pub target_version: String,
    pub kind: Kind,
    pub step: String,
    pub signature: String,
    pub detail: String,
    pub profile: String,
    pub seeds: Vec<u64>,
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features: Option<Features>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub flaky: bool,
    /// Whether none of its cases has failed a second time.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unconfirmed: bool,
    /// Whether it stands for cases that wait for their reduction, and changes as they leave.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unsorted: bool,
    /// Missing in older folders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reduced: Option<Reduced>,
    /// When its first case was found, in seconds since 1970. Missing in older folders.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<u64>,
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
            kind: failure.kind,
            step: failure.step.clone(),
            signature: key.signature.clone(),
            detail: failure.detail.clone(),
            profile: profile.to_owned(),
            seeds: vec![seed],
            count: 1,
            features: key.features.clone(),
            flaky: key.flaky,
            unconfirmed: false,
            unsorted: false,
            reduced: Some(Reduced::NotYet),
            found: Some(now()),
        }
    }

    pub(crate) fn key(&self) -> Key {
        let Self { target, signature, features, flaky, .. } = self.clone();
        Key { target, signature, features, flaky }
    }

    /// That of its first case, less the evidence.
    pub(crate) fn failure(&self) -> Failure {
        let cause = self.signature.split_once(": ").map_or("", |split| split.1).to_owned();
        Failure { cause, ..Failure::new(self.kind, &self.step, &self.detail) }
    }

    /// That of its first case.
    pub(crate) fn seed(&self) -> u64 {
        self.seeds.first().copied().unwrap_or_default()
    }

    /// How many of its cases came after its list of seeds was full.
    pub(crate) fn unlisted(&self) -> u64 {
        match self.seeds.len() {
            MAX_SEEDS.. => self.count.saturating_sub(self.seeds.len() as u64),
            _ => 0,
        }
    }

    /// As [`Finding::absorb`], but a seed that both list counts once.
    pub(crate) fn absorb_new(&mut self, other: &Self) {
        let repeated = other.seeds.iter().filter(|seed| self.seeds.contains(seed)).count();
        self.absorb(other);
        self.count = self.count.saturating_sub(repeated as u64);
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.unconfirmed &= other.unconfirmed;
        // An older folder's bucket was found before any that says when.
        self.found = self.found.min(other.found);
        self.count = self.count.saturating_add(other.count);
        for seed in &other.seeds {
            if self.seeds.len() < MAX_SEEDS && !self.seeds.contains(seed) {
                self.seeds.push(*seed);
            }
        }
    }

    /// It is written last: a folder without it is unfinished, and is written again.
    pub(super) fn write(&self, bucket: &Path) -> Result<()> {
        write_json(bucket, FILE, self)
    }

    /// Removes its folder, so that what a crash leaves of it is not taken for a bucket.
    pub(super) fn remove(bucket: &Path) -> Result<()> {
        let removed = fs::remove_file(bucket.join(FILE)).and_then(|()| fs::remove_dir_all(bucket));
        removed.with_context(|| format!("cannot remove {}", bucket.display()))
    }

    pub(crate) fn read(bucket: &Path) -> Result<Option<Self>> {
        read_json(&bucket.join(FILE), FORMAT_VERSION)
    }
}
