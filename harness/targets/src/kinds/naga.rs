//! The targets of wgpu's translator: `naga` for its GLSL front end, `naga-spirv` for its SPIR-V
//! front end, and `naga-wgsl` for the way from SPIR-V to WGSL and back.

use shakedown_verdict::Step;

use super::chain::{Chain, ChainKind, ChainStep, Language};
use crate::shared::compiler::{Compiler, CompilerKind, INPUT, OUTPUT, strings};

pub(super) const NAGA: CompilerKind = CompilerKind { name: "naga", defaults: compiler };
pub(super) const NAGA_SPIRV: ChainKind = ChainKind { name: "naga-spirv", defaults: from_spirv };
pub(super) const NAGA_WGSL: ChainKind = ChainKind { name: "naga-wgsl", defaults: through_wgsl };

const PROGRAM: &str = "naga";
const VERSION: [&str; 2] = [PROGRAM, "--version"];
const REMEDY: &str = "install it with `cargo install naga-cli`";
const UNSUPPORTED: &[&str] = &[
    "Not implemented",
    "not implemented",
    "not yet implemented",
    "NotSupported",
    "not supported",
    "nsupported",
    "Invalid version",
    "Invalid profile",
    "invalid type width",
];
/// How it refuses what Vulkan has and WGSL lacks: other layouts, arrays of unsized blocks, and
/// cases that fall through.
const BEYOND_WGSL: &[&str] = &[
    "Alignment requirements for address space",
    "for the array is invalid",
    "fall-through switch case",
];

fn compiler() -> Compiler {
    let input = ["--input-kind", "glsl", "--shader-stage", "compute", INPUT];
    Compiler {
        step: Step::named(PROGRAM),
        version: strings(&VERSION),
        spirv: strings(&[&[PROGRAM], &input[..], &[OUTPUT]].concat()),
        unsupported: strings(UNSUPPORTED),
        is_basic: true,
        remedy: REMEDY.into(),
        ..Compiler::default()
    }
}

fn from_spirv() -> Chain {
    chain(vec![step(PROGRAM, Language::Spirv, Language::Spirv)])
}

fn through_wgsl() -> Chain {
    let wgsl = || Language::Opaque("wgsl".into());
    chain(vec![
        step("to-wgsl", Language::Spirv, wgsl()),
        step("from-wgsl", wgsl(), Language::Spirv),
    ])
}

/// naga tells both languages by the extensions of the files.
fn step(name: &str, input: Language, output: Language) -> ChainStep {
    ChainStep::new(name, input, output, &[PROGRAM, INPUT, OUTPUT])
}

fn chain(steps: Vec<ChainStep>) -> Chain {
    let unsupported = strings(&[UNSUPPORTED, BEYOND_WGSL].concat());
    Chain {
        version: strings(&VERSION),
        steps,
        unsupported,
        takes_any_vulkan: true,
        remedy: REMEDY.into(),
    }
}
