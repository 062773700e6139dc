//! Agreement with Khronos's tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::control::{FORMS, UNSTRUCTURED, graph};
use crate::written::{COMPUTE, FRAGMENT, GEOMETRY, check_compute};
use crate::{assemble, shader, vulkan};

fn scratch(name: &str, contents: &[u8]) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("spirv-read-{name}"));
    fs::write(&path, contents).unwrap();
    path
}

/// The module that a tool makes of `input`, and its file.
fn make(tool: &str, options: &[&str], input: &Path) -> (Vec<u32>, PathBuf) {
    let output = input.with_added_extension("spv");
    let run = Command::new(tool).args(options).arg(input).arg("-o").arg(&output).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    let bytes = fs::read(&output).unwrap();
    (bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect(), output)
}

#[test]
#[ignore = "needs glslangValidator and spirv-opt"]
fn reads_glslang_before_and_after_spirv_opt() {
    for (name, source) in [("a.comp", COMPUTE), ("a.frag", FRAGMENT), ("a.geom", GEOMETRY)] {
        for environment in ["vulkan1.0", "vulkan1.2", "vulkan1.3"] {
            let file = scratch(name, source.as_bytes());
            let (plain, file) = make("glslangValidator", &["--target-env", environment], &file);
            for module in [plain, make("spirv-opt", &["-O"], &file).0] {
                if source == COMPUTE { check_compute(&module) } else { drop(shader(&module)) }
            }
        }
    }
}

#[test]
#[ignore = "needs glslangValidator, spirv-opt and spirv-val"]
fn rewrites_glslang_before_and_after_spirv_opt() {
    // Cooperative matrices are newer than the oldest tools that this runs with.
    for case in vulkan::CASES.iter().filter(|it| it.name != "matrices.comp") {
        let file = scratch(case.name, case.source().as_bytes());
        let (plain, file) = make("glslangValidator", &["--target-env", "vulkan1.2"], &file);
        for module in [plain, make("spirv-opt", &["--skip-validation", "-O"], &file).0] {
            let bytes =
                Vec::from_iter(case.rewrite(&module).iter().flat_map(|it| it.to_ne_bytes()));
            let options = ["--target-env", "vulkan1.2", "--scalar-block-layout"];
            let run = Command::new("spirv-val")
                .args(options)
                .arg(scratch("rewritten.spv", &bytes))
                .output()
                .unwrap();
            assert!(run.status.success(), "{}: {run:?}", case.name);
        }
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_judges_the_graphs_alike() {
    let is_valid = |blocks| {
        let bytes: Vec<_> =
            assemble(&graph(blocks)).iter().flat_map(|it| it.to_ne_bytes()).collect();
        let file = scratch("graph.spv", &bytes);
        Command::new("spirv-val").arg(file).output().unwrap().status.success()
    };
    FORMS.iter().for_each(|blocks| assert!(is_valid(blocks), "{blocks}"));
    UNSTRUCTURED.iter().for_each(|(blocks, _)| assert!(!is_valid(blocks), "{blocks}"));
}
