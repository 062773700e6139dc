//! Where the best case so far is kept. Each version replaces the last in one step.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};
use shakedown_output::{Outputs, replace_folder, write_atomically};

use crate::files::Files;
use crate::includes::Includes;
use crate::input::Input;

const OPTION: &str = "reduce -o";

/// The best case, for a report on it.
#[derive(Clone, Debug, Default)]
pub struct ReducedCase {
    /// Its files and the headers that they include, by their paths from the folder that holds all.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// Those of the paths that the user listed.
    pub listed: Vec<PathBuf>,
    /// The extension and the contents of the test file that a target gets for it.
    pub test: Option<(&'static str, Vec<u8>)>,
    /// The end of what the slow test last said of it.
    pub output: String,
}

impl ReducedCase {
    pub(crate) fn complete(&mut self, input: &Input, best: &Files) {
        let names = input.places.relative_paths();
        let file = |file: usize| (names[file].clone(), input.includes.text(best, file).to_vec());
        self.files = kept(&input.includes, best).map(file).collect();
        self.listed = input.places.listed.iter().map(|&file| names[file].clone()).collect();
        self.test = input.test_of(best).ok();
    }
}

/// The numbers of the files that a result has.
fn kept(includes: &Includes, files: &Files) -> impl Iterator<Item = usize> {
    let mut kept = includes.in_use(files);
    kept.extend(0..files.0.len());
    kept.into_iter()
}

/// A file, or for a case of several files a folder that holds nothing else.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    File(shakedown_output::Output),
    /// With the path in it of each file, and the headers that go with those.
    Folder(Vec<PathBuf>, Includes),
    Unguarded,
    /// Standard output cannot be replaced, so the best case waits in memory for the end.
    Standard(shakedown_output::Output, Memory),
    Memory(Memory),
}

/// The contents of a lone file, which its clones share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory(Arc<Mutex<Vec<u8>>>);

impl Memory {
    pub(crate) fn contents(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().expect("copying does not panic")
    }
}

impl Output {
    /// Refuses a place where writing would change or hide one of `protected`, or lose other files.
    /// A lone file goes into `path` under its own name if that is a folder or ends in `/`.
    pub fn new(path: &Path, input: &Input, protected: &[PathBuf]) -> Result<Self> {
        let mut outputs =
            Outputs::sparing(protected).and(&input.places.paths[input.files.0.len()..]);
        if path == Path::new("-") {
            ensure!(input.files.0.len() == 1, "several files do not fit on standard output");
            let place = Place::Standard(outputs.claim(OPTION, path)?, Memory::default());
            return Ok(Self { path: path.to_owned(), place });
        }
        let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        if input.files.0.len() > 1 {
            let names = input.places.relative_paths();
            for name in &names {
                outputs.claim_named(OPTION, &path.join(name), path.ends_with("reduced"))?;
            }
            check_folder(path, Path::new(""), &names)?;
            let place = Place::Folder(names, input.includes.clone());
            return Ok(Self { path: path.to_owned(), place });
        }
        let path = if is_folder { path.join(input.places.name(0)) } else { path.to_owned() };
        ensure!(path.is_file() || !path.exists(), "{} is not a regular file", path.display());
        let is_result_name =
            path.file_name().unwrap_or_default().to_string_lossy().contains(".reduced.");
        Ok(Self { place: Place::File(outputs.claim_named(OPTION, &path, is_result_name)?), path })
    }

    /// For a case of one file, a place that is the caller's to overwrite, whatever it holds.
    pub fn replacing(path: PathBuf) -> Self {
        Self { path, place: Place::Unguarded }
    }

    pub(crate) fn in_memory(memory: Memory) -> Self {
        Self { path: PathBuf::new(), place: Place::Memory(memory) }
    }

    /// The file or the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_standard(&self) -> bool {
        matches!(self.place, Place::Standard(..))
    }

    /// Prints the result, if it goes to standard output. A file has it already.
    pub fn finish(&self) -> Result<()> {
        let Place::Standard(output, best) = &self.place else { return Ok(()) };
        output.write(&*best.contents())
    }

    pub(crate) fn write(&self, files: &Files) -> Result<()> {
        match &self.place {
            Place::File(file) => file.write_durably(&files.0[0]),
            Place::Standard(_, best) | Place::Memory(best) => {
                best.contents().clone_from(&files.0[0]);
                Ok(())
            }
            Place::Unguarded => write_atomically(&self.path, &files.0[0]),
            Place::Folder(names, includes) => {
                check_folder(&self.path, Path::new(""), names)?;
                let copy =
                    |file: usize| (names[file].clone().into(), includes.text(files, file).to_vec());
                let copies: Vec<(OsString, Vec<u8>)> = kept(includes, files).map(copy).collect();
                replace_folder(&self.path, copies.iter().map(|(name, text)| (name, text)), OPTION)
            }
        }
    }
}

/// Makes sure that all within `inner`, a folder in `top`, is one of `names`.
fn check_folder(top: &Path, inner: &Path, names: &[PathBuf]) -> Result<()> {
    let entries = match fs::read_dir(top.join(inner)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        read => read.with_context(|| format!("cannot use {} as a folder", top.display()))?,
    };
    for entry in entries {
        let entry = entry?;
        let (path, is_folder) = (inner.join(entry.file_name()), entry.file_type()?.is_dir());
        ensure!(
            names.iter().any(|name| name.starts_with(&path) && is_folder == (*name != path)),
            "several files need a folder of their own, but {} holds {}; give another `-o`",
            top.display(),
            path.display()
        );
        if is_folder {
            check_folder(top, &path, names)?;
        }
    }
    Ok(())
}
