//! Finds the files in a folder.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

/// What a folder holds at any depth, in the order of the names.
#[derive(Debug, Default)]
pub struct Walk {
    pub files: Vec<PathBuf>,
    /// Links that lead nowhere.
    pub dead_links: Vec<PathBuf>,
}

impl Walk {
    /// Follows links, but enters no folder twice. `is_left_out` gets each path below `folder`, and
    /// whether that is a folder too.
    pub fn of(folder: &Path, is_left_out: impl Fn(&Path, bool) -> bool) -> Result<Self> {
        let (mut found, mut entered) = (Self::default(), HashSet::new());
        let is_wanted = |entry: &DirEntry| {
            let is_folder = entry.file_type().is_dir();
            let folder = is_folder.then(|| entry.metadata().ok()).flatten();
            (entry.depth() == 0 || !is_left_out(entry.path(), is_folder))
                && folder.is_none_or(|it| entered.insert((it.dev(), it.ino())))
        };
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => found.files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => match error.path().filter(|it| it.is_symlink() && !it.exists()) {
                    Some(link) => found.dead_links.push(link.into()),
                    None => return Err(error.into()),
                },
            }
        }
        Ok(found)
    }
}
