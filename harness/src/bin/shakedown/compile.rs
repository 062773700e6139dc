//! `shakedown compile`.

mod dependencies;
mod destination;
mod glsl;
mod input;
mod module;

use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::shader_options::ShaderOptions;
use crate::{Status, note};
use destination::Destination;
use input::{Contents, Input};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Shaders, each compiled by itself unless --link is given. - is standard input, and a .spv file
    /// is read as SPIR-V
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    shader: ShaderOptions,
    /// Link all the files as one program
    #[arg(long)]
    link: bool,
    /// For SPIR-V, number varyings that have no location in order of declaration, even if the stage
    /// on their other side is not linked in. For Vulkan, allow inputs and outputs with no location
    #[arg(long)]
    auto_locations: bool,
    /// 1 runs the optimiser
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 0, overrides_with = "level",
          value_parser = clap::value_parser!(u8).range(0..=1))]
    level: u8,
    /// Keep the source line of each instruction
    #[arg(short = 'g', overrides_with = "debug")]
    debug: bool,
    /// Replace the default of the specialisation constant with this constant_id
    #[arg(long = "spec-constant", value_name = "ID=V", value_parser = spec_constant)]
    spec_constants: Vec<(u32, String)>,
    /// What to write; ir, spirv and reflection link a lone file too [default: spirv if OUT ends in
    /// .spv, or else none]
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// Write it to this file instead of standard output, which is -; for SPIR-V it may be a folder,
    /// which gets one FILE.spv for each module
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the files that OUT depends on to this file, as a rule for Make or Ninja
    #[arg(long, value_name = "F", requires = "output")]
    depfile: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    None,
    Preprocessed,
    Ir,
    Spirv,
    Reflection,
}

impl Arguments {
    fn emit(&self) -> Emit {
        let names_module = self.output.as_deref().is_some_and(is_module);
        self.emit.unwrap_or(if names_module { Emit::Spirv } else { Emit::None })
    }
}

fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("spv"))
}

fn spec_constant(text: &str) -> Result<(u32, String), &'static str> {
    let (id, value) = text.split_once('=').unwrap_or_default();
    match id.trim().parse() {
        Ok(id) if !value.trim().is_empty() => Ok((id, value.trim().to_owned())),
        _ => Err("expected a constant_id, `=` and a value, as in 0=64"),
    }
}

/// What one program gave.
#[derive(Default)]
struct Built {
    /// The text to emit, or a module for each stage.
    pieces: Vec<Vec<u8>>,
    /// The files that its shaders include.
    included: Vec<PathBuf>,
    /// The IDs of their specialisation constants.
    constant_ids: Vec<u32>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let standard_inputs = arguments.files.iter().filter(|it| input::is_standard(it)).count();
    ensure!(standard_inputs <= 1, "`-` can be read only once");
    let reading = arguments.shader.reading()?;
    let options = reading
        .options(arguments.shader.target_env().unwrap_or_default())
        .debug(arguments.debug)
        .auto_locations(arguments.auto_locations);
    let options =
        arguments.spec_constants.iter().fold(options, |all, (id, it)| all.spec_constant(*id, it));
    let read = |path: &PathBuf| Input::read(path, arguments, &reading, &options);
    let inputs: Vec<Input> = arguments.files.iter().map(read).collect::<Result<_>>()?;

    let programs: Vec<&[Input]> = if arguments.link && arguments.emit() != Emit::Preprocessed {
        vec![&inputs]
    } else {
        inputs.iter().map(slice::from_ref).collect()
    };
    let destination = Destination::new(arguments, &programs)?;
    let build = |program: &&[Input]| match program {
        [Input { name, contents: Contents::Module(bytes), .. }] => {
            module::build(name, bytes, arguments)
        }
        _ => glsl::build(program, arguments, &options),
    };
    let results: Vec<Option<Built>> = programs.iter().map(build).collect();
    destination.write(&results)?;
    let failed = results.iter().any(Option::is_none);
    if !failed && arguments.emit() != Emit::Preprocessed {
        warn_of_idle_constants(arguments, &results);
    }
    Ok(Status::failed_if(failed))
}

/// It is no error, since a build may give the same options for all its shaders.
fn warn_of_idle_constants(arguments: &Arguments, results: &[Option<Built>]) {
    for (id, _) in &arguments.spec_constants {
        if !results.iter().flatten().any(|built| built.constant_ids.contains(id)) {
            note(&format!(
                "warning: `--spec-constant` is ignored for {id}: no constant has that ID"
            ));
        }
    }
}

fn little_endian(words: Vec<u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
