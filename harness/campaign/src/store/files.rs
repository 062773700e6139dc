//! The files in a bucket's folder.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::CaseFile;

/// The name of a bucket's first case, less its extension.
pub(super) const ORIGINAL: &str = "original";
/// The name of the smallest form of a bucket's first case, less its extension.
pub const REDUCED: &str = "reduced";
pub(super) const FAILURE: &str = "failure.txt";
pub(super) const GRAPH: &str = "graph.dot";
pub(crate) const REPORT: &str = "report.md";

/// The paths in a folder, in order.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.sort();
    Ok(paths)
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
    let Some(path) = best_case(bucket)? else { return Ok(None) };
    let text = shakedown_cases::read_text(&path);
    let text = text.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Some(CaseFile { text, extension: shakedown_cases::TestFile::extension_of(&path) }))
}

/// The files that describe a bucket's first case.
pub(super) fn of_case(bucket: &Path) -> Result<Vec<PathBuf>> {
    let notes = [FAILURE, GRAPH, REPORT].map(|name| bucket.join(name));
    let cases = [find_case(bucket, ORIGINAL)?, find_case(bucket, REDUCED)?].into_iter().flatten();
    Ok(cases.chain(notes.into_iter().filter(|path| path.exists())).collect())
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    let bytes = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    let (folder, name) = to.parent().zip(to.file_name()).expect("it is a file in a bucket");
    write_atomically(folder, name, bytes)
}

/// Replaces a file in one step, so that no reader and no crash sees a part of it.
pub fn write_atomically(
    folder: &Path,
    name: impl AsRef<Path>,
    contents: impl AsRef<[u8]>,
) -> Result<()> {
    let path = folder.join(name);
    let write = || -> Result<()> {
        fs::create_dir_all(folder)?;
        // `File::create_new` leaves the permissions to the umask, as for any other output.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
