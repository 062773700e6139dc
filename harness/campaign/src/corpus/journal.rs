//! `corpus.jsonl`: what a run has learnt of each file, so that it need not learn it again when it
//! is resumed. It only grows, since rewriting it for each of many files would take too long.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shakedown_output::stable_hash;
use shakedown_test_files::read_text;

use super::{Base, Corpus, CorpusUse, Fit};

const FILE: &str = "corpus.jsonl";

/// `target` and `file` are positions in the run's lists.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Line {
    Base {
        target: usize,
        file: usize,
        /// That of the file's text.
        hash: Option<u32>,
        included: Vec<(String, Option<u32>)>,
        base: Base,
    },
    Fit {
        target: usize,
        file: usize,
        fit: Fit,
    },
}

/// That of a file's text, if it can be read.
pub(crate) fn hash_of(text: Option<&str>) -> Option<u32> {
    text.map(|text| stable_hash(text.as_bytes()))
}

pub(super) fn hash_of_file(path: &Path) -> Option<u32> {
    hash_of(read_text(path).ok().as_deref())
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    pub(super) fn open(run_folder: &Path) -> Result<Self> {
        let path = run_folder.join(FILE);
        let file = File::options().append(true).create(true).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, file })
    }

    /// The line break comes first, and so ends what a killed run has left of a line.
    pub(super) fn add(&mut self, line: &Line) -> Result<()> {
        let text = format!("\n{}", serde_json::to_string(line)?);
        let written = self.file.write_all(text.as_bytes());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Gives `visit` each whole line. A file whose line is damaged is simply read again.
    pub(super) fn replay(run_folder: &Path, mut visit: impl FnMut(Line)) -> Result<()> {
        let path = run_folder.join(FILE);
        let cannot_read = || format!("cannot read {}", path.display());
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            opened => opened.with_context(cannot_read)?,
        };
        for line in BufReader::new(file).split(b'\n') {
            serde_json::from_slice(&line.with_context(cannot_read)?)
                .into_iter()
                .for_each(&mut visit);
        }
        Ok(())
    }

    /// How `corpus` differs from the one that the run in `run_folder` has had, if it does.
    pub(crate) fn change(
        run_folder: &Path,
        old: &CorpusUse,
        corpus: &Corpus,
    ) -> Result<Option<String>> {
        if old.fingerprint != corpus.fingerprint {
            return Ok(Some("the names or sizes of its files, or the options, differ".into()));
        }
        let mut changed = None;
        Self::replay(run_folder, |line| {
            let (Line::Base { file, hash, included, .. }, None) = (line, &changed) else { return };
            let own = corpus.files.get(file).map(|path| (path.clone(), hash));
            let included = included.into_iter().map(|(name, hash)| (PathBuf::from(name), hash));
            changed = own.into_iter().chain(included).find(|(path, it)| hash_of_file(path) != *it);
        })?;
        Ok(changed.map(|(path, _)| format!("{} differs", path.display())))
    }
}
