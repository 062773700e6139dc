//! Checks against piglit, which is in the folder that `PIGLIT_DIR` names.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use walkdir::WalkDir;

use crate::Folder;

fn piglit() -> PathBuf {
    env::var_os("PIGLIT_DIR").expect("PIGLIT_DIR names piglit's folder").into()
}

/// Each status of piglit's generated compute tests on `target`.
fn compute_statuses(target: &str) -> Vec<String> {
    let tests = piglit().join("generated_tests/spec/glsl-4.30/execution/built-in-functions");
    let files = WalkDir::new(tests).into_iter().map(Result::unwrap);
    let compute = files.filter(|file| file.file_name().to_string_lossy().starts_with("cs-"));
    let list: String = compute.map(|file| format!("{}\n", file.path().display())).collect();
    let arguments = format!("test --files-from - --json --target {target}");
    let lines = Folder::with(&[]).run_with_input(&arguments, &list).exits(0).json_lines();
    assert!(lines.len() > 1400, "only {} tests", lines.len());
    lines.iter().map(|line| line["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs piglit"]
fn compute_tests_pass_on_the_compiler() {
    assert!(compute_statuses("self").iter().all(|status| status == "pass"));
}

#[test]
#[ignore = "needs piglit"]
fn compute_tests_pass_or_stay_open_on_the_reference() {
    let statuses = compute_statuses("reference");
    let passed = statuses.iter().filter(|status| *status == "pass").count();
    assert!(passed * 10 >= statuses.len() * 9, "{passed} of {}", statuses.len());
}

/// Mesa has bugs that the generator finds, so a few files may fail; none may be misread.
#[test]
#[ignore = "needs piglit and Mesa"]
fn generated_files_run_on_shader_runner() {
    const COUNT: usize = 40;
    let folder = Folder::with(&[]);
    folder.run(&format!("gen --seed 1 --count {COUNT} --out .")).exits(0);
    let mut passed = 0;
    for file in fs::read_dir(folder.path()).unwrap() {
        let output = Command::new("timeout")
            .arg("60")
            .args([piglit().join("bin/shader_runner"), file.unwrap().path()])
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
    assert!(passed * 10 >= COUNT * 8, "only {passed} of {COUNT} pass");
}
