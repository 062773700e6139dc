use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::tools::compile_test;
use crate::{Folder, Ran, interrupt};

pub(crate) const MOCK: &str = "\
[targets.mock]
kind = 'command'
version = ['echo', 'mock 1.0']
check = ['./tool', '{input}']
";
const FRAGMENT: &str = "\
#version 330
// Lights one pixel.
#define GAIN 2.0
uniform float level;
in vec4 tint;
out vec4 color;
float twice(float x) { return x * GAIN; }
void main() {
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        if (level > 0.5) { sum += atan(twice(level)); } else { sum -= 1.0; }
    }
    color = tint * sum;
}
";
const VERTEX: &str = "\
#version 330
in vec4 position;
out vec4 tint;
void main() { tint = fract(position) + 1.0; gl_Position = position; }
";
const COMPUTE: &str = "\
[require]
GLSL >= 4.50

[compute shader]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Io { int given; int result; };
void main() {
  int divisor = 3;
  result = (given + 9) / divisor;
}

[test]
ssbo 0 8
ssbo 0 subdata int 0 6
compute 1 1 1
probe ssbo int 0 4 == 5
";

impl Folder {
    /// Writes `./test`, in which `$HERE` is this folder and `$SHAKEDOWN` the program.
    pub(crate) fn with_test(self, code: &str) -> Self {
        let (here, program) = (self.path().display(), env!("CARGO_BIN_EXE_shakedown"));
        let path = self.path().join("test");
        // Copied by a child, since a file that any thread has open for writing cannot be run.
        let text = format!("#!/bin/sh\nHERE='{here}' SHAKEDOWN='{program}'\n{code}\n");
        fs::write(path.with_extension("text"), text).unwrap();
        assert!(
            Command::new("cp")
                .arg(path.with_extension("text"))
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    fn wait_for(&self, name: &str) {
        let appears = (0..6000).any(|_| {
            sleep(Duration::from_millis(10));
            self.path().join(name).exists()
        });
        assert!(appears, "no {name}");
    }

    fn with_fifo(self, name: &str) -> Self {
        assert!(Command::new("mkfifo").arg(self.path().join(name)).status().unwrap().success());
        self
    }
}

#[test]
fn only_new_candidates_that_compile_are_tested_whatever_the_jobs() {
    let results = [1, 3].map(|jobs| {
        let folder = Folder::with(&[("a.frag", FRAGMENT), ("seen/.keep", "")]).with_test(
            r#"cmp a.frag "$1" && cp a.frag "$HERE/seen/$$.frag" && grep -q atan a.frag"#,
        );
        let ran = folder.run(&format!("reduce a.frag --test ./test -j {jobs} --json")).exits(0);
        let (summary, result) = (ran.json_lines().remove(0), folder.read("a.reduced.frag"));
        assert_eq!(folder.read("a.frag"), FRAGMENT);
        assert!(
            result.contains("atan") && summary["reduced"]["tokens"].as_u64() < Some(25),
            "{result}"
        );
        assert_eq!(summary["reduced"]["bytes"], result.len());

        let seen = fs::read_dir(folder.path().join("seen")).unwrap().map(|it| it.unwrap().path());
        let mut seen: Vec<_> = seen.filter(|path| path.metadata().unwrap().len() > 0).collect();
        assert!(folder.command("compile").args(&seen).output().unwrap().status.success());
        // The original may run twice, and the result does, to show a flaky test.
        let mut texts: Vec<_> = seen.drain(..).map(|it| fs::read_to_string(it).unwrap()).collect();
        texts.retain(|text| *text != FRAGMENT && *text != result);
        let count = texts.len();
        texts.sort();
        texts.dedup();
        assert!(count > 5 && texts.len() == count, "{} of {count} differ", texts.len());
        result
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn any_bytes_are_cut_down_to_what_matters() {
    let folder =
        Folder::with(&[]).with_test("od -An -tx1 \"$1\" | tr -d ' \\n' | grep -q 'ff.*7d'");
    fs::write(folder.path().join("a.frag"), b"void f( { x\xffy[0\0] = (1; } }\n#if\n").unwrap();
    folder.run("reduce a.frag --test ./test -o out").exits(0);
    assert_eq!(fs::read(folder.path().join("out")).unwrap(), b"\xff}");
}

#[test]
fn a_name_is_never_shell_code() {
    let name = "$(touch pwned) `touch pwned`;'.txt";
    let folder =
        Folder::with(&[(name, "a bug here"), ("sub/test", "")]).with_test(r#"grep -q "$1" "$2""#);
    for test in ["grep -q bug", r#"cat "$1" | grep -q bug"#, "./test bug"] {
        let ran = folder.command("reduce -o out --test").args([test, name]).output().unwrap();
        Ran::from(ran).exits(0);
        assert_eq!(folder.read("out"), "bug", "{test}");
    }
}

#[test]
fn a_kill_at_any_moment_leaves_files_that_fail_together() {
    let files = [("a.vert", VERTEX), ("a.frag", FRAGMENT), ("scratch/.keep", "")];
    // The reducer dies within a few milliseconds of the end of this test, so often while it writes.
    let code = r#"grep -q fract a.vert && grep -q atan a.frag || exit 1
        echo >>"$HERE/passed"
        [ "$(wc -l <"$HERE/passed")" -lt "$MOMENT" ] || touch "$HERE/now""#;
    for moment in 2..10 {
        let folder = Folder::with(&files).with_test(code);
        let mut command = folder.command("reduce a.vert a.frag --test ./test -j 2 -o out");
        command.env("MOMENT", moment.to_string()).env("TMPDIR", folder.path().join("scratch"));
        let mut child = command.spawn().unwrap();
        folder.wait_for("now");
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(
            folder.read("out/a.vert").contains("fract")
                && folder.read("out/a.frag").contains("atan")
        );
        folder.run("compile --link out/a.vert out/a.frag").exits(0);
    }
}

#[test]
fn a_test_that_hangs_is_ended_with_its_grandchildren() {
    // Reading the pipe ends only once no process has it open.
    let code = r#"grep -q bug "$1" && exit; [ -s "$1" ] || exit 1
        [ -e "$HERE/hung" ] && exit 1
        (sleep 600 >"$HERE/pipe" & wait) & touch "$HERE/hung"; wait"#;
    for is_interrupted in [false, true] {
        let folder = Folder::with(&[("a.txt", "a bug here")]).with_test(code).with_fifo("pipe");
        let timeout = if is_interrupted { "1h" } else { "3s" };
        let arguments = format!("reduce a.txt --test ./test -j 1 --json --timeout {timeout}");
        let child = folder.command(&arguments).spawn().unwrap();
        let mut pipe = File::open(folder.path().join("pipe")).unwrap();
        if is_interrupted {
            interrupt(&child);
        }
        pipe.read_to_end(&mut Vec::new()).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
        assert_eq!(ran.json_lines()[0]["finished"], !is_interrupted);
        assert!(folder.read("a.reduced.txt").contains("bug"));
    }
}

#[test]
fn a_useless_test_is_named_as_such() {
    let once = r#"grep -q bug "$1" && mkdir "$HERE/ran""#;
    let once_each =
        r#"grep -q bug "$1" && { cmp "$1" "$HERE/a.txt" || mkdir "$HERE/$(cksum <"$1")"; }"#;
    for (code, message) in [
        (
            "echo no such luck; exit 3",
            "not interesting: the test ended with exit status: 3\nno such luck",
        ),
        ("./helper", "other files need full paths"),
        (r#"grep -q bug "$HERE/a.txt""#, "also passes on an empty file"),
        (once, "flaky: the input was interesting at first"),
        (once_each, "flaky: the result, a.reduced.txt, was interesting at first"),
    ] {
        let folder = Folder::with(&[("a.txt", "a bug here")]).with_test(code);
        assert_eq!(folder.run("reduce a.txt --test ./test").exits(2).says(message).stdout, "");
    }
}

#[test]
fn wrong_usage_changes_nothing() {
    let wrong_probe = COMPUTE.replace("== 5", "== 6");
    let accepted = "// [config]\n// expect_result: fail\n// [end config]\nvoid main() {}\n";
    let folder = Folder::with(&[
        ("a.frag", FRAGMENT),
        ("a.vert", VERTEX),
        ("sub/a.frag", ""),
        ("a.glsl", ""),
        ("wrong.shader_test", &wrong_probe),
        ("accepted.vert", accepted),
    ]);
    let folder = folder.with_test("test -s a.frag");
    symlink("a.frag", folder.path().join("soft")).unwrap();
    fs::hard_link(folder.path().join("a.frag"), folder.path().join("hard")).unwrap();
    for (arguments, cause) in [
        ("a.frag", "--target"),
        ("a.frag --test ./test -o a.frag", "would overwrite the input a.frag"),
        ("a.frag --test ./test -o soft", "would overwrite the input a.frag"),
        ("a.frag --test ./test -o hard", "would overwrite the input a.frag"),
        ("a.frag --test ./test -o .", "would overwrite the input a.frag"),
        ("a.frag --test ./test -o test", "would overwrite the input ./test"),
        ("a.frag --test ./test&&true -o test", "would overwrite the input ./test"),
        ("a.frag --test true<a.vert -o a.vert", "would overwrite the input a.vert"),
        ("a.frag a.vert --test ./test -o sub/..", "would overwrite"),
        ("a.vert a.glsl --test ./test -o sub", "a folder of their own"),
        ("a.frag sub/../a.frag --test ./test", "a.frag is given twice"),
        ("a.frag --test a.vert", "not executable"),
        ("a.frag --test ./test --guard", "does not implement a fragment shader"),
        ("a.glsl --target self", "--stage"),
        ("a.frag --target self", "not interesting: `self` gives `pass`"),
        ("wrong.shader_test --target self", "the test itself may be wrong"),
        ("accepted.vert --target self", "still invalid"),
    ] {
        folder.run(&format!("reduce {arguments}")).exits(2).says(cause);
        assert_eq!(folder.read("a.frag"), FRAGMENT);
    }
}

#[test]
fn the_guard_keeps_a_test_defined_and_its_probes_true() {
    let code = r#"grep -q / "$1" && grep -q '^probe' "$1" && grep -q '^compute' "$1" || exit 1
        cp "$1" "$HERE/seen/$$.shader_test""#;
    let folder = Folder::with(&[("a.shader_test", COMPUTE), ("seen/.keep", "")]).with_test(code);
    folder.run("reduce a.shader_test --test ./test --guard").exits(0);
    assert!(folder.read("a.reduced.shader_test").len() < COMPUTE.len() - 60);
    assert!(folder.run("test seen --target reference").exits(0).stdout.ends_with(" 0 skipped\n"));

    let undefined = COMPUTE.replace("= 3", "= given - 6");
    let folder = Folder::with(&[("a.shader_test", &undefined), ("seen/.keep", "")]).with_test(code);
    folder.run("reduce a.shader_test --test ./test --guard").exits(2).says("undefined: line");
    folder.run("reduce a.shader_test --target reference").exits(0).says("keeping: undefined");
    folder.run("test a.reduced.shader_test --target reference").exits(1);
}

#[test]
fn a_rejected_shader_keeps_its_error_and_can_be_filed() {
    let source = FRAGMENT.replace("sum -= 1.0", "break; continue; level = 1.0");
    let config = "/* [config]\n * expect_result: pass\n * [end config] */\n";
    let folder = Folder::with(&[
        ("plain.frag.glsl", &source),
        ("config.frag", &format!("{config}{source}")),
        ("regressions/.keep", ""),
    ]);
    let ran = folder.run("reduce plain.frag.glsl --target self").exits(0).says("rejected in check");
    assert!(ran.stdout.starts_with("plain.reduced.frag.glsl: "), "{}", ran.stdout);
    assert!(folder.read("plain.reduced.frag.glsl").len() < 50);
    folder.run("compile plain.reduced.frag.glsl").exits(1).says("uniform");
    folder.run("reduce config.frag --target self").exits(0);

    let kept = folder.run("keep plain.reduced.frag.glsl --name plain").exits(0);
    assert_eq!(
        kept.says("will not ask that it compiles").stdout,
        "regressions/compiler/plain.source_test\n"
    );
    assert_eq!(folder.run("test regressions").exits(0).stdout, "1 passed, 0 failed, 0 skipped\n");
    folder.run("keep config.reduced.frag --name front/config").exits(0).says("fails until");
    folder.run("test regressions/front/config.frag").exits(1);
}

#[test]
fn only_what_a_correct_compiler_passes_is_filed() {
    let folder = Folder::with(&[
        ("a.vert", VERTEX),
        ("a.frag", FRAGMENT),
        ("bucket/original.shader_test", ""),
        ("bucket/reduced.shader_test", COMPUTE),
        ("skip.shader_test", &format!("{COMPUTE}juggle\n")),
        ("wrong.shader_test", &COMPUTE.replace("== 5", "== 6")),
        ("regressions/.keep", ""),
    ]);
    folder.run("keep a.vert a.frag --name pair").exits(0);
    folder.run("keep bucket --name upstream/sum.shader_test").exits(0);
    assert_eq!(folder.read("regressions/upstream/sum.shader_test"), COMPUTE);
    for (arguments, cause) in [
        ("bucket --name pair", "exists"),
        ("bucket --name ../up", "below regressions"),
        ("bucket --name a --regressions nowhere", "no folder nowhere"),
        ("skip.shader_test --name a", "juggle"),
        ("wrong.shader_test --name a", "could never pass"),
    ] {
        folder.run(&format!("keep {arguments}")).exits(2).says(cause);
    }
    assert_eq!(folder.run("test regressions").exits(0).stdout, "2 passed, 0 failed, 0 skipped\n");
}

#[test]
fn an_artifact_is_reduced_as_its_test() {
    let files = [("builtin_const/crash-1", &*"Any bytes at all will do. 0189".repeat(9))];
    let folder = Folder::with_tool(MOCK, "\ngrep -q main \"$1\" && kill -SEGV $$", &files);
    folder.run("reduce builtin_const/crash-1 --target mock").exits(0).says("crash in compile");
    let result = "builtin_const/crash-1.reduced.shader_test";
    assert!(folder.read(result).lines().count() < 10, "{}", folder.read(result));
    folder.run(&format!("test {result} --target mock")).exits(1);
    folder.run(&format!("test {result}")).exits(0);
}

#[test]
fn an_accepted_shader_stays_invalid() {
    let test =
        compile_test("fail", &FRAGMENT.replace("#version 330", "").replace("sum -=", "level -="));
    let folder = Folder::with_tool(MOCK, "\nexit 0", &[("a.frag", &test)]);
    folder.run("reduce a.frag --target mock").exits(0).says("accepted in compile");
    assert!(!folder.read("a.reduced.frag").contains("atan"));
    folder.run("compile a.reduced.frag").exits(1).says("uniform");
}

#[test]
fn a_campaign_reduces_its_finding_and_keeps_it_when_interrupted() {
    // Its fifth run is a candidate, after the campaign's three and that of the original.
    let tool = r#"
        echo >>runs; [ "$(wc -l <runs)" = "$STALL" ] && touch stalled && sleep 600
        grep -q main "$1" && kill -SEGV $$"#;
    for is_interrupted in [false, true] {
        let folder = Folder::with_tool(MOCK, tool, &[]);
        let mut command = folder.command("fuzz --target mock --profile const --seed 1 --count 1 -j 1 --timeout 1h --reduce-time 1h --json");
        let child = command.env("STALL", if is_interrupted { "5" } else { "" }).spawn().unwrap();
        if is_interrupted {
            folder.wait_for("stalled");
            interrupt(&child);
        }
        let summary = Ran::from(child.wait_with_output().unwrap()).exits(1).json_lines().remove(0);
        let bucket = summary["buckets"][0]["folder"].as_str().unwrap();
        let [original, reduced] =
            ["original", "reduced"].map(|it| folder.read(&format!("{bucket}/{it}.shader_test")));
        assert_eq!(reduced.len() < original.len() / 4, !is_interrupted, "{reduced}");
        folder.run(&format!("test {bucket}/reduced.shader_test --target mock")).exits(1);
    }
}

/// What the script `code` reduces `test` to. Each candidate that it is shown must pass on `self`.
fn reduce_through_true_tests(test: &str, code: &str) -> String {
    let code = format!(r#"cp "$1" "$HERE/seen/$$.shader_test"; {code}"#);
    let folder = Folder::with(&[("a.shader_test", test), ("seen/.keep", "")]).with_test(&code);
    folder.run("reduce a.shader_test --test ./test --guard").exits(0);
    let verdicts = folder.run("test seen --json").json_lines();
    let failed: Vec<_> = verdicts.iter().filter(|line| line["status"] != "pass").collect();
    assert_eq!(failed.len(), 1, "only the empty file may fail: {failed:?}");
    folder.read("a.reduced.shader_test")
}

#[test]
fn expectations_of_linking_stay_true() {
    let test = "\
[require]\nGLSL >= 4.50\n
[vertex shader]
in mat2 turn;
layout(location = 3) in vec4 fixed_place;
in vec4 position[2];
layout(std140) uniform Light { vec3 axis; float level; vec2 unused; };
void main() { gl_Position = position[1] * level; }\n
[test]
# shakedown expect vert.in position location=4
# shakedown expect uniform level offset=12
link success\n";
    let code = r#"grep -q 'position location=' "$1" && grep -q offset= "$1""#;
    let result = reduce_through_true_tests(test, code);
    assert!(result.contains("position location=0") && result.contains("offset=0"), "{result}");
}

#[test]
fn the_location_of_a_part_of_a_uniform_is_recomputed() {
    for (part, location) in [("lamps[1].turns[0]", 14), ("lamps[1].beam.width", 18)] {
        let test = format!(
            "[require]\nGLSL >= 4.50\n[vertex shader]
struct Beam {{ vec3 axis; float width; }};
struct Lamp {{ vec2 spare[2]; mat2 turns[3]; Beam beam; }};
layout(location = 5) uniform Lamp lamps[2];
void main() {{ gl_Position = vec4(atan(lamps[1].beam.width), lamps[1].turns[2][0], 1); }}
[test]\n# shakedown expect uniform {part} location={location}\nlink success\n"
        );
        let code = format!(r#"grep -qF 'uniform {part} location=' "$1""#);
        let result = reduce_through_true_tests(&test, &code);
        assert!(!result.contains("atan") && !result.contains("spare"), "{result}");
        assert!(!result.contains(&format!("location={location}")), "{result}");
    }
}

#[test]
fn a_program_that_should_link_keeps_what_its_error_names() {
    let folder = Folder::with(&[
        (
            "a.vert",
            &VERTEX
                .replace("vec4 tint", "vec4 spare; out vec3 tint")
                .replace("fract(position)", "position.xyz"),
        ),
        ("a.frag", FRAGMENT),
    ]);
    folder.run("reduce a.vert a.frag --target self").exits(0).says("rejected in link");
    let (vertex, fragment) = (folder.read("reduced/a.vert"), folder.read("reduced/a.frag"));
    assert!(vertex.contains("vec3 tint") && fragment.contains("vec4 tint"), "{vertex}{fragment}");
    assert!(!vertex.contains("spare") && !fragment.contains("sum"), "{vertex}{fragment}");
}

#[test]
fn what_must_not_link_stays_in_use() {
    let config = format!("{MOCK}link = ['./tool', '{{input}}']\n");
    let (output, input) = ("layout(location = 0) out vec2 a[2]", "layout(location = 0) in");
    for (first, second, read) in [
        (output, format!("{input} vec3 b[2]"), "b[1].x"),
        (output, format!("{input} B {{ vec3 m; }} b"), "b.m.x"),
        ("uniform float b", "uniform int b".to_owned(), "b"),
    ] {
        let test = format!(
            "[require]\nGLSL >= 4.50\n[vertex shader]\n{first};\nvoid main() {{}}\n\
             [fragment shader]\n{second};\nvoid main() {{ gl_FragDepth = {read}; }}\n\
             [test]\nlink error\n"
        );
        let folder = Folder::with_tool(&config, "\nexit 0", &[("a.shader_test", &test)]);
        folder.run("reduce a.shader_test --target mock").exits(0).says("accepted in");
        let result = folder.read("a.reduced.shader_test");
        let fragment = result.split_once("[fragment shader]").unwrap().1;
        assert!(!fragment.contains("main() {}"), "{result}");
    }
}

#[test]
fn a_program_that_must_not_link_keeps_its_one_fault() {
    let object = |stage: &str, packing: &str, body: &str| {
        format!(
            "[{stage} shader]\nstruct S {{ ivec3 spare; float level; }};\n\
             layout({packing}) buffer B {{ vec2 idle; S s; }};\n{body}\n"
        )
    };
    let test = format!(
        "[require]\nGLSL >= 4.50\n{}{}{}[test]\n# shakedown breaks block-packing\nlink error\n",
        object("fragment", "std140", "float f() { return s.level; }"),
        object("fragment", "std430", "float f(); void main() { gl_FragDepth = f() + s.level; }"),
        "[vertex shader]\nvoid main() { gl_Position = vec4(1); }\n",
    );
    let config = format!("{MOCK}link = ['./tool', '{{input}}']\n");
    let folder = Folder::with_tool(&config, "\nexit 0", &[("a.shader_test", &test)]);
    folder.run("reduce a.shader_test --target mock").exits(0).says("accepted in");
    let result = folder.read("a.reduced.shader_test");
    assert!(result.contains("breaks block-packing") && !result.contains("vec"), "{result}");
    assert!(result.contains("main"), "{result}");
    assert!(result.contains("return") || result.contains("gl_FragDepth"), "unused:\n{result}");
    folder.run("test a.reduced.shader_test").exits(0);
}

#[test]
fn a_crash_does_not_keep_a_fault_of_linking_that_it_can_do_without() {
    let test = "[require]\nGLSL >= 4.50\n[vertex shader]\nuniform int u; void main() {}\n\
        [fragment shader]\nuniform float u; void main() { gl_FragDepth = atan(u); }\n\
        [test]\n# shakedown breaks uniform-type\nlink error\n";
    let config = format!("{MOCK}link = ['./tool', '{{input}}']\n");
    let tool = "\ngrep -q atan \"$@\" && kill -SEGV $$; exit 0";
    let folder = Folder::with_tool(&config, tool, &[("a.shader_test", test)]);
    folder.run("reduce a.shader_test --target mock").exits(0).says("crash in");
    let result = folder.read("a.reduced.shader_test");
    assert!(!["vertex", "link error", "breaks"].iter().any(|it| result.contains(it)), "{result}");
    folder.run("test a.reduced.shader_test").exits(0);
}

#[test]
fn a_rejected_program_still_says_that_it_links() {
    let config = format!("{MOCK}link = ['./tool', '{{input}}']\n");
    let tool = "\ngrep -q divisor \"$@\" && echo error && exit 1; exit 0";
    let folder = Folder::with_tool(&config, tool, &[("a.shader_test", COMPUTE)]);
    folder.run("reduce a.shader_test --target mock").exits(0).says("rejected in");
    let result = folder.read("a.reduced.shader_test");
    assert!(result.ends_with("[test]\nlink success\n"), "{result}");
}

#[test]
fn a_test_of_glsl_es_stays_one() {
    let test =
        "[require]\nGL ES >= 3.0\nGLSL ES >= 3.00\n[vertex shader]\n// bug\nvoid main() {}\n";
    let folder = Folder::with(&[("a.shader_test", test)]).with_test(
        r#"grep -q bug "$1" && "$SHAKEDOWN" test "$1" --json | grep -q 'fragment shader'"#,
    );
    folder.run("reduce a.shader_test --test ./test").exits(0);
    let result = folder.read("a.reduced.shader_test");
    assert!(result.contains("GL ES >= 3.0\nGLSL ES >= 3.00"), "{result}");
}

#[test]
fn edits_are_renumbered_as_their_shader_shrinks() {
    let test = "\
// target: --a-setting
cfg_test 1
shader compute 450
fn @unused() { b0: }
fn @f() { b0: %0: int = add 1, 2 if true { b1: } else { b2: } b3: loop { b4: %1: int = mul %0, 3 break } b5: }
edit @f
insert_loop end:b1
extract start:b1 end:b1
extract before:%1 after:%1
remove_jump b6
reinsert r1 start:b6
";
    let code = r#"grep -q mul "$1" && grep -q ^reinsert "$1" && "$SHAKEDOWN" test -j 1 "$1""#;
    let folder = Folder::with(&[("a.cfg_test", test)]).with_test(code);
    folder.run("reduce a.cfg_test --test ./test").exits(0);
    let result = folder.read("a.reduced.cfg_test");
    assert!(
        result.starts_with("// target: --a-setting\n") && !result.contains("unused"),
        "{result}"
    );
    assert!(
        result.ends_with("edit @f\nextract before:%0 after:%0\nreinsert r0 start:b0\n"),
        "{result}"
    );
}

#[test]
fn an_earlier_result_outlives_a_reduction_that_cannot_begin() {
    let folder = Folder::with(&[("a.frag", FRAGMENT)]).with_test("grep -q tint a.frag");
    folder.run("reduce a.frag --test ./test").exits(0);
    let (earlier, folder) =
        (folder.read("a.reduced.frag"), folder.with_test("grep -q atan a.frag"));
    for arguments in ["false", "true", "./test --guard"] {
        folder.run(&format!("reduce a.frag --test {arguments}")).exits(2);
        assert_eq!(folder.read("a.reduced.frag"), earlier, "{arguments}");
    }
    folder.run("reduce a.frag --test ./test").exits(0);
    folder.run("reduce a.frag --test ./test -o new/").exits(0);
    assert_eq!(folder.read("a.reduced.frag"), folder.read("new/a.frag"));
}

#[test]
fn a_script_that_cannot_start_is_explained() {
    let folder = Folder::with(&[("a.txt", "a bug"), ("dos", "#!/bin/sh\r\ntrue\r\n")]);
    fs::set_permissions(folder.path().join("dos"), fs::Permissions::from_mode(0o755)).unwrap();
    for (test, cause) in [
        ("./dos", "ends in CRLF"),
        ("cat dos", "other files need full paths"),
        ("grep bug$", "no path is added"),
    ] {
        let ran = folder.command("reduce a.txt --test").arg(test).output().unwrap();
        Ran::from(ran).exits(2).says(cause);
    }
}

#[test]
fn vulkan_glsl_gets_the_typed_steps_and_stays_valid() {
    let shader = "\
#version 450
layout(push_constant) uniform Push { float gain; vec2 at; };
layout(set = 1, binding = 0) uniform texture2D picture;
layout(set = 1, binding = 1) uniform sampler linear;
layout(location = 0) out vec4 color;
void main() { color = gain * texture(sampler2D(picture, linear), at); }
";
    let folder = Folder::with(&[("a.frag", shader)]).with_test("grep -q push_constant a.frag");
    folder.run("reduce a.frag --test ./test --guard").exits(2).says("Vulkan GLSL");
    let ran = folder.run("reduce a.frag --test ./test --json").exits(0);
    assert!(ran.json_lines()[0]["reduced"]["tokens"].as_u64() < Some(20));
    folder.run("compile --target-env vulkan a.reduced.frag").exits(0);
}

#[test]
fn a_comment_is_found_among_many_functions() {
    let function = |number: usize| {
        let callee = number / 2;
        format!(
            "// note{number}.\nfloat f{number}(float x) {{\n  if (x > 1.0) {{\n    x = f{callee}(x);\n  }}\n  return x;\n}}\n"
        )
    };
    let functions: String = (1..200).map(function).collect();
    let shader = format!("float f0(float x) {{ return x; }}\n{functions}");
    let folder = Folder::with(&[("a.frag", &shader)]).with_test("grep -qF note77. a.frag");
    folder.run("reduce a.frag --test ./test").exits(0);
    assert_eq!(folder.read("a.reduced.frag").trim(), "// note77.");
}

#[test]
fn a_shader_that_may_be_invalid_is_not_reduced_for_being_rejected() {
    let test = compile_test("pass", "void main() { absent(); }");
    let folder = Folder::with_tool(MOCK, "\necho error; exit 1", &[("a.frag", &test)]);
    folder.run("reduce a.frag --target mock").exits(2).says("it may be invalid");
}

#[test]
fn a_shader_keeps_its_version_line_while_it_counts_lines() {
    let test = crate::tools::PRODUCT
        .replace("shader]\n", "shader]\n#version 450\n")
        .replace("*= factor", "= __LINE__")
        .replace("== 42", "== 5");
    let folder = Folder::with(&[("a.shader_test", &test)]).with_test("grep -q __LINE__ \"$1\"");
    folder.run("reduce a.shader_test --test ./test --guard").exits(0);
    assert!(folder.read("a.reduced.shader_test").contains("#version"));
}

#[test]
fn a_rejected_case_keeps_the_line_numbers_that_make_it_valid() {
    let test = "[require]\nGLSL >= 4.50\n[vertex shader]\n#version 450\n\
                int a, b[3 - __LINE__];\nint idle;\nvoid main() {}\n[test]\nlink success\n";
    let config = format!("{}link = ['./tool', '{{input}}']", crate::tools::MOCK);
    let script = "\n! grep -q __LINE__ \"$1\"";
    let folder = Folder::with_tool(&config, script, &[("a.shader_test", test)]);
    folder.run("reduce a.shader_test --target mock --timeout 1h").exits(0);
    let reduced = folder.read("a.reduced.shader_test");
    assert!(reduced.contains("#version") && !reduced.contains("idle"), "{reduced}");
}
