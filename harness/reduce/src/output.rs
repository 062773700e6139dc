//! Where the best case so far is kept. Each version replaces the last in one step.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use shakedown_campaign::write_atomically;

use crate::files::Files;
use crate::input::Input;

/// A file, or for a case of several files a folder that holds nothing else.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    names: Vec<OsString>,
}

impl Output {
    /// Refuses a place where writing would change or hide one of `protected`, or lose other files.
    /// A lone file goes into `path` under its own name if that is a folder or ends in `/`.
    pub fn new(path: &Path, input: &Input, protected: &[PathBuf]) -> Result<Self> {
        let names = input.names.clone();
        let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let (path, written) = match &names[..] {
            [name] if is_folder => (path.join(name), vec![path.join(name)]),
            [_] => (path.to_owned(), vec![path.to_owned()]),
            _ => (path.to_owned(), names.iter().map(|name| path.join(name)).collect()),
        };
        for (written, kept) in
            written.iter().flat_map(|it| protected.iter().map(move |to| (it, to)))
        {
            ensure!(
                identity(written).is_none_or(|file| identity(kept) != Some(file)),
                "writing {} would overwrite {}; give another `-o`",
                written.display(),
                kept.display()
            );
        }
        if names.len() > 1 {
            check_folder(&path, &names)?;
        } else if let Ok(existing) = fs::metadata(&path) {
            ensure!(existing.is_file(), "{} is not a regular file", path.display());
        }
        // Replacing a link would leave what it points to as it was.
        let path = if path.is_symlink() { fs::canonicalize(&path).unwrap_or(path) } else { path };
        ensure!(path.file_name().is_some(), "{} is no name to write to", path.display());
        Ok(Self { path, names })
    }

    /// The file or the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn write(&self, files: &Files) -> Result<()> {
        let parent = self.path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let parent = parent.unwrap_or(Path::new("."));
        match &files.0[..] {
            [file] => write_atomically(parent, self.path.file_name().unwrap_or_default(), file),
            _ => self
                .replace_folder(parent, files)
                .with_context(|| format!("cannot write {}", self.path.display())),
        }
    }

    /// Files that were renamed one by one could be left as a mix of two versions.
    fn replace_folder(&self, parent: &Path, files: &Files) -> Result<()> {
        fs::create_dir_all(parent)?;
        check_folder(&self.path, &self.names)?;
        let scratch = tempfile::tempdir_in(parent)?;
        let fresh = scratch.path().join("case");
        fs::create_dir(&fresh)?;
        for (name, bytes) in self.names.iter().zip(&files.0) {
            let mut file = File::create_new(fresh.join(name))?;
            file.write_all(bytes)?;
            file.sync_all()?;
        }
        if !self.path.exists() {
            return Ok(fs::rename(&fresh, &self.path)?);
        }
        renameat_with(CWD, &fresh, CWD, &self.path, RenameFlags::EXCHANGE).context(
            "its file system cannot exchange two folders; give `-o` a place on a local one",
        )
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

fn check_folder(folder: &Path, names: &[OsString]) -> Result<()> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        read => read.with_context(|| format!("cannot use {} as a folder", folder.display()))?,
    };
    for entry in entries {
        let entry = entry?;
        ensure!(
            names.contains(&entry.file_name()) && !entry.file_type()?.is_dir(),
            "several files need a folder of their own, but {} holds {}; give another `-o`",
            folder.display(),
            entry.file_name().display()
        );
    }
    Ok(())
}
