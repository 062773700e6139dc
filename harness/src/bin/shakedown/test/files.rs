//! Finds the files that `shakedown test` runs.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shakedown_campaign::Walk;
use shakedown_cases::TestFile;
use shakedown_test_files::decode;

use crate::note;

/// `paths` and those in `list`, with the tests in each folder in its place.
pub(super) fn find(paths: &[PathBuf], list: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut paths = paths.to_vec();
    if let Some(list) = list {
        let bytes = read_list(list).with_context(|| format!("cannot read {}", list.display()))?;
        let text = decode(&bytes);
        paths.extend(text.lines().filter(|line| !line.trim().is_empty()).map(PathBuf::from));
    }
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        match fs::metadata(&path).with_context(cannot_read)?.is_dir() {
            true => search(&path, &mut files).with_context(cannot_read)?,
            false => files.push(path),
        }
    }
    ensure!(
        files.iter().any(|file| is_test_file(file)),
        "found no test file: a test is a .shader_test, an .amber, a .cfg_test, or a shader with a `[config]` comment"
    );
    Ok(files)
}

fn search(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let Walk { files: mut found, dead_links } =
        Walk::of(folder, |path, is_folder| !is_folder && !is_test_file(path))?;
    for link in dead_links {
        match is_test_file(&link) {
            true => found.push(link),
            false => note(&format!("warning: the link {} leads nowhere", link.display())),
        }
    }
    found.sort();
    files.append(&mut found);
    Ok(())
}

/// A file that cannot be read counts, so that it is reported.
fn is_test_file(path: &Path) -> bool {
    !matches!(TestFile::read(path), Ok(None))
}

fn read_list(list: &Path) -> io::Result<Vec<u8>> {
    if list != Path::new("-") {
        return fs::read(list);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
