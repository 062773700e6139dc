//! The command line, run as users run it.

mod artifact;
mod blame;
mod chains;
mod check;
mod compile;
mod compile_only;
mod compile_projects;
mod corpus;
mod devices;
mod drivers;
mod durability;
mod fuzz;
mod gate;
mod opengl;
mod outputs;
mod piglit;
mod record;
mod reduce;
mod reduce_drawing;
mod reduce_truth;
mod reduce_vulkan;
mod report;
mod slurm;
mod stored;
mod test;
mod texels;
mod textures;
mod tools;
mod translators;
mod triage;
mod trust;
mod undecided;
mod vulkan;
mod vulkan_tools;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder in which to run `shakedown`.
struct Folder(TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shakedown"));
        command.args(arguments.split_whitespace()).current_dir(self.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.run_with_input(arguments, "")
    }

    fn run_with_input(&self, arguments: &str, input: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().expect("no signal ends it"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in: {}", self.stderr);
        self
    }

    fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn signal(child: &Child, name: &str) {
    let mut kill = Command::new("sh");
    kill.args(["-c", "kill -$0 $1", name, &child.id().to_string()]);
    assert!(kill.status().unwrap().success());
}

/// Has the effect of Ctrl-C, whose own signal is ignored where the tests run in the background.
fn interrupt(child: &Child) {
    signal(child, "TERM");
}

#[test]
fn wrong_usage_exits_2_and_names_the_cause() {
    let folder = Folder::with(&[("plain/a.frag", "void main() {}"), ("a.glsl", ""), ("file", "")]);
    for (arguments, cause) in [
        ("fuzz --target nonesuch", "possible values: self"),
        ("fuzz --profile nonesuch", "possible values: all"),
        ("fuzz --time soon", "--time"),
        ("fuzz --timeout 0s", "more than zero"),
        ("compile plain/a.frag -D=3", "bad `-D`"),
        ("fuzz --jobs 0", "--jobs"),
        ("fuzz --reduce-share 101", "--reduce-share"),
        ("fuzz --update-baseline", "--baseline"),
        ("fuzz --baseline absent.toml", "cannot read the baseline absent.toml"),
        ("fuzz --baseline file/known.toml --update-baseline", "cannot update the baseline"),
        ("fuzz --shard 0/2", "from 1 to N"),
        ("fuzz --corpus absent", "cannot read absent"),
        ("fuzz --corpus plain --profile compute", "cannot be used with"),
        ("fuzz --corpus plain --junit plain/a.frag", "would overwrite"),
        ("fuzz -D A", "need `--corpus`"),
        ("fuzz --out file", "cannot write to file"),
        ("fuzz --junit file/results.xml", "cannot write file/results.xml"),
        ("report absent", "cannot read absent"),
        ("report plain", "plain is no campaign folder"),
        ("gen --count 2", "--out"),
        ("test missing.shader_test", "cannot read missing.shader_test"),
        ("test plain", "found no test file"),
        ("test --files-from -", "found no test file"),
        ("compile a.glsl", "--stage"),
        ("compile missing.comp", "cannot read missing.comp"),
        ("compile plain/a.frag -O2", "-O"),
        ("compile plain/a.frag --emit preprocessed -o ./plain/a.frag", "would overwrite"),
    ] {
        assert_eq!(folder.run(arguments).exits(2).says(cause).stdout, "", "{arguments}");
    }
}

#[test]
fn targets_are_listed() {
    let listed = Folder::with(&[]).run("targets").exits(0).stdout;
    let names: Vec<_> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    // The lines of devices are indented.
    let names: Vec<_> = names.into_iter().filter(|name| !name.is_empty()).collect();
    assert_eq!(
        names.join(" "),
        "self reference gl gles vulkan glslang spirv-opt naga naga-spirv naga-wgsl spirv-cross"
    );
}

#[test]
fn completions_offer_the_public_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::with(&[]).run(&format!("completions {shell}")).exits(0).stdout;
        assert!(script.contains("update-baseline") && !script.contains("reduce-helper"), "{shell}");
    }
}
