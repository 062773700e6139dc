//! The file that lists known buckets. `docs/triage.md` describes the format.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use shakedown_output::write_atomically;
use shakedown_targets::read_toml;

use crate::{Bucket, Key, Standing};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "format_version")]
    _format_version: u32,
    #[serde(default)]
    known: Vec<Key>,
}

/// The buckets that do not fail a campaign.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    pub(crate) keys: Vec<Key>,
}

impl Baseline {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&shakedown_cases::read_text(path)?);
        read().with_context(|| format!("cannot read the baseline {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let Contents { known: keys, .. } = read_toml(text, FORMAT_VERSION)?;
        Ok(Self { keys })
    }

    /// Adds those of `buckets` that are new to a file, which is made if need be, and tells how
    /// many. What the file holds stays as it is.
    pub fn extend_file(path: &Path, buckets: &[Bucket]) -> Result<usize> {
        let extend = || -> Result<usize> {
            let mut text = match shakedown_cases::read_text(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    let text = format!("format_version = {FORMAT_VERSION}\n");
                    write_atomically(path, &text).map(|()| text)?
                }
                read => read?,
            };
            let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let added = Self::parse(&text)?.add(buckets);
            for bucket in &added {
                let start = if text.ends_with('\n') { "" } else { "\n" };
                let (version, seed) = (bucket.version.replace(char::is_control, " "), bucket.seed);
                let fields = toml::to_string(&bucket.key)?;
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

    /// Returns the buckets that it did not list. An entry for unsorted cases stands for any bug
    /// with their signature, so it is made only if no bucket with that signature has features.
    fn add(mut self, buckets: &[Bucket]) -> Vec<&Bucket> {
        let mut new: Vec<_> = buckets.iter().filter(|it| it.standing() == Standing::New).collect();
        new.sort_by_key(|bucket| (bucket.is_unsorted, &bucket.key));
        new.retain(|Bucket { key, is_unsorted, .. }| {
            let is_covered = *is_unsorted && key.features_among(&self.keys).next().is_some();
            let is_new = !is_covered && !self.lists(key);
            self.keys.extend(is_new.then(|| key.clone()));
            is_new
        });
        new
    }

    /// An entry also stands for the flaky form of its bucket, but not the other way round.
    pub(crate) fn lists(&self, key: &Key) -> bool {
        self.keys.iter().any(|entry| {
            let is_alike = match (&entry.features, &key.features) {
                (Some(listed), Some(found)) => listed.likeness(found).is_some(),
                (listed, found) => listed == found,
            };
            is_alike && entry.has_signature_of(key) && (key.flaky || !entry.flaky)
        })
    }
}
