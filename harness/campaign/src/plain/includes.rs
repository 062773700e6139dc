//! Finds the files of `#include` on the disk.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use shakedown_compiler::{Include, IncludedFile};
use shakedown_test_files::read_text;

/// The folders of `-I`, and the files found so far. Each is read once.
pub struct IncludeFolders {
    folders: Vec<PathBuf>,
    /// By real folder and name, so that every path to a file gives the name that the first gave.
    found: Mutex<HashMap<(PathBuf, OsString), IncludedFile>>,
}

impl IncludeFolders {
    pub fn new(folders: &[PathBuf]) -> Self {
        Self { folders: folders.to_vec(), found: Mutex::default() }
    }

    pub fn resolve(&self, include: &Include<'_>) -> Result<IncludedFile, String> {
        let includers = [&[include.includer], include.outer].concat();
        let includers = Vec::from_iter(includers.into_iter().map(Path::new));
        self.read(&self.locate(include.path, include.is_quoted, &includers)?)
    }

    /// The file that `path` names in the first of `includers`, to which the others have led.
    pub fn locate(
        &self,
        path: &str,
        is_quoted: bool,
        includers: &[&Path],
    ) -> Result<PathBuf, String> {
        // Shaders from Windows have backslashes, which glslang takes everywhere.
        let wanted = PathBuf::from(path.replace('\\', "/"));
        let folders = self.places(if is_quoted { includers } else { &[] });
        let mut candidates = folders.iter().map(|folder| folder.join(&wanted));
        let absolute = wanted.is_absolute().then(|| wanted.clone());
        match absolute.filter(|it| it.is_file()).or_else(|| candidates.find(|it| it.is_file())) {
            Some(path) => Ok(path),
            None if wanted.is_absolute() => Err("there is no such file".into()),
            None if folders.is_empty() => {
                Err("`<...>` is looked for only in the folders of `-I`, and none is given".into())
            }
            None => {
                let shown: Vec<_> = folders.iter().map(|it| it.display().to_string()).collect();
                Err(format!("there is no such file in {}; `-I` adds a folder", shown.join(", ")))
            }
        }
    }

    /// Where to look, in order: where glslc does, and then where only glslang does.
    fn places<'a>(&'a self, includers: &[&'a Path]) -> Vec<&'a Path> {
        let mut beside = includers.iter().map(|includer| folder_of(includer));
        let given = self.folders.iter().map(PathBuf::as_path);
        let mut places = Vec::new();
        for folder in beside.next().into_iter().chain(given).chain(beside) {
            if !places.contains(&folder) {
                places.push(folder);
            }
        }
        places
    }

    fn read(&self, path: &Path) -> Result<IncludedFile, String> {
        let path: PathBuf = path.components().filter(|&it| it != Component::CurDir).collect();
        let cannot_read = |error| format!("cannot read {}: {error}", path.display());
        let folder = folder_of(&path).canonicalize().map_err(cannot_read)?;
        let key = (folder, path.file_name().unwrap_or_default().to_owned());
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = found.get(&key) {
            return Ok(file.clone());
        }
        let text = read_text(&path).map_err(cannot_read)?;
        let file = IncludedFile::new(path.display().to_string(), text);
        Ok(found.entry(key).or_insert(file).clone())
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
