//! A reduced case stays a true report, and a reduction that falls short says so.

use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::reduce::MOCK;
use crate::tools::compile_test;
use crate::{Folder, Ran};

const CONDITIONAL: &str = "\
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Io { uint words[4]; int total; };
void main() {
    int limit = 4;
    total = 7 * limit;
#if WIDE
    for (int i = 0; i < limit; i++) total += bitCount(words[i]);
#endif
}
";
const WIDE_LOOP: &str =
    r#""$SHAKEDOWN" compile "$1" -DWIDE --emit preprocessed | grep -Ezq '(for|while).*bitCount'"#;

const COUNTS_LINES: &str = "\
[require]
GL COMPAT >= 4.5
GLSL >= 4.50
GL_ARB_gpu_shader5

[compute shader]
#version 450
#extension GL_ARB_gpu_shader5 : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Io { int first; int second; int line; };
uniform int bias;

void main() {
    first = bias;

#ifdef GL_core_profile
    second = 2;
#endif
    line = __LINE__;
}

[test]
ssbo 0 16
uniform int bias 1
compute 1 1 1
probe ssbo int 0 0 == 1
probe ssbo int 0 8 == 13
";

const MUST_NOT_COMPILE: &str = "\
/* [config]
 * expect_result: fail
 * glsl_version: 3.30
 * check_link: false
 * [end config] */
#version 330
uniform float level; // précis
void main() { level = 1.0; }
";

impl Folder {
    /// The summary of a reduction that has a result.
    #[track_caller]
    pub(crate) fn reduce(&self, arguments: &str) -> Value {
        self.run(&format!("reduce {arguments} -j 1 --json")).exits(0).json_lines().remove(0)
    }
}

/// The result of a reduction that finishes, with `code` as its script.
#[track_caller]
fn reduced(name: &str, text: &str, code: &str, options: &str) -> String {
    let folder = Folder::with(&[(name, text)]).with_test(code);
    let summary = folder.reduce(&format!("{name} --test ./test -o out {options}"));
    assert_eq!(summary["finished"], true, "{summary}");
    folder.read("out")
}

/// Likewise for one that gives up, for a reason that has `cause` in it.
#[track_caller]
fn given_up(name: &str, text: &str, code: &str, options: &str, cause: &str) -> String {
    let folder = Folder::with(&[(name, text)]).with_test(code);
    let ran = folder.run(&format!("reduce {name} --test ./test -o out -j 1 --json {options}"));
    let summary = ran.exits(0).says(cause).json_lines().remove(0);
    assert!(summary["finished"] == false && summary["gave_up"][0].is_string(), "{summary}");
    folder.read("out")
}

#[test]
fn the_guard_sees_the_code_that_a_given_macro_selects() {
    let result = reduced("a.comp", CONDITIONAL, WIDE_LOOP, "--guard -DWIDE");
    assert!(result.contains("bitCount") && !result.contains('7'), "{result}");
    let test = format!(
        "[require]\nGLSL >= 4.50\n[compute shader]\n{}\n[test]\nssbo 0 64\ncompute 1 1 1\n",
        result.replace("WIDE", "1")
    );
    let ran = Folder::with(&[("a.shader_test", &test)]).run("test . --target reference --json");
    assert_eq!(ran.exits(0).json_lines()[0]["status"], "pass", "{result}");
}

#[test]
fn the_guard_leaves_alone_a_case_that_needs_code_which_it_cannot_see() {
    let result = given_up("a.comp", CONDITIONAL, WIDE_LOOP, "--guard", "a condition on WIDE");
    assert_eq!(result, CONDITIONAL);

    let test = COUNTS_LINES.replace("GL_core_profile", "GL_VENDOR_magic");
    let result = given_up("a.shader_test", &test, "grep -q magic \"$1\"", "--guard", "magic");
    assert_eq!(result, test);
}

#[test]
fn unseen_code_that_the_failure_can_do_without_is_no_obstacle() {
    let shader = format!("{CONDITIONAL}// remark\n");
    for word in ["local_size_x", "remark"] {
        let result = reduced("a.comp", &shader, &format!("grep -q {word} \"$1\""), "--guard");
        assert!(!result.contains("bitCount") && !result.contains("limit"), "{result}");
    }
}

#[test]
fn the_guard_is_never_silently_off() {
    let section = COUNTS_LINES.replace("[test]", "[fragment program]\n!!ARBfp1.0\n[test]");
    let files =
        [("a.txt", "bug"), ("b.txt", ""), ("a.shader_test", "bug"), ("b.shader_test", &section)];
    let folder = Folder::with(&files).with_test("test -s \"$1\"");
    for input in ["a.txt b.txt", "a.shader_test", "b.shader_test"] {
        folder.run(&format!("reduce {input} --test ./test --guard")).exits(2).says("cannot vouch");
    }
}

#[test]
fn a_target_gets_the_macros_in_its_shaders() {
    let shader = "#version 330\nuniform float u;\nvoid main() {\n#if N == 2\nu = 1.0;\n#endif\n}\n";
    let folder = Folder::with(&[("a.frag", shader), ("a.shader_test", COUNTS_LINES)]);
    folder.run("reduce a.frag --target self").exits(2).says("not interesting");
    folder.run("reduce a.frag --target self -D N=2").exits(0);
    folder.run("compile a.reduced.frag").exits(1).says("uniform");
    folder.run("reduce a.frag --target self -D=2").exits(2).says("bad `-D`");
    folder.run("reduce a.shader_test --target self -DN").exits(2).says("as it stands");
}

/// Only text can be cut from it, since the script needs a macro.
fn counting_lines() -> String {
    let code = r#"grep -q '= __LINE__' "$1" && grep -q '^probe.* [1-9][0-9]*$' "$1""#;
    reduced("a.shader_test", COUNTS_LINES, code, "--guard")
}

#[test]
fn a_probed_block_keeps_its_layout_and_loses_its_idle_members() {
    let result = counting_lines();
    assert!(result.contains("std430") && result.contains("probe ssbo int 0 0 "), "{result}");
    let idle = ["first", "second", "bias", "#if", "\n\n\n"];
    assert!(!idle.iter().any(|it| result.contains(it)), "{result}");

    let result = reduced("a.shader_test", COUNTS_LINES, "grep -q ^probe \"$1\"", "--guard");
    assert!(result.contains("std430"), "even one member may lie anywhere: {result}");
}

#[test]
fn several_outputs_keep_their_locations() {
    let test = "[require]\nGLSL >= 4.50\n[vertex shader passthrough]\n[fragment shader]\n\
        layout(location = 0) out vec4 a;\nlayout(location = 1) out vec4 b;\n\
        void main() { a = vec4(1); b = vec4(0); }\n\
        [test]\ndraw rect -1 -1 2 2\nprobe rgba 0 0 1 1 1 1\n";
    let code = r#"[ "$(grep -c 'out ' "$1")" = 2 ] && grep -q ^probe "$1""#;
    let result = reduced("a.shader_test", test, code, "--guard");
    assert_eq!(result.matches("location").count(), 2, "{result}");
}

#[test]
fn a_probe_of_a_tiny_number_is_as_strict_in_piglit() {
    let test = "[require]\nGLSL >= 4.50\n[compute shader]\nlayout(local_size_x = 1) in;\n\
        layout(std430) buffer B { double d; };\nvoid main() { d = 1e-20lf; }\n\
        [test]\nssbo 0 16\ncompute 1 1 1\nprobe ssbo double 0 0 == 1e-20\n";
    let result = reduced("a.shader_test", test, r#"grep -q '^probe.*1e-20' "$1""#, "--guard");
    assert!(result.ends_with(" >= 1e-20\nprobe ssbo double 0 0 <= 1e-20\n"), "{result}");
}

/// The script needs a comment, so that text is cut down to single bytes.
fn cut_to_bytes() -> String {
    reduced("a.frag", MUST_NOT_COMPILE, r#"LC_ALL=C grep -q "$(printf 'r\303')" "$1""#, "")
}

#[test]
fn cutting_text_spares_what_piglit_reads() {
    let result = cut_to_bytes();
    let config = "// [config]\n// expect_result: fail\n// glsl_version: 3.30\n\
        // check_link: false\n// [end config]\n";
    assert!(result.starts_with(config) && result.contains("#version 330"), "{result}");
    assert!(result.contains('é') && !result.contains("main"), "{result}");

    let result = counting_lines();
    assert!(result.starts_with("[require]\nGL COMPAT >= 4.5\nGLSL >= 4.50\n\n"), "{result}");
}

#[test]
#[ignore = "needs piglit, Python and an OpenGL driver"]
fn piglit_reads_and_runs_reduced_cases() {
    let piglit = env::var("PIGLIT_DIR").expect("PIGLIT_DIR names piglit's folder");
    let es = "[require]\nGL ES >= 3.0\nGLSL ES >= 3.00\n[vertex shader]\n#version 300 es\n\
        void main() {}\n[fragment shader]\n#version 300 es\nvoid main() {} // bug\n\
        [test]\nlink success\n";
    let es = reduced("a.shader_test", es, r#"grep -q bug "$1" && "$SHAKEDOWN" test "$1""#, "");
    let folder = Folder::with(&[]);
    // piglit's own parsers give the command that it would run.
    let run = "import subprocess, sys\n\
        from framework.test import glsl_parser_test, shader_test\n\
        is_script = sys.argv[1].endswith('.shader_test')\n\
        kind = shader_test.ShaderTest if is_script else glsl_parser_test.GLSLParserTest\n\
        sys.exit(subprocess.call(kind.new(sys.argv[1]).command))";
    for (name, text) in
        [("a.frag", cut_to_bytes()), ("a.shader_test", counting_lines()), ("es.shader_test", es)]
    {
        let path = folder.path().join(name);
        fs::write(&path, &text).unwrap();
        let mut python = Command::new("/usr/bin/python3");
        python.args(["-B", "-c", run]).arg(path).env("PYTHONPATH", &piglit);
        python.env("PIGLIT_PLATFORM", "surfaceless_egl").current_dir(folder.path());
        let Ran { stdout, stderr, .. } = python.output().unwrap().into();
        assert!(stdout.contains(r#""result": "pass""#), "{text}\n{stdout}{stderr}");
    }
}

const ARC: &str = "uniform float u;\nvoid main() { gl_FragDepth = atan(u) + 2.0; }\n";

#[test]
fn one_time_out_is_not_taken_for_the_failure_or_for_its_absence() {
    // The original and one of the candidates each stall once.
    let tool = r#"
        grep -q atan "$1" || exit 0
        if grep -q '2\.0' "$1"; then mark=large; else mark=small; fi
        mkdir $mark 2>/dev/null && exec sleep 600
        kill -SEGV $$"#;
    let folder = Folder::with_tool(MOCK, tool, &[("a.frag", &compile_test("pass", ARC))]);
    let summary = folder.reduce("a.frag --target mock --timeout 2s");
    let result = folder.read("a.reduced.frag");
    assert!(summary["signature"].as_str().unwrap().starts_with("crash"), "{summary}");
    assert!(summary["finished"] == true && !result.contains("2.0"), "{result}");
}

#[test]
fn a_hang_does_not_shrink_to_a_case_that_is_only_slow() {
    let tool = r#"
        grep -q atan "$1" && exec sleep 600
        grep -q main "$1" && sleep 0.45; exit 0"#;
    let folder = Folder::with_tool(MOCK, tool, &[("a.frag", &compile_test("pass", ARC))]);
    folder.reduce("a.frag --target mock --timeout 300ms");
    let result = folder.read("a.reduced.frag");
    assert!(result.contains("atan") && !result.contains("2.0"), "{result}");
}

#[test]
fn a_case_that_passed_by_chance_does_not_stay_on_disk() {
    let code = r#"grep -q bug "$1" || { [ -s "$1" ] && mkdir "$HERE/chance"; }"#;
    let folder = Folder::with(&[("a.txt", "one\ntwo\nbug\nthree\n")]).with_test(code);
    folder.run("reduce a.txt --test ./test -j 1").exits(2).says("An earlier case");
    assert!(folder.read("a.reduced.txt").contains("bug"));
}

fn sum_of(terms: usize) -> String {
    let term = |at| if at == terms / 2 { "+sign(v[0])".into() } else { format!("+v[{at}]") };
    let sum: String = (1..terms).map(term).collect();
    format!("#version 450\nbuffer B {{ int v[]; }};\nvoid main() {{ v[0] = v[0]{sum}; }}\n")
}

#[test]
fn a_sum_of_any_length_comes_down_to_its_one_term() {
    let result = reduced("a.vert", &sum_of(700), "grep -q sign \"$1\"", "");
    assert!(!result.contains(['+', '[']), "{result}");
}

#[test]
fn a_table_is_halved_down_to_the_entry_that_matters() {
    let entries = Vec::from_iter((0..3000).map(|entry| entry.to_string())).join(", ");
    let shader = format!(
        "#version 450\nconst int table[3000] = int[3000]({entries});\n\
         void main() {{ gl_PointSize = table[gl_VertexID]; }}\n"
    );
    let folder = Folder::with(&[("a.vert", &shader)]).with_test("grep -qw 1234 \"$1\"");
    let summary = folder.reduce("a.vert --test ./test");
    assert!(summary["reduced"]["tokens"].as_u64() < Some(20), "{summary}");
    assert!(summary["tests"].as_u64() < Some(80), "{summary}");
}

#[test]
fn each_limit_that_is_met_is_named() {
    let needs_all_terms = r#"[ "$(tr -cd + <"$1" | wc -c)" = 301 ]"#;
    let deep = format!("int i;\nvoid main() {{ i = i{}; }}\n", "+i".repeat(301));
    given_up("a.vert", &deep, needs_all_terms, "", "over 300 deep");

    given_up("a.frag", "void main() { odd ) }", "grep -q 'odd )' \"$1\"", "", "cannot parse");
    given_up("a.shader_test", "no sections", "grep -q no \"$1\"", "", "cannot read the test");

    let large = COUNTS_LINES.replace("ssbo 0 16", "ssbo 0 100000");
    given_up(
        "a.shader_test",
        &large,
        "grep -q 100000 \"$1\" && grep -q Io \"$1\"",
        "",
        "over 64 KiB",
    );
}

#[test]
fn code_that_the_script_selects_gets_the_typed_steps_in_the_same_run() {
    let result = reduced("a.comp", CONDITIONAL, WIDE_LOOP, "");
    assert_eq!(result, reduced("a.comp", &result, WIDE_LOOP, ""));
    assert!(!result.contains("WIDE") && !result.contains("total"), "{result}");
}

#[test]
fn a_line_that_does_not_compile_costs_one_test() {
    let tests = |line: &str| {
        let shader = CONDITIONAL.replace("#if WIDE", line).replace("#endif", "");
        let folder = Folder::with(&[("a.comp", &shader)]).with_test("grep -q bitCount \"$1\"");
        folder.reduce("a.comp --test ./test")["tests"].as_u64().unwrap()
    };
    assert!(tests("total = vendorCall(limit);") <= tests("") + 1);
}

#[test]
fn the_typed_steps_take_over_as_soon_as_a_candidate_compiles() {
    let odd = |at| format!("void odd{at}() {{ vendor {{ @ }} }}\n");
    let odd: String = (0..20).map(odd).collect();
    let shader = CONDITIONAL.replace("#if WIDE", "").replace("#endif", "") + &odd;
    let code = r#"grep -v 'vendor { @ } }' "$1" >b.comp && "$SHAKEDOWN" compile b.comp &&
        grep -q bitCount b.comp"#;
    let folder = Folder::with(&[("a.comp", &shader)]).with_test(code);
    let summary = folder.reduce("a.comp --test ./test");
    assert_eq!(folder.read("a.reduced.comp"), "#version 450\nvoid main() {\n  bitCount(1u);\n}\n");
    assert!(summary["finished"] == true && summary["tests"].as_u64() < Some(45), "{summary}");
}

#[test]
fn a_label_that_the_failure_needs_keeps_only_a_break() {
    let shader = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {\n\
        switch (1) { case 0: groupMemoryBarrier(); }\n}\n";
    let folder = Folder::with(&[("a.comp", shader)]);
    let mut command = folder.command("reduce a.comp --guard -o - --test");
    let ran = crate::Ran::from(command.arg("grep -q 'case 0:' a.comp").output().unwrap());
    let stdout = ran.exits(0).says("tokens").stdout;
    assert!(
        stdout.contains("break;") && !stdout.contains("Barrier") && !stdout.contains("tokens"),
        "{stdout}"
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
