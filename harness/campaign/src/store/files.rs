//! The files of a campaign folder.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shakedown_output::write_atomically;
use shakedown_verdict::Failure;

use crate::CaseFile;

/// The name of a bucket's first case, less its extension.
pub(super) const ORIGINAL: &str = "original";
/// The name of the smallest form of a bucket's first case, less its extension.
pub(crate) const REDUCED: &str = "reduced";
pub(crate) const FAILURE: &str = "failure.txt";
pub(crate) const GRAPH: &str = "graph.dot";
pub(crate) const REPORT: &str = "report.md";

/// The paths in a folder, in order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// A line for each bucket or run that cannot be read.
pub(crate) type Damage = BTreeSet<String>;

/// Unlike damage, it stops the work: passing over such a file would lose what it holds.
#[derive(Debug, thiserror::Error)]
#[error("{} has format {found}, from a newer Shakedown; this one reads up to {newest}", path.display())]
struct NewerFormat {
    path: PathBuf,
    found: u32,
    newest: u32,
}

/// Takes what cannot be read for absent, and notes it.
pub(crate) fn unless_damaged<T>(read: Result<Option<T>>, damage: &mut Damage) -> Result<Option<T>> {
    match read {
        Err(error) if !error.is::<NewerFormat>() => {
            damage.insert(format!("{error:#}"));
            Ok(None)
        }
        read => read,
    }
}

/// What `read` finds in each folder of `parent`, which need not exist.
pub(super) fn read_each<T>(
    parent: &Path,
    read: impl Fn(&Path) -> Result<Option<T>>,
    damage: &mut Damage,
) -> Result<Vec<(PathBuf, T)>> {
    let folders = if parent.exists() { entries(parent)? } else { Vec::new() };
    let read = |folder: PathBuf| Ok(unless_damaged(read(&folder), damage)?.map(|it| (folder, it)));
    folders.into_iter().map(read).filter_map(Result::transpose).collect()
}

/// A record of a format up to `newest`; `None` if there is no such file.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }

    let cannot_read = || format!("cannot read {}", path.display());
    let text = match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.with_context(cannot_read)?,
    };
    let text = shakedown_test_files::decode(&text);
    let Versioned { format_version } = serde_json::from_str(&text).with_context(cannot_read)?;
    ensure!(
        format_version <= newest,
        NewerFormat { path: path.into(), found: format_version, newest }
    );
    serde_json::from_str(&text).with_context(cannot_read)
}

pub(super) fn write_json(folder: &Path, name: &str, record: &impl Serialize) -> Result<()> {
    write_atomically(folder.join(name), serde_json::to_string_pretty(record)? + "\n")
}

/// Stores how a bucket's best case fails.
pub(crate) fn write_failure(bucket: &Path, failure: &Failure) -> Result<()> {
    write_atomically(bucket.join(FAILURE), format!("{failure:#}\n"))?;
    failure.facts.graph.iter().try_for_each(|graph| write_atomically(bucket.join(GRAPH), &**graph))
}

/// A bucket's [`ORIGINAL`] or [`REDUCED`] case, in whichever format it is.
pub(crate) fn find_case(bucket: &Path, stem: &str) -> Result<Option<PathBuf>> {
    Ok(entries(bucket)?.into_iter().find(|path| path.file_stem().is_some_and(|it| it == stem)))
}

/// A bucket's reduced case, or else its original.
pub fn best_case(bucket: &Path) -> Result<Option<PathBuf>> {
    Ok(find_case(bucket, REDUCED)?.or(find_case(bucket, ORIGINAL)?))
}

/// The contents of [`best_case`].
pub(crate) fn read_best_case(bucket: &Path) -> Result<Option<CaseFile>> {
    best_case(bucket)?.as_deref().map(read_case).transpose()
}

/// The contents of a bucket's first case.
pub(crate) fn read_original(bucket: &Path) -> Result<Option<CaseFile>> {
    find_case(bucket, ORIGINAL)?.as_deref().map(read_case).transpose()
}

pub(crate) fn read_case(path: &Path) -> Result<CaseFile> {
    let text = shakedown_test_files::read_text(path);
    let text = text.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(CaseFile { text, extension: shakedown_cases::TestFile::extension_of(path) })
}

/// The files that describe a bucket's first case.
pub(super) fn of_case(bucket: &Path) -> Result<Vec<PathBuf>> {
    let notes = [FAILURE, GRAPH, REPORT].map(|name| bucket.join(name));
    let cases = [find_case(bucket, ORIGINAL)?, find_case(bucket, REDUCED)?].into_iter().flatten();
    Ok(cases.chain(notes.into_iter().filter(|path| path.exists())).collect())
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    let bytes = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    write_atomically(to, bytes)
}
