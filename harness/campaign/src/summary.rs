//! The result of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakedown_targets::Target;
use shakedown_verdict::Failure;

use crate::baseline::CaseId;
use crate::{CorpusUse, Key, Origin, Tally};

/// What a failure means for the campaign's result, the least serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingStatus {
    /// It did not happen again in a new worker.
    Unconfirmed,
    /// The baseline lists its bucket, or the case itself.
    Known,
    /// It fails the campaign.
    New,
}

impl FindingStatus {
    /// The `status` of `shakedown fuzz --json`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unconfirmed => "unconfirmed",
            Self::Known => "known",
            Self::New => "new",
        }
    }
}

/// How far a bucket's case has been reduced. The names are stored in campaign folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reduced {
    NotYet,
    Partly,
    Fully,
    /// Nothing can tell whether a smaller case is still a true report.
    Refused,
}

/// The failures of one run that are taken for one bug, or that are not sorted yet.
#[derive(Clone, Debug)]
pub struct Bucket {
    pub key: Key,
    pub folder: PathBuf,
    pub target: Target,
    /// The target's.
    pub version: String,
    /// The first failure of this run, and its seed.
    pub failure: Failure,
    pub seed: u64,
    /// Those of this run's first cases, if they come from a user's files.
    pub origins: Vec<Origin>,
    /// Whether its cases need reducing before they can be told apart.
    pub is_unsorted: bool,
    pub reduced: Reduced,
    /// The cases of this run. No count is zero.
    pub(crate) cases: BTreeMap<FindingStatus, u64>,
    /// Those that are new, if the bucket may be several bugs.
    pub(crate) ids: BTreeSet<CaseId>,
}

impl Bucket {
    /// Its cases in this run.
    pub fn count(&self) -> u64 {
        self.cases.values().sum()
    }

    /// That of its most serious case.
    pub fn status(&self) -> FindingStatus {
        *self.cases.keys().next_back().expect("a bucket has a case")
    }
}

/// Why a run cannot vouch for a target, even if it has no finding.
#[derive(Clone, Debug)]
pub struct Undecided {
    pub target: String,
    pub why: String,
}

/// What a run has done so far.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub first_seed: u64,
    pub tally: Tally,
    pub buckets: Vec<Bucket>,
    /// The seeds of slow cases that were given up, because hangs had had their share of the time.
    pub cut_short: Vec<u64>,
    pub undecided: Vec<Undecided>,
    /// Why each bucket or run of the folder that is left out could not be read.
    pub damage: BTreeSet<String>,
    /// The time that reductions took, summed over all jobs.
    pub reducing: Duration,
    pub elapsed: Duration,
    /// What became of the files of a corpus, and where those that were not used in full are
    /// listed. Both are filled in at the end.
    pub corpus: Option<CorpusUse>,
    pub unused_list: Option<PathBuf>,
}

impl Summary {
    /// Whether any bucket fails the campaign.
    pub fn has_new_findings(&self) -> bool {
        self.buckets.iter().any(|bucket| bucket.status() == FindingStatus::New)
    }

    pub(crate) fn bucket(&mut self, folder: &Path) -> Option<&mut Bucket> {
        self.buckets.iter_mut().find(|bucket| bucket.folder == folder)
    }

    /// Adds the cases of `found`, and tells whether this run had none in that bucket.
    pub(crate) fn add(&mut self, found: Bucket) -> bool {
        let Some(bucket) = self.bucket(&found.folder) else {
            self.buckets.push(found);
            return true;
        };
        bucket.ids.extend(found.ids);
        Origin::extend(&mut bucket.origins, &found.origins);
        for (status, count) in found.cases {
            *bucket.cases.entry(status).or_default() += count;
        }
        false
    }

    /// Takes back a case that turns out to belong elsewhere.
    pub(crate) fn withdraw(
        &mut self,
        key: &Key,
        status: FindingStatus,
        (seed, id): (u64, &CaseId),
    ) {
        for bucket in self.buckets.iter_mut().filter(|bucket| bucket.key == *key) {
            bucket.ids.remove(id);
            bucket.origins.retain(|origin| origin.seed != seed);
            bucket.cases.entry(status).and_modify(|count| *count -= 1);
            bucket.cases.retain(|_, count| *count > 0);
        }
        self.buckets.retain(|bucket| !bucket.cases.is_empty());
    }
}
