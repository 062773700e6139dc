//! Who is blamed for a failed probe.

use crate::Folder;
use crate::drivers::{TEST, expect};

const UNDECIDED: &str = "The reference cannot tell who is right";

fn test(objects: &[&str], script: &str) -> String {
    let header = "[compute shader]\nlayout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Io { int cells[]; };\n";
    let shaders: String = objects.iter().map(|body| format!("{header}{body}\n")).collect();
    format!("[require]\nGLSL >= 4.50\n{shaders}[test]\n{script}\nprobe ssbo int 0 0 == 9\n")
}

/// The shader cannot give 9, but the reference gives up on its branch.
fn failed_probes_fail_on(target: &str, sizes: &[&str]) {
    let main = "void main() {
        uint at = gl_GlobalInvocationID.x;
        if (sqrt(float(cells[at] + 4)) < 2.0) cells[at] = 1;
        cells[at] = 3;
    }";
    for size in sizes {
        let text = test(&[main], size);
        let cases = ["saw 3", UNDECIDED].map(|detail| (TEST, &*text, "fail", detail));
        expect(&Folder::with(&[]), target, &cases);
    }
}

const SMALL: &str = "ssbo 0 256\ncompute 1 1 1";
/// More memory than the reference has.
const LARGE: &str = "ssbo 0 16777216\ncompute 65535 1 1";

#[test]
fn a_failed_probe_fails_on_the_compiler() {
    failed_probes_fail_on("self", &[SMALL]);
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn a_failed_probe_fails_on_every_outside_target() {
    for target in ["gl", "vulkan", "glslang", "spirv-opt"] {
        failed_probes_fail_on(target, &[SMALL, LARGE]);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn a_driver_is_not_blamed_for_a_wrong_test_of_several_objects() {
    let main = "int f(); void main() { cells[gl_GlobalInvocationID.x] = f(); }";
    let split = |callee| test(&[main, callee], &format!("# shakedown split\n{SMALL}"));
    let (wrong, undefined) =
        (split("int f() { return 3; }"), split("int f() { int u; return u; }"));
    let cases = [
        (TEST, &*wrong, "fail", "The reference fails it too"),
        (TEST, &undefined, "undefined", ""),
    ];
    expect(&Folder::with(&[]), "gl", &cases);
}
