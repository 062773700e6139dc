//! Each verdict of the real drivers and tools. The wrong results are bugs of Debian 12's Mesa.

use std::path::Path;

use crate::Folder;
use crate::tools::{PRODUCT, compile_test};

const LOOP_BUG: &str = "llvmpipe-idle-lanes-use-up-loop-limit";

/// It has uniforms of every kind, and images, a `double`, and two dispatches.
pub(crate) const RESOURCES: &str = "\
[require]
GLSL >= 4.50
[compute shader]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Io { double sum; int texel; };
layout(std140, row_major) uniform Settings { mat2x3 matrices[2]; } settings[2];
layout(r32i, binding = 0) uniform iimage2D counts;
layout(rgba8, binding = 1) uniform image2D picture;
uniform dmat2 loose;
void main() {
    sum += loose[1][0] + settings[1].matrices[1][1][2];
    texel = imageAtomicAdd(counts, ivec2(1, 1), 100);
    imageStore(picture, ivec2(1, 0), imageLoad(picture, ivec2(0, 1)));
}
[test]
ssbo 0 16
uniform dmat2 loose 1 2 3 4
ubo array index 1
uniform mat2x3 Settings.matrices[1] 10 20 30 40 50 60
texture integer 0 (2, 2) (3, 4) GL_R32I
image texture 0 GL_R32I
texture rgbw 1 (2, 2) GL_RGBA8
image texture 1 GL_RGBA8
fb tex 2d 1
compute 1 1 1
compute 1 1 1
probe ssbo double 0 0 == 126
probe ssbo int 0 8 == 108
probe rgba 1 0 0 0 1 1
";

fn upstream(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../regressions/upstream");
    std::fs::read_to_string(folder.join(name).with_extension("shader_test")).unwrap()
}

/// Runs each text, in a file of its extension and in one worker, and checks its status and detail.
#[track_caller]
pub(crate) fn expect(folder: &Folder, target: &str, cases: &[(&str, &str, &str, &str)]) {
    let mut arguments = format!("--timeout 60s --target {target}");
    for (index, (extension, text, ..)) in cases.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.{extension}")), text).unwrap();
        arguments += &format!(" {index}.{extension}");
    }
    folder.expect(&arguments, &cases.iter().map(|case| (case.2, case.3)).collect::<Vec<_>>());
}

pub(crate) const TEST: &str = "shader_test";

#[test]
#[ignore = "needs Mesa"]
fn opengl_gets_each_verdict() {
    let needing = |line: &str| PRODUCT.replace("[compute", &format!("{line}\n[compute"));
    let unlinked = |verdict: &str| {
        format!(
            "[require]\nGLSL >= 1.20\n[vertex shader]\nvoid f();\nvoid main() {{ f(); }}\n[test]\n{verdict}"
        )
    };
    let cases = [
        (TEST, PRODUCT, "pass", ""),
        (TEST, RESOURCES, "pass", ""),
        (TEST, &upstream("mesa-atomic-on-scalar-swizzle"), "crash", "crash in link"),
        (TEST, &upstream("mesa-continue-in-nested-switch"), "fail", "wrong-code in run"),
        (TEST, &PRODUCT.replace("42", "43"), "fail", "The reference fails it too"),
        (TEST, &PRODUCT.replace("*= factor", "/= factor - 7"), "undefined", "line 7"),
        (TEST, &unlinked("link error"), "pass", ""),
        (TEST, &unlinked("link success"), "fail", "rejected in link"),
        (TEST, &needing("INT GL_MAX_VERTEX_ATTRIBS >= 16"), "pass", ""),
        (TEST, &needing("INT GL_MAX_VERTEX_ATTRIBS >= 999"), "skip", "999"),
        (TEST, &needing("GL_EXT_nonesuch"), "skip", "GL_EXT_nonesuch"),
        (TEST, &PRODUCT.replace("compute 1 1", "compute 1 99999999"), "skip", "GL_INVALID_VALUE"),
        (TEST, &format!("{PRODUCT}draw rect patch 0 0 1 1"), "skip", "draw rect"),
        ("frag", &compile_test("fail", "int x = 1.5;"), "pass", ""),
        ("frag", &compile_test("pass", "int x = 1.5;"), "fail", "rejected in compile"),
        ("frag", &compile_test("fail", "int x = 1;"), "fail", "accepted in compile"),
    ];
    expect(&Folder::with(&[]), "gl", &cases);
}

#[test]
#[ignore = "needs Mesa"]
fn opengl_es_runs_only_its_own_language() {
    let es = PRODUCT.replace("GLSL >= 4.50", "GL ES >= 3.1\nGLSL ES >= 3.10");
    let cases = [
        (TEST, &*es, "pass", ""),
        (TEST, &es.replace("42", "43"), "fail", "saw 42"),
        (TEST, PRODUCT, "skip", "GLSL >= 4.50"),
    ];
    let folder = Folder::with(&[]);
    expect(&folder, "gles", &cases);
    folder.run("fuzz --target gles --profile compute").exits(2).says("cannot run this profile");
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn a_bug_of_the_vulkan_driver_is_blamed_on_no_tool() {
    let cases = [
        (TEST, PRODUCT, "pass", ""),
        (TEST, RESOURCES, "pass", ""),
        (TEST, &upstream(LOOP_BUG), "fail", "wrong-code in vulkan"),
    ];
    expect(&Folder::with(&[]), "vulkan", &cases);
    for target in ["glslang", "spirv-opt"] {
        expect(&Folder::with(&[]), target, &cases.map(|case| (case.0, case.1, "pass", "")));
    }
}

/// Runs the real tool, and then changes its multiplications as `EDIT` says.
const SPOILER: &str = r#"
"$REAL" "$@" || exit
case $* in *$WHEN*.spv*) ;; *) exit ;; esac
for output; do :; done
spirv-dis "$output" | sed "$EDIT" | spirv-as --target-env spv1.0 - -o "$output.new"
mv "$output.new" "$output"
"#;

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn a_tool_is_blamed_for_its_own_output() {
    let test = format!("# spirv-opt: --merge-blocks --ssa-rewrite --ccp --vector-dce\n{PRODUCT}");
    for (kind, real, when, opcode, detail) in [
        ("glslang", "glslangValidator", "-V", "OpIAdd", "wrong-code in glslang"),
        ("glslang", "glslangValidator", "-V", "OpFMul", "invalid-spirv in glslang"),
        ("spirv-opt", "spirv-opt", "--ccp", "OpIAdd", "wrong-code in ccp: with `spirv-opt --ccp`"),
        ("spirv-opt", "spirv-opt", "--ccp", "OpFMul", "invalid-spirv in ccp"),
    ] {
        let config = format!(
            "[targets.spoilt]\nkind = '{kind}'\nprogram = './tool'\n\
             env = {{ REAL = '{real}', WHEN = '{when}', EDIT = 's/OpIMul/{opcode}/' }}"
        );
        expect(
            &Folder::with_bare_tool(&config, SPOILER, &[]),
            "spoilt",
            &[(TEST, &test, "fail", detail)],
        );
    }
}

#[test]
#[ignore = "needs Mesa and SPIRV-Tools"]
fn an_edited_function_shows_the_path_that_a_tool_has_changed() {
    let test = "// spirv-opt: --merge-blocks --ccp --vector-dce
cfg_test 1
shader compute 450
fn @main() entry { if bool(poison) { return } else { } }
edit @main
";
    let config = "[targets.spoilt]\nkind = 'spirv-opt'\nprogram = './tool'\n[targets.spoilt.env]\n\
        REAL = 'spirv-opt'\nWHEN = '--ccp'\n\
        EDIT = 's/\\(OpBranchConditional [^ ]*\\) \\([^ ]*\\) \\([^ ]*\\)/\\1 \\3 \\2/'";
    let folder = Folder::with_bare_tool(config, SPOILER, &[]);
    for target in ["vulkan", "spirv-opt"] {
        expect(&folder, target, &[("cfg_test", test, "pass", "")]);
    }
    let details = ["wrong-code in ccp: with `spirv-opt --ccp`", "path taken:", "A driver confirms"];
    expect(&folder, "spoilt", &details.map(|detail| ("cfg_test", test, "fail", detail)));
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn an_endless_loop_that_a_tool_has_made_is_not_the_fault_of_the_driver() {
    // lavapipe gives up on a loop after 65,535 passes, so it takes many groups to hang it.
    // The interpreter first uses up its fuel on them, which is slow in a debug build.
    let body = "int y = 1, z = 6; while (y < 7) { y *= factor; z += z / 3 + 34; }
        if (gl_WorkGroupID.xy == uvec2(0) || z == 0) x = z;";
    let test = PRODUCT.replace("x *= factor;", body).replace("compute 1 1", "compute 9999 99");
    let config = "[targets.spoilt]\nkind = 'glslang'\nprogram = './tool'\n\
        env = { REAL = 'glslangValidator', WHEN = '-V', EDIT = 's/OpIMul/OpBitwiseAnd/' }";
    Folder::with_bare_tool(config, SPOILER, &[("loop.shader_test", &test)]).expect(
        "--timeout 15s --target spoilt loop.shader_test",
        &[("timeout", "timeout in output")],
    );
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn glslang_gives_verdicts_for_opengl() {
    let unlinked = "[require]\nGLSL >= 1.50\n[vertex shader]\nvoid f() {}\n[test]\nlink error";
    let folded = PRODUCT.replace("void main", "const int bits = bitCount(7);\nvoid main");
    let cases = [
        ("frag", &*compile_test("fail", "int x = 1.5;"), "pass", ""),
        ("frag", &compile_test("pass", "int x = 1.5;"), "fail", "rejected in glslang"),
        ("frag", &compile_test("fail", "int x = 1;"), "fail", "accepted in glslang"),
        ("frag", &compile_test("fail", "#extension GL_EXT_nonesuch : require"), "skip", "nonesuch"),
        (TEST, unlinked, "pass", ""),
        (TEST, &unlinked.replace("f()", "main()"), "fail", "accepted in glslang"),
        (TEST, &folded, "skip", "`bitCount`"),
    ];
    expect(&Folder::with(&[]), "glslang", &cases);
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn most_generated_programs_pass() {
    for target in ["gl", "vulkan", "glslang", "spirv-opt"] {
        let options = "--profile compute --seed 1 --count 10 --timeout 60s --reduce-time 0 --json";
        let summary =
            &Folder::with(&[]).run(&format!("fuzz --target {target} {options}")).json_lines()[0];
        let buckets = summary["buckets"].as_array().unwrap();
        let failed: u64 = buckets.iter().map(|bucket| bucket["count"].as_u64().unwrap()).sum();
        // The rest meet real bugs, or constant expressions that glslang need not take.
        let passed = summary["conclusive"].as_u64().unwrap() - failed;
        assert!(
            passed >= if target == "glslang" { 5 } else { 8 },
            "{passed} on {target}: {buckets:?}"
        );
    }
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn a_wrong_option_of_glslang_is_no_rejection() {
    let config =
        "[targets.typo]\nkind = 'glslang'\ncheck = ['glslangValidator', '--nonesuch', '{input}']";
    let fuzz =
        Folder::with_tool(config, "", &[]).run("fuzz --target typo --profile invalid --count 1");
    fuzz.exits(2).says("does not take a trivial").says("--nonesuch");
}

#[test]
#[ignore = "needs Mesa"]
fn the_software_device_can_be_chosen() {
    let config = "[targets.soft]\nkind = 'gl'\ndevice = 'llvmpipe'";
    expect(&Folder::with_tool(config, "", &[]), "soft", &[(TEST, PRODUCT, "pass", "")]);
}

#[test]
#[ignore = "needs Mesa and SPIRV-Tools"]
fn more_shared_memory_than_a_device_has_is_skipped() {
    let using = |vectors: u32| {
        let main = format!("shared ivec4 s[{vectors}];\nvoid main() {{ s[x].y = x; x = s[6].y;");
        PRODUCT.replace("void main() {", &main)
    };
    for (target, limit) in [("gl", "SHARED_MEMORY_SIZE"), ("vulkan", "shared memory")] {
        let cases = [(TEST, &*using(2048), "pass", ""), (TEST, &using(2049), "skip", limit)];
        expect(&Folder::with(&[]), target, &cases);
    }
}
