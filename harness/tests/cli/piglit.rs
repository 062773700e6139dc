//! Checks against piglit, which is in the folder that `PIGLIT_DIR` names.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use shakedown_cases::TestFile;
use shakedown_test_files::{self as cases, Requirement, ScriptLine, ShaderTest};
use walkdir::WalkDir;

use crate::{Folder, Ran};

fn piglit() -> PathBuf {
    env::var_os("PIGLIT_DIR").expect("PIGLIT_DIR names piglit's folder").into()
}

/// The tests that `wanted` picks by their contents, as paths below piglit's folder.
fn tests_where(wanted: impl Fn(&TestFile) -> bool) -> Vec<PathBuf> {
    let root = piglit();
    let folders = ["tests", "generated_tests"].map(|folder| WalkDir::new(root.join(folder)));
    // `vs_in` holds two gigabytes of near copies of one test that draws.
    let entries = folders.into_iter().flat_map(|folder| {
        folder.sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != "vs_in")
    });
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| TestFile::read(path).ok().flatten().is_some_and(|test| wanted(&test)))
        .map(|path| path.strip_prefix(&root).unwrap().to_owned())
        .collect()
}

/// The script of a shader test in GLSL; empty for any other test.
fn script(test: &TestFile) -> &[ScriptLine] {
    let TestFile::Shader(test) = test else { return &[] };
    let has_spirv = test.other_sections.iter().any(|(header, _)| header.ends_with("spirv"));
    if test.glsl_version().is_some() && !has_spirv { &test.script } else { &[] }
}

/// Whether a test needs no extension, and has a command that `wanted` picks.
fn is_core_test_with(test: &TestFile, wanted: fn(&cases::Command) -> bool) -> bool {
    let TestFile::Shader(ShaderTest { requirements, .. }) = test else { return false };
    script(test).iter().any(|step| wanted(&step.command))
        && !requirements.iter().any(|needed| matches!(needed, Requirement::Extension { .. }))
}

fn is_compute_test(test: &TestFile) -> bool {
    is_core_test_with(test, |command| matches!(command, cases::Command::Compute(_)))
}

/// The tests of the core language that draw, in `tests` or in `generated_tests`.
fn drawing_tests(folder: &str) -> Vec<PathBuf> {
    static ALL: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        tests_where(|test| is_core_test_with(test, |it| matches!(it, cases::Command::Draw(_))))
    });
    ALL.iter().filter(|path| path.starts_with(folder)).cloned().collect()
}

/// The result of each test, as `test --json` gives it.
fn results(tests: &[PathBuf], target: &str) -> Vec<Value> {
    results_of(env!("CARGO_BIN_EXE_shakedown"), tests, target)
}

/// The generated tests that draw are many and alike, and take ten minutes without optimisation. So
/// `RELEASE_SHAKEDOWN` may name a release build for them.
fn generated_drawing_results(target: &str) -> Vec<Value> {
    let program = env::var("RELEASE_SHAKEDOWN").unwrap_or(env!("CARGO_BIN_EXE_shakedown").into());
    results_of(&program, &drawing_tests("generated_tests"), target)
}

fn results_of(program: &str, tests: &[PathBuf], target: &str) -> Vec<Value> {
    let list: String = tests.iter().map(|path| format!("{}\n", path.display())).collect();
    let folder = Folder::with(&[("list", &list)]);
    let mut command = Command::new(program);
    command.args(["test", "--json", "--target", target, "--files-from"]);
    command.arg(folder.path().join("list")).current_dir(piglit());
    let lines = Ran::from(command.output().unwrap()).json_lines();
    assert_eq!(lines.len(), tests.len());
    lines
}

fn count(results: &[Value], status: &str) -> usize {
    results.iter().filter(|result| result["status"] == status).count()
}

/// Every test passes, needs an extension that the compiler does not have, or is on the list; and
/// nothing on the list passes.
fn assert_only_listed_failures(results: &[Value], list: &str) {
    let listed = list.lines().filter(|line| !line.starts_with('#'));
    let mut listed: BTreeSet<&str> = listed.map(|line| line.split_once(": ").unwrap().0).collect();
    let unexpected = results.iter().filter(|result| {
        let lacks_extension = result["detail"].as_str().unwrap().starts_with("the extension `");
        let excused = lacks_extension || listed.remove(result["file"].as_str().unwrap());
        (result["status"] == "pass") == excused || result["status"] == "crash"
    });
    let unexpected: Vec<String> = unexpected.map(Value::to_string).collect();
    assert!(unexpected.is_empty() && listed.is_empty(), "{unexpected:#?}\nnot run: {listed:#?}");
}

#[test]
#[ignore = "needs piglit"]
fn compile_tests_get_the_right_verdict() {
    let results = results(&tests_where(|test| matches!(test, TestFile::Compile(_))), "self");
    assert_only_listed_failures(&results, include_str!("../../../regressions/piglit/compile.txt"));
    assert!(count(&results, "pass") > 10_800);
}

#[test]
#[ignore = "needs piglit"]
fn link_tests_get_the_right_verdict() {
    let is_link = |step: &ScriptLine| matches!(step.command, cases::Command::Link { .. });
    let tests = tests_where(|test| !script(test).is_empty() && script(test).iter().all(is_link));
    let results = results(&tests, "self");
    assert_only_listed_failures(&results, include_str!("../../../regressions/piglit/link.txt"));
    assert!(count(&results, "pass") > 400);
}

#[test]
#[ignore = "needs piglit"]
fn compute_tests_pass_on_the_compiler_and_never_fail_on_the_reference() {
    let tests = tests_where(is_compute_test);
    assert!(tests.len() > 1400, "only {} tests", tests.len());
    assert_only_listed_failures(&results(&tests, "self"), "");
    let on_reference = results(&tests, "reference");
    let passed = count(&on_reference, "pass");
    assert_eq!(passed + count(&on_reference, "inconclusive"), tests.len());
    assert!(passed * 100 >= tests.len() * 95, "{passed} of {}", tests.len());
}

#[test]
#[ignore = "needs piglit"]
fn drawing_tests_pass_on_the_compiler() {
    let results = results(&drawing_tests("tests"), "self");
    assert_only_listed_failures(&results, include_str!("../../../regressions/piglit/draw.txt"));
    assert!(count(&results, "pass") > 1000);
}

#[test]
#[ignore = "needs piglit"]
fn generated_drawing_tests_pass_on_the_compiler() {
    let results = generated_drawing_results("self");
    assert_only_listed_failures(&results, "");
    assert!(count(&results, "pass") > 7000);
}

#[test]
#[ignore = "needs piglit"]
fn generated_drawing_tests_never_fail_on_the_reference() {
    let results = generated_drawing_results("reference");
    let list = include_str!("../../../regressions/piglit/reference.txt");
    assert_only_listed_failures(&results, list);
    let [passed, open, undefined] =
        ["pass", "inconclusive", "undefined"].map(|status| count(&results, status));
    assert_eq!(passed + open + undefined, results.len());
    assert!(passed > 6300, "{passed} of {}", results.len());
}

#[test]
#[ignore = "needs piglit and Mesa"]
fn generated_files_run_on_shader_runner() {
    generated_files_run_on("shader_runner", "all", 40);
}

#[test]
#[ignore = "needs piglit and Mesa"]
fn generated_es_files_run_on_shader_runner_for_es() {
    generated_files_run_on("shader_runner_gles3", "es", 20);
}

/// Mesa has bugs that the generator finds, so a few files may fail; none may be misread.
fn generated_files_run_on(runner: &str, profile: &str, count: usize) {
    let folder = Folder::with(&[]);
    folder.run(&format!("gen --seed 1 --count {count} --profile {profile} --out .")).exits(0);
    let mut passed = 0;
    for file in fs::read_dir(folder.path()).unwrap() {
        let output = Command::new("timeout")
            .arg("60")
            .args([piglit().join("bin").join(runner), file.unwrap().path()])
            .args(["-auto", "-fbo"])
            .envs([("PIGLIT_PLATFORM", "surfaceless_egl"), ("MESA_SHADER_CACHE_DISABLE", "true")])
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        for complaint in ["unknown command", "Unknown section", "cannot get location", "\"skip\""] {
            assert!(!said.contains(complaint), "{said}");
        }
        passed += usize::from(said.contains(r#"{"result": "pass" }"#));
    }
    assert!(passed * 10 >= count * 8, "only {passed} of {count} pass");
}
