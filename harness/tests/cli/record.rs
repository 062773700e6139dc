//! `shakedown test --record`, and `shakedown reduce --report`.

use crate::Folder;
use crate::tools::MOCK;

const BUFFERS: &str = "\
# A draft.
[require]
GLSL >= 4.50  # a need

[compute shader]
layout(local_size_x = 1) in;  // one
layout(std430, binding = 0) buffer Io { int count; float x, y; };
layout(binding = 0) uniform atomic_uint counter;
void main() { count += 7; y = sqrt(x); atomicCounterIncrement(counter); }

[test]
atomic counters 1
ssbo 0 12
ssbo 0 subdata float 4 2.0
compute 1 1 1
# The first run.
  probe ssbo int 0 0 == 0  # the count
probe ssbo int 0 0 > 3
compute 1 1 1
probe ssbo int 0 0 == 0
probe ssbo float 0 4 >= 1
probe ssbo float 0 8 == 0
probe atomic counter 0 == 9
";

const DRAWING: &str = "\
[require]
GLSL >= 1.30
SIZE 2 2
[vertex shader passthrough]
[fragment shader]
void main() { gl_FragColor = vec4(gl_FragCoord.x < 1.0, 0.25, 0, 1); }
[test]
draw rect -1 -1 2 2
";

const AMBER: &str = "\
#!amber
SHADER compute roots GLSL
#version 450
layout(binding = 0) buffer Whole { ivec2 pair; };
layout(binding = 1) buffer Real { float a, b; };
void main() { pair = pair.yx * 2; a = sqrt(a); b = sqrt(b); }
END
BUFFER whole DATA_TYPE vec2<int32> DATA 1 2 END  # swapped
BUFFER real DATA_TYPE float DATA 2.0 3.0 END
PIPELINE compute mine
  ATTACH roots
  BIND BUFFER whole AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER real AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN mine 1 1 1
";

/// Records `text`, checks that the result passes and needs no more recording, and gives it with the warnings.
#[track_caller]
fn recorded(extension: &str, text: &str) -> (String, String) {
    let folder = Folder::with(&[(&format!("a.{extension}"), text)]);
    let ran = folder.run(&format!("test --record a.{extension} -o b.{extension}")).exits(0);
    assert!(ran.stdout.starts_with("recorded: "), "{}", ran.stdout);
    assert_eq!(folder.read(&format!("a.{extension}")), text);
    folder.expect(&format!("b.{extension}"), &[("pass", "")]);
    let result = folder.read(&format!("b.{extension}"));
    let again = folder.run(&format!("test --record b.{extension} -o -")).exits(0).says("unchanged");
    assert_eq!(again.stdout, result);
    (result, ran.stderr)
}

#[test]
fn only_wrong_probes_change_and_comments_and_line_endings_stay() {
    let (result, warnings) = recorded("shader_test", &BUFFERS.replace('\n', "\r\n"));
    assert_eq!((result.matches('\n').count(), &*warnings), (result.matches("\r\n").count(), ""));
    let result = result.replace("\r\n", "\n");
    let (start, rest) = result.split_once("probe ssbo float 0 8 >= 1.41").expect(&result);
    let expected = BUFFERS.split("probe ssbo float 0 8").next().unwrap();
    let expected =
        expected.replace("== 0  #", "== 7  #").replace("> 3", ">= 7").replace("== 0", "== 14");
    assert_eq!(start, expected);
    assert!(rest.contains("\nprobe ssbo float 0 8 <= 1.41"), "{rest}");
    assert!(rest.ends_with("\nprobe atomic counter 0 == 2\n"), "{rest}");
}

#[test]
fn pixels_that_differ_each_keep_a_probe() {
    for probe in ["probe all rgba 0 0 0 0\n", ""] {
        let (result, _) = recorded("shader_test", &format!("{DRAWING}{probe}"));
        assert!(result.starts_with(DRAWING), "{result}");
        for wrong in ["gl_FragCoord.x < 2.0", "gl_FragCoord.x < 0.0"] {
            let broken = result.replace("gl_FragCoord.x < 1.0", wrong);
            Folder::with(&[("a.shader_test", &broken)]).expect("a.shader_test", &[("fail", "red")]);
        }
    }
}

#[test]
fn an_amber_script_keeps_its_names_and_a_tolerance_that_will_do() {
    let probes = "EXPECT whole IDX 0 EQ 0 \\\n 0 # both\nEXPECT real IDX 0 TOLERANCE 0.01 EQ 0.0\nEXPECT real IDX 4 EQ 0.0\n";
    let (result, warnings) = recorded("amber", &format!("{AMBER}{probes}"));
    let lines = Vec::from_iter(result.strip_prefix(AMBER).expect(&result).lines());
    let starts = [
        "whole IDX 0 EQ 4 2 # both",
        "real IDX 0 TOLERANCE 0.01 EQ 1.41",
        "real IDX 4 GE 1.73",
        "real IDX 4 LE 1.73",
        "real IDX 4 NE nan",
    ];
    assert_eq!((lines.len(), &*warnings), (starts.len(), ""), "{result}");
    for (line, start) in lines.iter().zip(starts) {
        assert!(line.starts_with(&format!("EXPECT {start}")), "{line}");
    }
}

#[test]
fn an_amber_script_that_is_written_anew_says_so_and_keeps_its_comments() {
    let repeated = "REPEAT 2\nRUN mine 1 1 1\nEXPECT whole IDX 0 EQ 0 0\nEND\n";
    for (end, value) in [("", " EQ 4 2"), (repeated, " EQ 16 8")] {
        let (result, warnings) = recorded("amber", &format!("{AMBER}{end}"));
        assert!(
            warnings.contains("written anew")
                && result.contains("# swapped")
                && result.contains(value),
            "{result}"
        );
    }
}

#[test]
fn what_is_undefined_is_not_recorded_and_no_input_is_replaced() {
    let undefined = BUFFERS.replace("count += 7", "count = 7 / count");
    let folder =
        Folder::with(&[("all/a.shader_test", &undefined), ("all/more/b.shader_test", BUFFERS)]);
    let lines = folder.run("test --record all -o out --json").exits(1).json_lines();
    assert_eq!([&lines[0]["status"], &lines[1]["status"]], ["undefined", "recorded"]);
    assert!(!folder.path().join("out/a.shader_test").exists());
    assert!(folder.read("out/more/b.shader_test").contains("== 14"));
    folder.run("test --record all -o all").exits(2).says("would overwrite the input");
    folder.run("test --record all").exits(2).says("--output");
}

#[test]
fn reduce_writes_a_bug_report_for_a_target_and_for_a_script() {
    let shader = "#version 450\nout int a, b;\nvoid main() { a = 1; b = findMSB(a); }\n";
    let script = "\ngrep -q findMSB \"$1\" || exit $2\necho lost a bit >&2\nexit $3\n";
    let targets = format!("{MOCK}link = ['./tool', '{{input}}', '0', '1']\n");
    let folder = Folder::with_tool(&targets, script, &[("a.vert", shader)]);
    folder.run("reduce a.vert --target mock -j1 --report target.md").exits(0);
    let report = folder.read("target.md");
    for part in ["# `rejected in ", "mock 1.0", "lost a bit", "findMSB", "## Commands", "./tool "] {
        assert!(report.contains(part) && !report.contains("a = 1"), "no `{part}` in {report}");
    }
    let mut command = folder.command("reduce a.vert -j1 -o b.vert --report - --test");
    let report = crate::Ran::from(command.arg("grep -h findMSB").output().unwrap()).exits(0).stdout;
    assert!(
        report.contains(folder.read("b.vert").trim()) && report.contains("grep -h findMSB a.vert"),
        "{report}"
    );
    assert_eq!(
        report.split("## Reproducer").next().unwrap().matches("findMSB").count(),
        2,
        "{report}"
    );
    folder
        .run("reduce a.vert --target mock --report a.vert")
        .exits(2)
        .says("would overwrite the input");
    folder.run("reduce a.vert --target mock -o x --report x").exits(2).says("would both write");
}
