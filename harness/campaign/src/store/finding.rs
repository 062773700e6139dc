//! `finding.json`.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Not;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakedown_oracles::Profile;
use shakedown_verdict::{Failure, Kind, Step};

use super::files::{Damage, read_json, unless_damaged, write_json};
use super::run::now;
use crate::{Features, Key, Origin, Reduced};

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
    pub step: Step,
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
    /// Those of its first cases that come from a user's files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
    /// By the id of a run. Missing in older folders.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) runs: BTreeMap<String, RunShare>,
}

/// The cases of a bucket that one run has found, which it counts again when it is resumed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunShare {
    pub(crate) seeds: Vec<u64>,
    /// How many came after the list of seeds was full.
    pub(crate) unlisted: u64,
    pub(crate) unconfirmed: bool,
}

impl RunShare {
    fn count(&self) -> u64 {
        self.unlisted.saturating_add(self.seeds.len() as u64)
    }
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
            origins: Vec::new(),
            runs: BTreeMap::new(),
        }
    }

    /// That of one case, credited to a run.
    pub(super) fn found_by(&self, run: &str) -> Self {
        let share =
            RunShare { seeds: self.seeds.clone(), unlisted: 0, unconfirmed: self.unconfirmed };
        Self { runs: [(run.to_owned(), share)].into(), ..self.clone() }
    }

    pub(crate) fn key(&self) -> Key {
        let Self { target, signature, features, flaky, .. } = self.clone();
        Key { target, signature, features, flaky }
    }

    /// That of its bucket: readable, and unique through a hash.
    pub(super) fn folder_name(&self) -> String {
        let mut name = format!("{}-{}-{}", self.target, self.kind.name(), self.step);
        let mut hashed = self.signature.clone();
        if let Some(features) = &self.features {
            name += &format!("-{}", features.headline().unwrap_or("plain"));
            hashed += &format!("\n{features}");
        }
        let hash = shakedown_output::stable_hash(hashed.as_bytes());
        let mark = if self.flaky { "-flaky" } else { "" };
        format!("{name}-{hash:08x}{mark}").replace(|it: char| !it.is_ascii_alphanumeric(), "-")
    }

    /// That of its first case, less the evidence.
    pub(crate) fn failure(&self) -> Failure {
        Failure::from_stored(self.kind, &self.step, &self.signature, &self.detail)
    }

    /// That of its first case.
    pub(crate) fn seed(&self) -> u64 {
        self.seeds.first().copied().unwrap_or_default()
    }

    /// That of its first case, unless that was generated.
    pub fn origin(&self) -> Option<&Origin> {
        let is_generated = Profile::from_name(&self.profile).is_some();
        self.origins.first().filter(|origin| origin.seed == self.seed() && !is_generated)
    }

    /// Takes in a bucket of another folder. A seed or a run that both list counts once.
    pub(crate) fn absorb_foreign(&mut self, other: &Self) {
        let listed = other.seeds.iter().filter(|seed| self.seeds.contains(seed)).count();
        let mut copied = 0_u64;
        for (run, theirs) in &other.runs {
            let ours = self.runs.get(run).map_or(0, RunShare::count);
            copied = copied.saturating_add(ours.min(theirs.count()));
            if ours < theirs.count() {
                self.runs.insert(run.clone(), theirs.clone());
            }
        }
        self.add(other, copied.max(listed as u64));
    }

    /// Takes in cases of the same folder. One that a resumed run has repeated counts once.
    pub(super) fn absorb(&mut self, other: &Self) {
        let mut repeated = 0;
        for (run, new) in &other.runs {
            let empty = RunShare { seeds: Vec::new(), unlisted: 0, unconfirmed: true };
            let share = self.runs.entry(run.clone()).or_insert(empty);
            share.unconfirmed &= new.unconfirmed;
            share.unlisted = share.unlisted.saturating_add(new.unlisted);
            for seed in &new.seeds {
                if share.seeds.contains(seed) {
                    repeated += 1;
                } else if share.seeds.len() < MAX_SEEDS {
                    share.seeds.push(*seed);
                } else {
                    share.unlisted = share.unlisted.saturating_add(1);
                }
            }
        }
        self.add(other, repeated);
    }

    /// Takes out a case that has moved to another bucket.
    pub(super) fn withdraw(&mut self, case: &Self) {
        self.count = self.count.saturating_sub(case.count);
        if self.unsorted {
            self.seeds.retain(|seed| *seed != case.seed());
            self.origins.retain(|origin| !case.origins.contains(origin));
        }
        for (_, share) in self.runs.iter_mut().filter(|(run, _)| case.runs.contains_key(*run)) {
            match share.seeds.iter().position(|seed| *seed == case.seed()) {
                Some(index) => _ = share.seeds.remove(index),
                None => share.unlisted = share.unlisted.saturating_sub(1),
            }
        }
        self.runs.retain(|_, share| !share.seeds.is_empty() || share.unlisted > 0);
    }

    fn add(&mut self, other: &Self, repeated: u64) {
        self.unconfirmed &= other.unconfirmed;
        // An older folder's bucket was found before any that says when.
        self.found = self.found.min(other.found);
        Origin::extend(&mut self.origins, &other.origins);
        self.count = self.count.saturating_add(other.count.saturating_sub(repeated));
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

    /// A damaged one counts as none. Listing the folder reports it.
    pub(crate) fn read(bucket: &Path) -> Result<Option<Self>> {
        unless_damaged(Self::read_whole(bucket), &mut Damage::new())
    }

    /// Among the buckets, a folder with no record is damage too.
    pub(super) fn read_bucket(bucket: &Path) -> Result<Option<Self>> {
        let finding = Self::read_whole(bucket)?;
        ensure!(finding.is_some() || !bucket.is_dir(), "{} has no {FILE}", bucket.display());
        Ok(finding)
    }

    pub(super) fn read_whole(bucket: &Path) -> Result<Option<Self>> {
        read_json(&bucket.join(FILE), FORMAT_VERSION)
    }
}
