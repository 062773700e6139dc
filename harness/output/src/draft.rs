//! New contents wait beside their file, and then take its place in one step.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::{NamedTempFile, TempPath};

use crate::stored;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    pub(crate) fn new(path: &Path, contents: &[u8]) -> io::Result<Self> {
        let path = behind_links(path);
        // `File::create_new` leaves the permissions to the umask.
        let mut file =
            tempfile::Builder::new().make_in(folder_of(&path), |path| File::create_new(path))?;
        file.as_file_mut().write_all(contents)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, path })
    }

    pub(crate) fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Many may then wait at once, whatever the limit on open files.
    pub(crate) fn close(self) -> ClosedDraft {
        ClosedDraft { name: self.file.into_temp_path(), path: self.path }
    }
}

pub(crate) struct ClosedDraft {
    name: TempPath,
    path: PathBuf,
}

impl ClosedDraft {
    pub(crate) fn commit(self) -> io::Result<()> {
        Ok(self.name.persist(self.path)?)
    }
}

/// Replacing a link would leave what it points to as it was. That need not exist.
pub(crate) fn behind_links(path: &Path) -> PathBuf {
    let follow = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().expect("it starts with the path")
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot write {}", path.display())
}

/// Replaces a file that is Shakedown's to change, so that not even a power cut leaves a part of it.
/// Its folder is made if need be. With a `mark`, that command may replace it again.
pub(crate) fn write_durably(path: &Path, contents: &[u8], mark: Option<&str>) -> Result<()> {
    let write = || {
        fs::create_dir_all(folder_of(path))?;
        let draft = Draft::new(path, contents)?;
        mark.inspect(|command| stored::mark(draft.file(), command, contents));
        draft.file().sync_all()?;
        draft.close().commit()
    };
    write().with_context(cannot_write(path))
}

/// Replaces a file that is Shakedown's to change, so that no reader and no crash sees a part of it.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    write_durably(path.as_ref(), contents.as_ref(), None)
}

/// Makes a file, unless it is there with these very contents. It replaces none.
pub fn write_new(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let contents = contents.as_ref();
    let draft = Draft::new(path, contents).with_context(cannot_write(path))?;
    match draft.file.persist_noclobber(draft.path) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
            let is_same = path.is_file() && fs::read(path).is_ok_and(|old| old == contents);
            ensure!(is_same, "{} exists with other contents; move it away first", path.display());
            Ok(())
        }
        made => made.map(drop).with_context(cannot_write(path)),
    }
}

/// Replaces a whole folder for `command`, as files that were renamed one by one could be left as a
/// mix of two versions.
pub fn replace_folder<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a OsString, &'a Vec<u8>)>,
    command: &str,
) -> Result<()> {
    let replace = |folder: PathBuf| {
        fs::create_dir_all(folder_of(&folder))?;
        let scratch = tempfile::tempdir_in(folder_of(&folder))?;
        let fresh = scratch.path().join("case");
        for (name, contents) in files {
            write_durably(&fresh.join(name), contents, Some(command))?;
        }
        if !folder.exists() {
            return Ok(fs::rename(&fresh, &folder)?);
        }
        renameat_with(CWD, &fresh, CWD, &folder, RenameFlags::EXCHANGE).context(
            "its file system cannot exchange two folders; give `-o` a place on a local one",
        )
    };
    replace(behind_links(folder)).with_context(cannot_write(folder))
}
