//! The file that lists known buckets. `docs/reference/triage.md` describes the format.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::ops::Not;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shakedown_output::{stable_hash, write_atomically};
use shakedown_targets::read_toml;
use shakedown_verdict::Failure;

use crate::corpus::ORIGINAL;
use crate::key::is_vague;
use crate::{Bucket, CaseFile, Features, Finding, FindingStatus, Key};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "format_version")]
    _format_version: u32,
    #[serde(default)]
    known: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    target: String,
    signature: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    features: Option<Features>,
    #[serde(default, skip_serializing_if = "Not::not")]
    flaky: bool,
    /// If there are any, the entry stands for these alone.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    cases: BTreeSet<CaseId>,
}

/// Names the very text of a case, which its seed does not: that changes with the generator.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct CaseId(String);

impl CaseId {
    /// Where the generator died, there is only the seed. A user's file is the same under any seed.
    pub(crate) fn new(case: Option<&CaseFile>, finding: &Finding) -> Self {
        let start = match finding.profile.as_str() {
            ORIGINAL => ORIGINAL.into(),
            profile => format!("{profile}-{}", finding.seed()),
        };
        Self(format!("{start}-{:08x}", stable_hash(case.map_or("", |it| &it.text).as_bytes())))
    }
}

impl Entry {
    fn has_signature_of(&self, key: &Key) -> bool {
        self.target == key.target && self.signature == key.signature
    }
}

/// The buckets that do not fail a campaign.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    entries: Vec<Entry>,
}

impl Baseline {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&shakedown_test_files::read_text(path)?);
        read().with_context(|| format!("cannot read the baseline {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let Contents { known: entries, .. } = read_toml(text, FORMAT_VERSION)?;
        Ok(Self { entries })
    }

    /// Adds those of `buckets` that are new to a file, which is made if need be, and tells how
    /// many. What the file holds stays as it is.
    pub fn extend_file(path: &Path, buckets: &[Bucket]) -> Result<usize> {
        let extend = || -> Result<usize> {
            let mut text = match shakedown_test_files::read_text(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    let text = format!("format_version = {FORMAT_VERSION}\n");
                    write_atomically(path, &text).map(|()| text)?
                }
                read => read?,
            };
            let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let added = Self::parse(&text)?.add(buckets);
            for (bucket, entry) in &added {
                let start = if text.ends_with('\n') { "" } else { "\n" };
                let (version, seed) = (bucket.version.replace(char::is_control, " "), bucket.seed);
                let fields = toml::to_string(entry)?;
                let entry = format!("{start}\n# {version}, seed {seed}\n[[known]]\n{fields}");
                text += &entry.replace('\n', line_end);
            }
            if !added.is_empty() {
                Self::parse(&text).context("its entries must be `[[known]]` tables")?;
                write_atomically(path, &text)?;
            }
            Ok(added.len())
        };
        extend().with_context(|| format!("cannot update the baseline {}", path.display()))
    }

    /// Returns the entries that it lacked, each with its bucket.
    fn add(mut self, buckets: &[Bucket]) -> Vec<(&Bucket, Entry)> {
        let mut buckets: Vec<_> = buckets.iter().collect();
        buckets.retain(|bucket| bucket.status() != FindingStatus::Unconfirmed);
        buckets.sort_by_key(|bucket| &bucket.key);
        let mut added = Vec::new();
        for bucket in buckets {
            let mut cases = BTreeSet::new();
            let is_listed = if is_identified(&bucket.key, &bucket.failure) {
                self.lists_bucket(&bucket.key)
            } else {
                cases.extend(
                    bucket.ids.iter().filter(|id| !self.lists_case(&bucket.key, id)).cloned(),
                );
                cases.is_empty()
            };
            if !is_listed {
                let Key { target, signature, features, flaky } = bucket.key.clone();
                let entry = Entry { target, signature, features, flaky, cases };
                self.entries.push(entry.clone());
                added.push((bucket, entry));
            }
        }
        added
    }

    /// The buckets with features that it lists.
    pub(crate) fn sorted(&self) -> impl Iterator<Item = Key> {
        let entries = self.entries.iter().filter(|it| it.features.is_some()).cloned();
        entries.map(|Entry { target, signature, features, flaky, .. }| Key {
            target,
            signature,
            features,
            flaky,
        })
    }

    /// Whether it excuses a case in the bucket of `key`.
    pub(crate) fn excuses(&self, key: &Key, failure: &Failure, id: Option<&CaseId>) -> bool {
        is_identified(key, failure) && self.lists_bucket(key)
            || id.is_some_and(|id| self.lists_case(key, id))
    }

    fn lists_case(&self, key: &Key, id: &CaseId) -> bool {
        self.entries.iter().any(|entry| entry.has_signature_of(key) && entry.cases.contains(id))
    }

    /// An entry also stands for the flaky form of its bucket, but not the other way round.
    fn lists_bucket(&self, key: &Key) -> bool {
        self.entries.iter().filter(|entry| entry.cases.is_empty()).any(|entry| {
            let is_alike = match (&entry.features, &key.features) {
                (Some(listed), Some(found)) => listed.likeness(found).is_some(),
                (listed, found) => listed == found,
            };
            is_alike && entry.has_signature_of(key) && (key.flaky || !entry.flaky)
        })
    }
}

/// Whether a bucket stands for one bug. If not, listing it would excuse bugs that nobody has seen.
pub(crate) fn is_identified(key: &Key, failure: &Failure) -> bool {
    key.features.is_some() || !is_vague(failure)
}
