//! The files that `compile` is given.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shakedown_campaign::plain::{Reading, Unread};
use shakedown_compiler::{Error, Options, Stage};
use shakedown_test_files::{read_text, read_text_from};

use super::{Arguments, Emit, is_module};

/// The largest module that is read, in bytes.
const MAX_MODULE_SIZE: u64 = 256 << 20;

pub(super) struct Input {
    pub(super) path: PathBuf,
    /// For diagnostics.
    pub(super) name: String,
    pub(super) contents: Contents,
}

pub(super) enum Contents {
    Glsl {
        text: String,
        stage: Stage,
    },
    /// GLSL with an error that hides its stage.
    Rejected(Error),
    Module(Vec<u8>),
}

pub(super) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

impl Input {
    pub(super) fn read(
        path: &Path,
        arguments: &Arguments,
        reading: &Reading,
        options: &Options,
    ) -> Result<Self> {
        let name = if is_standard(path) { "<stdin>".into() } else { path.display().to_string() };
        let cannot_read = || format!("cannot read {name}");
        let contents = if is_module(path) {
            refuse_options_of_glsl(&name, arguments)?;
            Contents::Module(read_module(path).with_context(cannot_read)?)
        } else {
            let text =
                if is_standard(path) { read_text_from(io::stdin()) } else { read_text(path) };
            let text = text.with_context(cannot_read)?;
            match reading.stage_of(&name, &text, options) {
                Ok(stage) => Contents::Glsl { text, stage },
                Err(Unread::Invalid { error, .. }) => Contents::Rejected(error),
                Err(other) => return Err(other.into()),
            }
        };
        Ok(Self { path: path.into(), name, contents })
    }

    pub(super) fn stage(&self) -> Option<Stage> {
        match self.contents {
            Contents::Glsl { stage, .. } => Some(stage),
            Contents::Rejected(_) | Contents::Module(_) => None,
        }
    }

    /// The name of its module in a folder.
    pub(super) fn module_name(&self) -> PathBuf {
        let name = Path::new(self.path.file_name().unwrap_or_default());
        match self.contents {
            Contents::Module(_) => name.into(),
            _ if is_standard(&self.path) => "stdin.spv".into(),
            _ => name.with_added_extension("spv"),
        }
    }
}

/// The first file of each stage of a program.
pub(super) fn stages(program: &[Input]) -> impl Iterator<Item = &Input> {
    let mut seen = HashSet::new();
    program.iter().filter(move |input| seen.insert(input.stage()))
}

fn refuse_options_of_glsl(name: &str, arguments: &Arguments) -> Result<()> {
    let options = [
        ("--link", arguments.link),
        ("--spec-constant", !arguments.spec_constants.is_empty()),
        ("--emit preprocessed", arguments.emit() == Emit::Preprocessed),
        ("--emit reflection", arguments.emit() == Emit::Reflection),
    ];
    for (option, is_given) in options {
        ensure!(!is_given, "`{option}` needs GLSL, and {name} is SPIR-V");
    }
    Ok(())
}

fn read_module(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = File::open(path)?.take(MAX_MODULE_SIZE + 1).read_to_end(&mut bytes)?;
    ensure!(
        length as u64 <= MAX_MODULE_SIZE,
        "it is over the limit of {} MiB",
        MAX_MODULE_SIZE >> 20
    );
    Ok(bytes)
}
