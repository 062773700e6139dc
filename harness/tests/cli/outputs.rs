//! No option that names an output loses a file.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::{Folder, Ran};

const SHADER: &str = "#version 450\nlayout(local_size_x = 1) in;\n// Mine.\nvoid main() {}\n";
const TEST: &str =
    "[require]\nGLSL >= 4.50\n[compute shader]\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
const CONFIG: &str = "format_version = 1\n[targets.cc]\nkind = 'command'\nversion = ['true']\ncheck = ['sh', 'cc', '{input}']";
const FILES: [(&str, &str); 12] = [
    ("shakedown.toml", CONFIG),
    ("cc", "exit 0"),
    ("a.cs", SHADER),
    ("b.cs", SHADER),
    ("a.comp", SHADER),
    ("b.comp", SHADER),
    ("a.shader_test", TEST),
    ("b.shader_test", TEST),
    ("list", "b.shader_test\n"),
    ("known.toml", "format_version = 1\n"),
    ("night/findings/x/finding.json", "{}"),
    ("night/findings/x/report.md", "# A bug\n"),
];

#[test]
fn no_output_replaces_an_input_or_a_stored_file() {
    let folder = Folder::with(&FILES);
    let path = |name| folder.path().join(name);
    fs::hard_link(path("a.comp"), path("hard")).unwrap();
    symlink("a.shader_test", path("soft")).unwrap();
    for arguments in [
        "test --junit a.shader_test b.shader_test",
        "test --junit soft b.shader_test",
        "test --junit b.shader_test .",
        "test --junit list --files-from list",
        "test --graph a.shader_test b.shader_test",
        "compile a.comp --emit spirv -o hard",
        "compile --emit spirv -o a.comp b.comp",
        "compile --emit preprocessed -o a.comp b.comp",
        "compile --stage comp --emit spirv -o a.cs b.cs",
        "fuzz --target cc --junit cc",
        "test a.shader_test --target cc --junit cc",
        "reduce --test true -o a.comp b.comp",
        "fuzz --count 1 --junit known.toml --baseline known.toml",
        "fuzz --count 1 --junit known.toml",
        "report night -o night/findings/x/report.md",
        "report night -o night/findings/x/finding.json",
    ] {
        folder.run(arguments).exits(2).says("would overwrite");
        for (name, text) in FILES {
            assert_eq!(folder.read(name), text, "{arguments}");
        }
    }
    for arguments in ["--junit out --graph ./out", "--junit - --json"] {
        folder.run(&format!("test a.shader_test {arguments}")).exits(2).says("would both write");
    }
}

#[test]
fn a_command_replaces_its_own_result_until_that_is_edited() {
    let folder = Folder::with(&FILES);
    let preprocess =
        |define| folder.run(&format!("compile a.comp -D{define} --emit preprocessed -o c.comp"));
    preprocess("main=first").exits(0);
    preprocess("main=second").exits(0);
    folder.run("test a.shader_test --junit c.comp").exits(2).says("would overwrite");
    let edited = folder.read("c.comp").replace("second", "edited");
    fs::write(folder.path().join("c.comp"), &edited).unwrap();
    preprocess("main=third").exits(2).says("would overwrite c.comp");
    assert!(edited.contains("edited") && folder.read("c.comp") == edited);
}

#[test]
fn gen_and_artifact_keep_an_edited_test() {
    let folder = Folder::with(&[("crash", "void main() {}")]);
    for (arguments, name) in [
        ("gen --profile const --seed 3 --out made", "made/const-3.shader_test"),
        ("artifact crash --fuzz-target source", "crash.source_test"),
    ] {
        folder.run(arguments).exits(0);
        folder.run(arguments).exits(0);
        fs::write(folder.path().join(name), "edited").unwrap();
        folder.run(arguments).exits(2).says("exists with other contents");
        assert_eq!(folder.read(name), "edited");
    }
}

#[test]
fn a_full_disk_leaves_every_output_as_it_was() {
    let sums = "x += x * y[x];\n".repeat(100);
    let large = format!("{SHADER}buffer B {{ int x; int y[]; }};\nvoid f() {{ {sums} }}");
    let large = large.replace("void main() {}", "void f(); void main() { f(); }");
    let old = [("out/a.comp.spv", "old"), ("out/large.comp.spv", "old"), ("large.ir", "old")];
    let folder = Folder::with(&[&[("a.comp", SHADER), ("large.comp", &large)], &old[..]].concat());
    for arguments in ["a.comp large.comp --emit spirv -o out", "large.comp --emit ir -o large.ir"] {
        let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" compile {arguments}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_shakedown")]).current_dir(folder.path());
        Ran::from(shell.output().unwrap()).exits(2).says("cannot write");
    }
    assert!(old.iter().all(|(name, text)| folder.read(name) == *text));
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 2);
}

#[test]
fn an_output_may_be_a_link_a_device_or_standard_output() {
    let folder = Folder::with(&[("a.comp", SHADER), ("a.shader_test", TEST), ("real", "old")]);
    let path = |name| folder.path().join(name);
    let ir = |output| folder.run(&format!("compile a.comp --emit ir {output}")).exits(0).stdout;
    let expected = ir("");
    assert_eq!([ir("-o -"), ir("-o /dev/stdout")], [&*expected; 2]);
    symlink("real", path("link")).unwrap();
    fs::set_permissions(path("real"), PermissionsExt::from_mode(0o600)).unwrap();
    ir("-o link");
    assert!(path("link").is_symlink() && folder.read("real") == expected);
    assert_eq!(path("real").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let ran = folder.run("test a.shader_test --junit -").exits(0).says("1 passed");
    roxmltree::Document::parse(&ran.stdout).unwrap();
    folder.run("fuzz --profile const --count 1").exits(0);
    assert!(folder.run("report shakedown-out -o -").exits(0).stdout.starts_with("<!DOCTYPE"));
    assert!(folder.run("gen --profile const --out -").exits(0).stdout.contains("[test]"));
    assert!(!path("-").exists());
}

#[test]
fn there_may_be_more_modules_than_open_files() {
    let names: Vec<_> = (0..60).map(|index| format!("{index}.comp")).collect();
    let folder = Folder::with(&names.iter().map(|name| (&**name, SHADER)).collect::<Vec<_>>());
    let script = "mkdir out; ulimit -n 32; exec \"$0\" compile *.comp --emit spirv -o out";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_shakedown")]).current_dir(folder.path());
    Ran::from(shell.output().unwrap()).exits(0);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), names.len());
}
