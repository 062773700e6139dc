//! The target `spirv-cross`: Shakedown's SPIR-V turned back into GLSL.

use super::chain::{Chain, ChainKind, ChainStep, Language};
use crate::shared::compiler::{INPUT, OUTPUT, strings};

const PROGRAM: &str = "spirv-cross";

pub(super) const SPIRV_CROSS: ChainKind = ChainKind { name: PROGRAM, defaults: chain };

fn chain() -> Chain {
    // Left to itself, it takes the version from the module's source, which may lack what it needs.
    let options = ["--vulkan-semantics", "--no-es", "--version", "460"];
    let command = [&[PROGRAM, INPUT], &options[..], &["--output", OUTPUT]].concat();
    Chain {
        version: strings(&[PROGRAM, "--revision"]),
        steps: vec![ChainStep::new(PROGRAM, Language::Spirv, Language::Glsl, &command)],
        unsupported: strings(&["not supported", "nsupported", "nimplemented"]),
        takes_any_vulkan: true,
        remedy: "install SPIRV-Cross (Debian: spirv-cross)".into(),
    }
}
