//! Where the output of `compile` goes. It is settled before anything is compiled.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use shakedown_output::{Output, Outputs};

use super::{Arguments, Emit, Source, stages};

/// One output for everything, or one for each SPIR-V module.
pub(super) struct Destination(Vec<Output>);

impl Destination {
    pub(super) fn new(arguments: &Arguments, programs: &[&[Source]]) -> Result<Self> {
        let output = arguments.output.as_deref().unwrap_or(Path::new("-"));
        let paths = match arguments.emit {
            Emit::None if arguments.output.is_some() => {
                bail!("`-o` needs `--emit`, to say what to write")
            }
            Emit::Spirv => Self::for_modules(output, programs)?,
            _ => vec![output.to_owned()],
        };
        let mut outputs = Outputs::sparing(&arguments.files);
        paths.iter().map(|path| outputs.claim("compile -o", path)).collect::<Result<_>>().map(Self)
    }

    fn for_modules(output: &Path, programs: &[&[Source]]) -> Result<Vec<PathBuf>> {
        let sources: Vec<_> = programs.iter().flat_map(|program| stages(program)).collect();
        let is_standard = output == Path::new("-");
        if output.is_dir() && !is_standard {
            return Self::in_folder(output, &sources);
        }
        let count = sources.len();
        ensure!(
            count == 1,
            "this gives {count} SPIR-V modules: `-o` must name a folder that exists"
        );
        ensure!(
            !(is_standard && io::stdout().is_terminal()),
            "SPIR-V is binary: give `-o FILE`, or send the output to a file or a pipe"
        );
        Ok(vec![output.to_owned()])
    }

    fn in_folder(folder: &Path, sources: &[&Source]) -> Result<Vec<PathBuf>> {
        let (mut paths, mut owners) = (Vec::new(), HashMap::new());
        for Source { path, name, .. } in sources {
            let path =
                folder.join(path.file_name().unwrap_or_default()).with_added_extension("spv");
            if let Some(other) = owners.insert(path.clone(), name) {
                bail!("{other} and {name} would both be written to {}", path.display());
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// `is_partial` says that some pieces are missing, because a shader was rejected.
    pub(super) fn write(&self, pieces: &[Vec<u8>], is_partial: bool) -> Result<()> {
        match &self.0[..] {
            [one] if !is_partial || one.is_standard_output() => one.write(pieces.concat()),
            // Part of a result must not replace a whole one.
            _ if is_partial => Ok(()),
            several => Output::write_all(several.iter().zip(pieces.iter().map(Vec::as_slice))),
        }
    }
}
