//! The places that a command's options name for its results.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::draft::{Draft, behind_links, cannot_write, folder_of, write_durably};
use crate::stored;

/// These name a file that is open already, whose holder would not see a replacement.
const OPEN_FILES: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

/// A file's device and number, which all its names share.
type Identity = (u64, u64);

fn identity(path: &Path) -> Option<Identity> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Settles where the results of one command go, before it does any work.
#[derive(Default)]
pub struct Outputs {
    inputs: HashMap<Identity, PathBuf>,
    /// Those of the inputs.
    extensions: HashSet<OsString>,
    /// The option that has taken each place.
    taken: HashMap<PathBuf, &'static str>,
}

impl Outputs {
    /// No output may be one of `inputs`, under any name.
    pub fn sparing(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self::default().and(inputs)
    }

    /// Adds those of `inputs` that exist.
    pub fn and(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for input in inputs {
            let path = input.as_ref();
            if let Some(identity) = identity(path) {
                self.extensions.extend(path.extension().map(OsString::from));
                self.inputs.insert(identity, path.to_owned());
            }
        }
        self
    }

    /// A slip such as `-o *.fs` leaves the option with one of the inputs.
    fn stored_kind(&self, path: &Path) -> Option<&'static str> {
        let is_alike = path.extension().is_some_and(|it| self.extensions.contains(it));
        stored::kind(path).or(is_alike.then_some("named like an input"))
    }

    /// The place that `option`, such as `compile -o`, names. `-` is standard output.
    pub fn claim(&mut self, option: &'static str, path: &Path) -> Result<Output> {
        self.claim_named(option, path, false)
    }

    /// With `is_result_name`, the name is reason enough to take an unmarked file for an earlier result.
    pub fn claim_named(
        &mut self,
        option: &'static str,
        path: &Path,
        is_result_name: bool,
    ) -> Result<Output> {
        let shown = path.display();
        let place = match fs::metadata(path) {
            _ if path == Path::new("-") => Place::StandardOutput,
            Ok(old) if old.is_dir() => bail!("cannot write {shown}: it is a folder"),
            Ok(old) if !old.is_file() => return Ok(Output { option, place: Place::stream(path) }),
            Ok(old) => {
                if let Some(input) = self.inputs.get(&(old.dev(), old.ino())) {
                    bail!("`{option}` would overwrite the input {}", input.display());
                }
                if OPEN_FILES.iter().any(|start| path.starts_with(start)) {
                    Place::stream(path)
                } else if let Some(kind) = self.stored_kind(path)
                    && old.len() > 0
                    && !stored::is_left_by(path, option).unwrap_or(is_result_name)
                {
                    bail!(
                        "`{option}` would overwrite {shown}, which is {kind}; give another name, \
                         or remove it first"
                    );
                } else {
                    Place::File(path.to_owned())
                }
            }
            Err(_) => Place::File(path.to_owned()),
        };
        if let Some(other) = self.taken.insert(place.full_name(), option) {
            bail!("`{other}` and `{option}` would both write to {shown}");
        }
        Ok(Output { option, place })
    }
}

#[derive(Clone, Debug)]
enum Place {
    StandardOutput,
    /// A device, a pipe or an open file.
    Stream(PathBuf),
    File(PathBuf),
}

impl Place {
    fn stream(path: &Path) -> Self {
        Self::Stream(path.to_owned())
    }

    /// The same for every spelling of one place.
    fn full_name(&self) -> PathBuf {
        let (Self::Stream(path) | Self::File(path)) = self else { return "-".into() };
        let path = behind_links(path);
        let folder = folder_of(&path).canonicalize();
        folder.ok().zip(path.file_name()).map_or(path.clone(), |(folder, name)| folder.join(name))
    }
}

/// A place that a result may be written to.
#[derive(Clone, Debug)]
pub struct Output {
    option: &'static str,
    place: Place,
}

impl Output {
    pub fn is_standard_output(&self) -> bool {
        matches!(self.place, Place::StandardOutput)
    }

    /// Empties a file, so that a bad path shows at once and no older result outlives this run.
    pub fn clear(&self) -> Result<()> {
        if matches!(self.place, Place::File(_)) { self.write("") } else { Ok(()) }
    }

    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<()> {
        Self::write_all([(self, contents.as_ref())])
    }

    /// For a result that cannot be made again quickly, and so must outlast a power cut. Its folder is
    /// made if need be.
    pub fn write_durably(&self, contents: &[u8]) -> Result<()> {
        let Place::File(path) = &self.place else {
            bail!("`{}` needs a regular file", self.option)
        };
        ensure!(path.file_name().is_some(), "{} is no name to write to", path.display());
        write_durably(path, contents, Some(self.option))
    }

    /// Replaces no file until the disk has had room for all.
    pub fn write_all<'a>(results: impl IntoIterator<Item = (&'a Self, &'a [u8])>) -> Result<()> {
        let mut drafts = Vec::new();
        for (Self { option, place }, contents) in results {
            match place {
                Place::StandardOutput => {
                    let mut output = io::stdout();
                    output.write_all(contents)?;
                    output.flush()?;
                }
                Place::Stream(path) => {
                    let stream = File::options().append(true).open(path);
                    let written = stream.and_then(|mut it| it.write_all(contents));
                    written.with_context(cannot_write(path))?;
                }
                Place::File(path) => {
                    let draft = Draft::new(path, contents).with_context(cannot_write(path))?;
                    stored::mark(draft.file(), option, contents);
                    drafts.push((path, draft.close()));
                }
            }
        }
        drafts.into_iter().try_for_each(|(path, it)| it.commit().with_context(cannot_write(path)))
    }
}
