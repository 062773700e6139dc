//! Lowers GLSL, validates the IR and runs it on the IR interpreter.

mod builtins;
mod calls;
mod devices;
mod expressions;
mod interface;
mod library;
mod marks;
mod size;
mod specialization;
mod stages;
mod statements;
mod widths;

use shakedown_check::analyze;
use shakedown_ir::interp::{Executable, Resources};
use shakedown_ir::{Environment, Instruction, Shader, VulkanVersion, validate};
use shakedown_lower::lower;
use shakedown_syntax::{Options, Stage};

/// What a test program starts with. `zero` is not constant, and `put` records a value.
const PRELUDE: &str = "#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Log { int zero; int count; int logged[]; };
void put(int value) { logged[count++] = value; }
void put(uint value) { put(int(value)); }
void put(bool value) { put(int(value)); }
void put(float value) { put(int(value)); }
void put(vec4 value) { for (int i = 0; i < 4; i++) put(value[i]); }
int seen(int value) { put(value); return value; }
";

/// Stands for poison among expected values.
const UNDEFINED: i32 = i32::MIN + 1;

const LOG_WORDS: usize = 4096;
const FUEL: u64 = 10_000_000;

/// The valid IR of a shader that must compile.
fn lowered(stage: Stage, source: &str) -> Shader {
    lowered_with(&Options::new(stage), source)
}

fn lowered_with(options: &Options, source: &str) -> Shader {
    let (unit, diagnostics) = analyze(source, options);
    assert!(!diagnostics.has_errors(), "{}", diagnostics.render("test", source));
    let shader = lower(&unit);
    if let Err(error) = validate(&shader) {
        panic!("{error}\n{source}\n{shader}");
    }
    shader
}

fn program(declarations: &str, body: &str) -> Shader {
    lowered(Stage::Compute, &format!("{PRELUDE}{declarations}\nvoid main() {{\n{body}\n}}"))
}

/// A shader for Vulkan 1.3 with these extensions, named without their `GL_`.
fn vulkan(stage: Stage, extensions: &str, source: &str) -> Shader {
    let options = Options {
        environment: Environment::Vulkan,
        vulkan: VulkanVersion::V1_3,
        lenient: true,
        ..Options::new(stage)
    };
    let directives =
        extensions.split_whitespace().map(|it| format!("#extension GL_{it} : require\n"));
    lowered_with(&options, &format!("#version 460\n{}{source}", directives.collect::<String>()))
}

fn vulkan_program(extensions: &str, declarations: &str, body: &str) -> Shader {
    let prelude = PRELUDE.trim_start_matches("#version 450");
    vulkan(
        Stage::Compute,
        extensions,
        &format!("{prelude}{declarations}\nvoid main() {{\n{body}\n}}"),
    )
}

/// As [`check`], for Vulkan.
#[track_caller]
fn check_vulkan(extensions: &str, cases: &[(&str, &str, &[i32])]) {
    for &(declarations, body, expected) in cases {
        let shader = vulkan_program(extensions, declarations, body);
        assert_eq!(run(&shader), expected, "{declarations}\n{body}");
    }
}

/// The instructions of every function, in order.
fn instructions(shader: &Shader) -> impl Iterator<Item = &Instruction> {
    shader
        .functions
        .iter()
        .flat_map(|(_, function)| function.values().map(|value| &function[value]))
}

fn dispatch(shader: &Shader, resources: &mut Resources) {
    let run = Executable::new(shader).and_then(|it| it.dispatch(resources, [1; 3], FUEL));
    run.unwrap_or_else(|trap| panic!("{trap}\n{shader}"));
}

/// The values that a program passes to `put`.
fn run(shader: &Shader) -> Vec<i32> {
    let mut resources = Resources::default();
    resources
        .storage_buffers
        .bind(0, shakedown_ir::interp::ByteBuffer::from_words(&[Some(0); LOG_WORDS]));
    dispatch(shader, &mut resources);
    let words = resources.storage_buffers[&0].words();
    let words: Vec<_> = words.map(|word| word.map_or(UNDEFINED, u32::cast_signed)).collect();
    words[2..][..words[1] as usize].to_vec()
}

/// Each case is global declarations, the body of `main`, and the values that it must record.
#[track_caller]
fn check(cases: &[(&str, &str, &[i32])]) {
    for &(declarations, body, expected) in cases {
        assert_eq!(run(&program(declarations, body)), expected, "{declarations}\n{body}");
    }
}
