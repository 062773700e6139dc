//! The target `glslang`: Khronos's reference compiler.

use shakedown_verdict::Step;

use crate::shared::compiler::{Compiler, CompilerKind, INPUT, OUTPUT, TARGET_ENV, strings};

pub(super) const GLSLANG: CompilerKind = CompilerKind { name: "glslang", defaults: compiler };

pub(super) fn compiler() -> Compiler {
    let program = "glslangValidator";
    Compiler {
        step: Step::named("glslang"),
        version: strings(&[program, "--version"]),
        check: strings(&[program, INPUT]),
        link: strings(&[program, "-l", INPUT]),
        reflect: strings(&[
            "-q",
            "--reflect-all-block-variables",
            "--reflect-separate-buffers",
            "--reflect-strict-array-suffix",
            "--reflect-basic-array-suffix",
        ]),
        spirv: strings(&[program, "-V", "--target-env", TARGET_ENV, INPUT, "-o", OUTPUT]),
        unsupported: strings(&[
            "Missing functionality",
            "UNIMPLEMENTED",
            "not implemented",
            "not yet implemented",
            "extension not supported",
            "version not supported",
            "only partially supported",
        ]),
        is_basic: false,
        remedy: "install glslang (Debian: glslang-tools)".into(),
    }
}
