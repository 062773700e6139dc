//! Takes the shaders of one program as far as `--emit` asks.

use std::path::PathBuf;

use shakedown_compiler::{
    Diagnostic, Error, LinkOptions, Object, Options, Program, Stage, compile, link_with, preprocess,
};

use super::input::{Contents, Input, stages};
use super::{Arguments, Built, Emit, little_endian};
use crate::note;

/// Shows what is wrong. If nothing is, gives the text to emit, or a module for each of [`stages`].
pub(super) fn build(inputs: &[Input], arguments: &Arguments, options: &Options) -> Option<Built> {
    if let ([input], Emit::Preprocessed) = (inputs, arguments.emit()) {
        let preprocessed = apply(preprocess, input, options)?;
        warn(preprocessed.warnings());
        let included = preprocessed.included_files().map(PathBuf::from).collect();
        return Some(Built {
            pieces: vec![preprocessed.text().into()],
            included,
            ..Built::default()
        });
    }
    // Every file gets its diagnostics, even after one has failed.
    let objects: Vec<Option<Object>> = inputs
        .iter()
        .map(|input| apply(compile, input, options))
        .inspect(|object| object.iter().for_each(|object| warn(object.warnings())))
        .collect();
    let objects: Vec<&Object> = objects.iter().map(Option::as_ref).collect::<Option<_>>()?;
    let constant_ids = objects.iter().flat_map(|it| it.spec_constant_ids()).collect();
    if !arguments.link && arguments.emit() == Emit::None {
        return Some(Built { constant_ids, ..Built::default() });
    }
    let included = objects.iter().flat_map(|it| it.included_files()).map(PathBuf::from).collect();
    Some(Built { pieces: link(inputs, &objects, arguments)?, included, constant_ids })
}

/// Runs a step of the compiler on `input`, and shows its errors.
fn apply<T>(
    step: fn(&str, &str, Stage, &Options) -> Result<T, Error>,
    input: &Input,
    options: &Options,
) -> Option<T> {
    let result = match &input.contents {
        Contents::Glsl { text, stage } => step(&input.name, text, *stage, options),
        Contents::Rejected(error) => Err(error.clone()),
        Contents::Module(_) => unreachable!("a module is a program by itself"),
    };
    result.inspect_err(|error| note(&error.to_string())).ok()
}

fn link(inputs: &[Input], objects: &[&Object], arguments: &Arguments) -> Option<Vec<Vec<u8>>> {
    let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
    // A lone file that is linked only to be shown needs no other stages.
    let options = LinkOptions::default()
        .separable(!arguments.link && objects.len() == 1)
        .auto_locations(arguments.auto_locations);
    let linked = link_with(objects, &options)
        .inspect_err(|error| note(&format!("{}: {error}", names.join(", "))));
    let mut program = linked.ok()?;
    if arguments.level > 0 {
        program.optimize();
    }
    let text = match arguments.emit() {
        Emit::None | Emit::Preprocessed => String::new(),
        Emit::Ir => program.ir(),
        Emit::Spirv => return modules(&program, inputs),
        Emit::Reflection => {
            serde_json::to_string_pretty(program.reflection()).expect("it is plain data") + "\n"
        }
    };
    Some(vec![text.into()])
}

fn modules(program: &Program, inputs: &[Input]) -> Option<Vec<Vec<u8>>> {
    let module = |input: &Input| {
        let words = program.spirv(input.stage()?).inspect_err(|error| {
            note(&format!("{}: {error}", input.name));
            if error.needs_locations() {
                note(
                    "  `--link` matches them by name; `--auto-locations` numbers them as declared",
                );
            }
        });
        Some(little_endian(words.ok()?))
    };
    // Every stage gets its error, even after one has failed.
    stages(inputs).map(module).collect::<Vec<_>>().into_iter().collect()
}

fn warn(warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| note(&warning.to_string()));
}
