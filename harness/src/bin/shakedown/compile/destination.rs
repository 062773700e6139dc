//! Where the output of `compile` goes. It is settled before anything is compiled.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Arguments, Emit, Source, stages};

pub(super) enum Destination {
    StandardOutput,
    File(PathBuf),
    /// A file for each SPIR-V module.
    Files(Vec<PathBuf>),
}

impl Destination {
    pub(super) fn new(arguments: &Arguments, programs: &[&[Source]]) -> Result<Self> {
        let destination = match (arguments.emit, &arguments.output) {
            (Emit::None, Some(_)) => bail!("`-o` needs `--emit`, to say what to write"),
            (Emit::Spirv, output) => Self::for_modules(output.as_deref(), programs)?,
            (_, Some(path)) => Self::File(path.clone()),
            (_, None) => Self::StandardOutput,
        };
        let files = match &destination {
            Self::StandardOutput => return Ok(destination),
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
        };
        let inputs: HashSet<_> = arguments.files.iter().flat_map(fs::canonicalize).collect();
        for file in files {
            let is_input = file.canonicalize().is_ok_and(|path| inputs.contains(&path));
            ensure!(!is_input, "`-o` would overwrite the input {}", file.display());
        }
        Ok(destination)
    }

    fn for_modules(output: Option<&Path>, programs: &[&[Source]]) -> Result<Self> {
        let sources: Vec<_> = programs.iter().flat_map(|program| stages(program)).collect();
        match (output, sources.len()) {
            (Some(folder), _) if folder.is_dir() => Self::in_folder(folder, &sources),
            (Some(path), 1) => Ok(Self::File(path.into())),
            (None, 1) if io::stdout().is_terminal() => {
                bail!("SPIR-V is binary: give `-o FILE`, or send the output to a file or a pipe")
            }
            (None, 1) => Ok(Self::StandardOutput),
            (_, count) => {
                bail!("this gives {count} SPIR-V modules: `-o` must name a folder that exists")
            }
        }
    }

    fn in_folder(folder: &Path, sources: &[&Source]) -> Result<Self> {
        let (mut paths, mut owners) = (Vec::new(), HashMap::new());
        for Source { path, name, .. } in sources {
            let path =
                folder.join(path.file_name().unwrap_or_default()).with_added_extension("spv");
            if let Some(other) = owners.insert(path.clone(), name) {
                bail!("{other} and {name} would both be written to {}", path.display());
            }
            paths.push(path);
        }
        Ok(Self::Files(paths))
    }

    /// `is_partial` says that some pieces are missing, because a shader was rejected.
    pub(super) fn write(&self, pieces: &[Vec<u8>], is_partial: bool) -> Result<()> {
        let write = |path: &PathBuf, bytes: &Vec<u8>| {
            fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
        };
        match self {
            Self::StandardOutput => {
                let mut output = io::stdout();
                output.write_all(&pieces.concat())?;
                Ok(output.flush()?)
            }
            // Part of a result must not replace a whole one.
            _ if is_partial => Ok(()),
            Self::File(path) => write(path, &pieces.concat()),
            Self::Files(paths) => {
                paths.iter().zip(pieces).try_for_each(|(path, it)| write(path, it))
            }
        }
    }
}
