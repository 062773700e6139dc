//! The user's shaders and tests as the source of a campaign's cases.
//! `docs/reference/corpus.md` describes the rules.

mod journal;
mod maker;
mod order;
mod shelf;
mod usage;

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakedown_cases::TestFile;
use shakedown_output::stable_hash;

use crate::plain::Reading;
use crate::store::is_campaign_folder;
use crate::walk::Walk;

pub(crate) use journal::{Journal, hash_of};

pub(crate) use maker::{Answer, Request, Work};
pub(crate) use order::Order;
pub(crate) use shelf::{Base, Fit, Shelf};
pub(crate) use usage::{Cause, Trouble};
pub use usage::{CorpusTally, CorpusUse, TargetUse, Troubled};

/// What a finding has for a profile if its case is one of the user's files, or a mutant of one.
pub(crate) const ORIGINAL: &str = "corpus";
pub(crate) const MUTANT: &str = "mutant";

/// The files of a campaign, by their names. None has been opened.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// As the user has given them.
    paths: Vec<String>,
    reading: Reading,
    /// Those that may be shaders or tests, shuffled in the same way on every machine.
    files: Vec<PathBuf>,
    /// Those that their names rule out.
    others: Vec<PathBuf>,
    /// Of `reading`, and of the names and sizes of `files`.
    fingerprint: String,
}

impl Corpus {
    /// Lists `paths`, which are folders or single files.
    pub fn list(paths: &[PathBuf], reading: Reading) -> Result<Self> {
        let (mut ranked, mut others) = (BTreeSet::new(), BTreeSet::new());
        for path in paths {
            let found = files_in(path);
            for file in found.with_context(|| format!("cannot read {}", path.display()))? {
                if file == *path || reading.stage.is_some() || is_named_as_shader(&file) {
                    ranked.insert((order::rank(file.strip_prefix(path).unwrap_or(&file)), file));
                } else {
                    others.insert(file);
                }
            }
        }
        let paths = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        let mut seen = BTreeSet::new();
        let files = ranked.into_iter().map(|(_, file)| file);
        let files = Vec::from_iter(files.filter(|file| seen.insert(file.clone())));
        ensure!(
            !files.is_empty(),
            "found no shader or test in {}: their names end in .vert, .frag, .comp..., .glsl, \
             .shader_test or .amber, and `--stage` takes files of any name",
            paths.join(", ")
        );
        let fingerprint = fingerprint(&files, &reading)?;
        Ok(Self { paths, reading, files, others: others.into_iter().collect(), fingerprint })
    }

    /// Those that may be shaders or tests.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

/// A campaign folder is left out, since `--out` often lies within the corpus.
fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_dir() {
        ensure!(metadata.is_file(), "it is neither a folder nor a file");
        return Ok(vec![path.into()]);
    }
    let is_hidden = |it: &Path| it.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
    let Walk { mut files, dead_links } = Walk::of(path, |entry, is_folder| {
        is_hidden(entry) || is_folder && is_campaign_folder(entry)
    })?;
    files.extend(dead_links.into_iter().filter(|link| !is_hidden(link)));
    Ok(files)
}

fn is_named_as_shader(file: &Path) -> bool {
    let extension = TestFile::extension_of(file);
    TestFile::has_format(&extension) || extension == "glsl"
}

/// Times are left out, since every checkout changes them.
fn fingerprint(files: &[PathBuf], reading: &Reading) -> Result<String> {
    let mut text = serde_json::to_string(reading)?;
    for file in files {
        let size = fs::metadata(file).map_or(0, |it| it.len());
        write!(text, "\n{size} {}", file.display())?;
    }
    Ok(format!("{:08x}", stable_hash(text.as_bytes())))
}

/// Which of the user's files a failed case comes from. The names are stored in campaign folders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub seed: u64,
    pub file: String,
    /// None unless the case is a mutant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mutations: Vec<String>,
}

impl Origin {
    /// In words, with the file as `quote` shows it.
    pub(crate) fn describe(&self, quote: impl Fn(&str) -> String) -> String {
        match &self.mutations[..] {
            [] => quote(&self.file),
            mutations => format!("a mutant of {} ({})", quote(&self.file), mutations.join(", ")),
        }
    }

    /// The files of `origins`, each once, less that of `except`.
    pub fn files<'a>(origins: &'a [Self], except: Option<&Self>) -> BTreeSet<&'a str> {
        let files = origins.iter().map(|it| &*it.file);
        files.filter(|file| except.is_none_or(|it| it.file != *file)).collect()
    }

    /// Adds those of `more` that are new to `list`, while it has room.
    pub(crate) fn extend(list: &mut Vec<Self>, more: &[Self]) {
        const MAX_ORIGINS: usize = 100;
        for origin in more {
            if list.len() < MAX_ORIGINS && !list.contains(origin) {
                list.push(origin.clone());
            }
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(str::to_owned))
    }
}
