//! What real GPUs do and software never does, on the mock libraries in `mocks/`.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use crate::Folder;
use crate::drivers::{TEST, expect};
use crate::tools::compile_test;

/// Builds the libraries once, and returns their folder.
fn libraries() -> &'static str {
    const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/mock-drivers");
    static BUILT: OnceLock<()> = OnceLock::new();
    BUILT.get_or_init(|| {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/mocks");
        fs::create_dir_all(FOLDER).unwrap();
        for (source, library) in [("egl.cpp", "libEGL.so.1"), ("vulkan.cpp", "libvulkan.so.1")] {
            // Another run of these tests may have the old file loaded.
            let new = tempfile::NamedTempFile::new_in(FOLDER).unwrap().into_temp_path();
            let mut compiler = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
            compiler.args(["-std=c++17", "-shared", "-fPIC", "-o"]).arg(&new);
            assert!(compiler.arg(sources.join(source)).status().unwrap().success());
            new.persist(Path::new(FOLDER).join(library)).unwrap();
        }
    });
    FOLDER
}

/// The table of a target on the mocks. `variables` start with a comma.
pub(crate) fn target(name: &str, kind: &str, lines: &str, variables: &str) -> String {
    let validator = if kind.starts_with("gl") { "" } else { "validator = 'true'" };
    let path = libraries();
    format!(
        "[targets.{name}]\nkind = '{kind}'\n{validator}\n{lines}\n\
         env = {{ LD_LIBRARY_PATH = '{path}'{variables} }}\n"
    )
}

/// With the target `mock`, and a test that passes as `a.shader_test`.
pub(crate) fn mock(kind: &str, lines: &str, variables: &str) -> Folder {
    let files = [("a.shader_test", &*failing("nowhere"))];
    Folder::with_bare_tool(&target("mock", kind, lines, variables), COPIER, &files)
}

/// A `spirv-opt` that changes nothing.
const COPIER: &str = "\n[ $# = 1 ] && exit\nwhile [ $# -gt 3 ]; do shift; done; cp \"$1\" \"$3\"";

/// A test that passes, but for what the name of its variable asks of a mock.
pub(crate) fn failing(how: &str) -> String {
    format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\nlayout(local_size_x = 1) in;\n\
         layout(std430, binding = 0) buffer Io {{ int FAIL_{how}; }};\n\
         void main() {{ FAIL_{how} = 42; }}\n\
         [test]\nssbo 0 4\ncompute 1 1 1\nprobe ssbo int 0 0 == 42\n"
    )
}

#[test]
fn vulkan_needs_no_validator() {
    let folder = Folder::with(&[("a.shader_test", &failing("nowhere"))]);
    let mut command = folder.command("test a.shader_test --target vulkan");
    let output = command.env("LD_LIBRARY_PATH", libraries()).env("PATH", "").output().unwrap();
    crate::Ran::from(output).exits(0).says("no spirv-val");
}

fn in_es(test: &str) -> String {
    test.replace("GLSL >= 4.50", "GLSL ES >= 3.10")
}

/// Runs each failing test in turn, and after each one that must pass.
#[track_caller]
fn expect_recovery(folder: &Folder, cases: &[(String, &str, &str)]) {
    let passing = folder.read("a.shader_test");
    let cases =
        cases.iter().flat_map(|it| [(TEST, &*it.0, it.1, it.2), (TEST, &passing, "pass", "")]);
    expect(folder, "mock", &cases.collect::<Vec<_>>());
}

/// What `shakedown targets` says of the target `mock`, with single spaces.
pub(crate) fn listing(folder: &Folder) -> String {
    let listed = folder.run("targets").exits(0).stdout;
    listed.split_once("\nmock ").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_newest_version_is_asked_for() {
    for (kind, variables, version) in [
        ("gl", "", "4.6 Mock"),
        ("gl", ", NEWEST = '41', NOTICE = '0'", "4.1 Mock"),
        ("gles", "", "OpenGL ES 3.2 Mock"),
    ] {
        let listed = listing(&mock(kind, "", variables));
        assert!(listed.starts_with(&format!("{version}, Acme Turbo 4090")), "{listed}");
    }
    let compatible = |it| failing("nowhere").replace("GLSL >= 4.50", &format!("GL COMPAT >= {it}"));
    let cases = [(compatible("4.3"), "pass", ""), (compatible("4.4"), "skip", "COMPAT >= 4.4")];
    expect_recovery(&mock("gl", "", ""), &cases);
}

#[test]
fn devices_are_listed_and_chosen() {
    const DEVICES: &str = "device 0: Acme Turbo 4090 device 1: Softy";
    for kind in ["gl", "vulkan"] {
        for (choice, name) in [("1", "Softy"), ("'sOFT'", "Softy"), ("'4090'", "Acme Turbo 4090")] {
            let listed = listing(&mock(kind, &format!("device = {choice}"), ""));
            assert!(listed.ends_with(&format!(", {name} {DEVICES}")), "{listed}");
        }
    }
    for (kind, program) in
        [("gl", ""), ("gles", ""), ("vulkan", ""), ("spirv-opt", "program = './tool'")]
    {
        // No device has this number, though one has it in its name.
        for choice in ["4", "Radeon"] {
            mock(kind, &format!("{program}\ndevice = '{choice}'"), "")
                .run("test a.shader_test --target mock")
                .exits(2)
                .says(&format!("no device matches `{choice}`"))
                .says("0: Acme Turbo 4090\n  1: Softy");
        }
    }
}

/// A report lists the module with the `spirv-dis` that stands beside the validator.
pub(crate) fn mock_spirv_tools(folder: &Folder) {
    let config = folder.read("shakedown.toml").replace("'true'", "'./spirv-val'");
    fs::write(folder.path().join("shakedown.toml"), config).unwrap();
    for tool in ["spirv-val", "spirv-dis"] {
        std::os::unix::fs::symlink("tool", folder.path().join(tool)).unwrap();
    }
    fs::write(folder.path().join("tool"), "#!/bin/sh\n").unwrap();
}

#[test]
fn a_bug_report_names_the_chosen_device() {
    // The mocks accept every invalid shader, and get every generated result wrong.
    for (kind, profile, choice, command) in [
        ("gl", "invalid", 0, "--target gl --device 'Acme Turbo 4090'\n"),
        ("gl", "invalid", 1, "export LIBGL_ALWAYS_SOFTWARE=true\n"),
        ("vulkan", "basic", 1, "--target vulkan --device Softy\n"),
    ] {
        let folder = mock(kind, "", "");
        mock_spirv_tools(&folder);
        let options = "--target mock --seed 1 --count 1 --reduce-time 0 --json";
        let fuzz = format!("fuzz {options} --profile {profile} --device {choice}");
        let summary = folder.run(&fuzz).exits(1).json_lines().remove(0);
        let bucket = summary["buckets"][0]["folder"].as_str().unwrap();
        let report = folder.read(&format!("{bucket}/report.md"));
        assert!(report.contains(command), "{report}");
    }
}

#[test]
fn an_edited_function_that_a_driver_gets_wrong_is_reduced_and_reported() {
    let folder = mock("vulkan", "", "");
    mock_spirv_tools(&folder);
    let fuzz = "fuzz --target mock --profile cfg --seed 1 --count 1 --reduce-share 100 --json";
    let bucket = folder.run(fuzz).exits(1).json_lines()[0]["buckets"][0].clone();
    assert_eq!(bucket["signature"], "wrong-code in vulkan");
    let read = |name| folder.read(&format!("{}/{name}", bucket["folder"].as_str().unwrap()));
    assert!(read("reduced.cfg_test").len() * 2 < read("original.cfg_test").len());
    let report = read("report.md");
    for part in ["path taken:", "`plain.spvasm`", "spirv-as --target-env", "binding 1, after: "] {
        assert!(report.contains(part), "no `{part}` in {report}");
    }
}

#[test]
fn a_lost_context_is_a_crash_of_its_own_case() {
    const LOST: &str = "crash in run: the device is lost: GL_GUILTY_CONTEXT_RESET";
    let must_not_link = failing("glLinkProgram_reset").replace("[test]", "[test]\nlink error");
    let cases = [
        (failing("glDispatchCompute_reset"), "crash", LOST),
        (failing("glDispatchCompute_0x507"), "crash", "the device is lost: GL_CONTEXT_LOST"),
        (failing("glCompileShader_reset"), "crash", "crash in compile: the device is lost"),
        (must_not_link, "crash", "crash in link: the device is lost"),
    ];
    expect_recovery(&mock("gl", "", ""), &cases);
    let (lost, passing) = (in_es(&cases[0].0), in_es(&failing("nowhere")));
    let cases = [(TEST, &*lost, "crash", LOST), (TEST, &passing, "pass", "")];
    expect(&mock("gles", "", ", NOTICE = '0x3138'"), "mock", &cases);
}

#[test]
fn no_gl_error_is_a_pass_or_an_accusation() {
    const NO_MEMORY: &str = "out of memory: GL_OUT_OF_MEMORY";
    let must_not_link = |how| failing(how).replace("[test]", "[test]\nlink error");
    let cases = [
        (failing("glBufferData_0x505"), "inconclusive", NO_MEMORY),
        (failing("glDispatchCompute_0x505"), "inconclusive", NO_MEMORY),
        (failing("glLinkProgram_0x505"), "inconclusive", NO_MEMORY),
        (
            must_not_link("glLinkProgram_0x502"),
            "inconclusive",
            "linking gives GL_INVALID_OPERATION",
        ),
        (
            must_not_link("glCreateProgram_0"),
            "inconclusive",
            "in link, the driver reports an error",
        ),
        (failing("glMapBufferRange_0"), "inconclusive", "not mapped"),
        (failing("glDispatchCompute_0x502"), "fail", "will not run the program"),
        (failing("nowhere").replace("compute 1", "compute 99999"), "skip", "GL_INVALID_VALUE"),
        (failing("glDeleteShader_crash").replace("== 42", "== 1"), "crash", "crash in run"),
    ];
    let folder = mock("gl", "", "");
    expect_recovery(&folder, &cases);
    let cases = [
        ("frag", &*compile_test("fail", "invalid"), "pass", ""),
        ("frag", &compile_test("fail", "// FAIL_glCompileShader_0x505"), "inconclusive", NO_MEMORY),
    ];
    expect(&folder, "mock", &cases);
}

#[test]
fn no_vulkan_error_is_a_wrong_result() {
    let cases = [
        ("vkQueueSubmit_4", "crash", "in vulkan-run: the device is lost: VK_ERROR_DEVICE_LOST"),
        ("vkAllocateMemory_4", "crash", "in vulkan-resources: the device is lost"),
        ("vkAllocateMemory_2", "inconclusive", "out of memory: VK_ERROR_OUT_OF_DEVICE_MEMORY"),
        ("vkCreateComputePipelines_1", "inconclusive", "out of memory"),
        ("vkCreateComputePipelines_13", "fail", "rejected in vulkan-pipeline"),
        ("vkQueueWaitIdle_13", "inconclusive", "in vulkan-run, the driver reports an error"),
        ("vkCreateComputePipelines_crash", "crash", "crash in vulkan-pipeline"),
        ("vkMapMemory_crash", "crash", "crash in vulkan-resources"),
        ("vkQueueSubmit_crash", "crash", "crash in vulkan-run"),
    ]
    .map(|(how, status, detail)| (failing(how), status, detail));
    expect_recovery(&mock("vulkan", "", ""), &cases);
    // The driver is not asked about a tool's output that passes.
    let passing = cases.map(|(test, ..)| (test, "pass", ""));
    expect_recovery(&mock("spirv-opt", "program = './tool'", ""), &passing);
}

#[test]
fn a_test_in_the_glsl_of_vulkan_is_skipped_by_name() {
    const SKIP: &str = "a test in Vulkan's own GLSL: `set`";
    let test = failing("nowhere").replace("binding =", "set = 0, binding =");
    let invalid = test.replace("= 42;", "= absent;");
    let cases = [(TEST, &*test, "skip", SKIP), (TEST, &invalid, "fail", "rejected in check")];
    expect(&mock("vulkan", "", ""), "mock", &cases);
    expect(&mock("spirv-opt", "program = './tool'", ""), "mock", &cases);

    let only_links = test.split("ssbo").next().unwrap();
    let shader = compile_test("pass", "layout(set = 0, binding = 0) uniform sampler2D s;");
    let cases = [cases[0], (TEST, only_links, "skip", SKIP), ("frag", &shader, "skip", SKIP)];
    let commands = "check = ['./tool', '{input}']\nlink = ['./tool', '{input}']";
    let folder = Folder::with_tool(&format!("{}{commands}", crate::tools::MOCK), "\nexit 1", &[]);
    expect(&folder, "mock", &cases);
}

#[test]
fn a_path_that_does_not_exist_is_an_error() {
    for (variable, list, absent) in [
        ("VK_DRIVER_FILES", "/dev/null:lvp.json", "lvp.json"),
        ("LIBGL_DRIVERS_PATH", "$HOME/dri", "$HOME/dri"),
        ("__EGL_VENDOR_LIBRARY_FILENAMES", "/absent/50_mesa.json", "/absent/50_mesa.json"),
        ("LD_PRELOAD", "libabsent.so.1", "libabsent.so.1"),
    ] {
        let folder = mock("gl", "", &format!(", {variable} = '{list}'"));
        let error = format!("`{absent}` does not exist; it is in `{variable}`");
        folder.run("test a.shader_test --target mock").exits(2).says(&error);
        folder.run("test a.shader_test --target reference").exits(0);
    }
    let folder = mock("gl", "", ", LD_PRELOAD = 'libEGL.so.1', VK_LAYER_PATH = '.::/'");
    folder.run("test a.shader_test --target mock").exits(0);
    let config = folder.read("shakedown.toml").replace("mock-drivers", "mock-drivers:lib");
    fs::write(folder.path().join("shakedown.toml"), config).unwrap();
    folder.run("test a.shader_test --target mock").exits(2).says("`lib` does not exist");
}
