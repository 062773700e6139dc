//! `shakedown check`.

use serde_json::{Value, json};

use crate::Folder;
use crate::tools::{MOCK, NO_VULKAN};

/// Its `main` starts on line 4.
fn compute(body: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 1) in;\n\
         layout(std430, binding = 0) buffer Io {{ int a, b, result; }};\n{body}\n"
    )
}

const SUM: &str = "void main() {\n  int unused = a * 5;\n  result = (a + 3) ^ b;\n}";

impl Folder {
    /// The JSON of a check that exits so.
    #[track_caller]
    fn check(&self, arguments: &str, status: i32) -> Value {
        self.run(&format!("check --json {arguments}")).exits(status).json_lines().remove(0)
    }

    /// With the target `mock`, which runs `script` and then compiles `$1` to `$2`.
    fn with_compiler(script: &str, shader: &str) -> Self {
        let program = env!("CARGO_BIN_EXE_shakedown");
        let targets = format!(
            "{MOCK}spirv = ['./tool', '{{input}}', '{{output}}']\nenv = {{ {NO_VULKAN} }}\n"
        );
        let script = format!(
            "\n{script}\nexec '{program}' compile \"$1\" --target-env vulkan --emit spirv -o \"$2\"\n"
        );
        Self::with_bare_tool(&targets, &script, &[("a.comp", shader)])
    }
}

#[test]
fn a_sound_shader_agrees_and_its_dead_lines_are_named_in_its_own_files() {
    let header = "\u{feff}// A header.\r\nint twice(int x) {\r\n  if (x != x) {\r\n    x += STEP;\r\n\r\n    x *= 3;\r\n  }\r\n  return 2 * x;\r\n}\r\n";
    let shader = compute("#include <twice.glsl>\nvoid main() { result = twice(a); }").replacen(
        '\n',
        "\n#extension GL_GOOGLE_include_directive : require\n",
        1,
    );
    let folder = Folder::with(&[("a.glsl", &shader), ("lib/twice.glsl", header)]);
    let arguments = "a.glsl --stage comp -I lib -DSTEP=2";
    let found = folder.check(&format!("{arguments} --save tests"), 0);
    assert!(found["verdict"] == "agrees" && found["conclusive"].as_u64() > Some(0), "{found}");
    assert_eq!(
        found["never_ran"],
        json!([{ "file": "lib/twice.glsl", "line": 4, "last_line": 6 }])
    );
    let text = folder.run(&format!("check {arguments}")).exits(0).stdout;
    assert!(
        text.starts_with("agrees: ") && text.contains("never ran: lib/twice.glsl:4-6"),
        "{text}"
    );
    folder.run("test tests --target reference").exits(0);
    assert!(!folder.path().join("shakedown-out").exists());
}

#[test]
fn undefined_behaviour_is_a_verdict_only_if_every_input_meets_it() {
    let always = compute("void main() {\n  int x;\n  result = a + x;\n}");
    let sometimes = compute("void main() {\n  int x;\n  if (a > b) x = 1;\n  result = x;\n}");
    let folder = Folder::with(&[("always.comp", &always), ("sometimes.comp", &sometimes)]);
    let ran =
        folder.run("check always.comp").exits(1).says("error: undefined behaviour: a variable");
    assert!(ran.stdout.starts_with("shader: "), "{}", ran.stdout);
    ran.says("always.comp:6:").says("result = a + x;");
    folder
        .run("check sometimes.comp")
        .exits(0)
        .says("note: undefined for some inputs")
        .says("sometimes.comp:7:");
}

#[test]
fn an_invalid_shader_is_told_from_one_that_shakedown_cannot_take() {
    let lacking = compute("void main() { result = addOneXYZ(a); }").replacen(
        '\n',
        "\n#extension GL_XYZ_add : enable\n",
        1,
    );
    let deep =
        compute(&format!("void main() {{ result = {}a{}; }}", "(".repeat(300), ")".repeat(300)));
    let folder = Folder::with(&[
        ("typo.comp", &compute("void main() { result = c; }")),
        ("lacking.comp", &lacking),
        ("deep.comp", &deep),
        (
            "a.vert",
            "#version 330\nout vec2 v;\nvoid main() { v = vec2(0); gl_Position = vec4(0); }",
        ),
        ("b.frag", "#version 330\nin vec2 v;\nout vec2 c;\nvoid main() { c = v; }"),
        ("a.frag", "#version 330\nin vec3 v;\nout vec3 c;\nvoid main() { c = v; }"),
    ]);
    for (files, status, verdict, line, reason) in [
        ("typo.comp", 1, "shader", json!(4), "`c`"),
        ("a.vert a.frag", 1, "shader", Value::Null, "`v`"),
        ("lacking.comp", 2, "inconclusive", json!(2), "GL_XYZ_add"),
        ("deep.comp", 2, "inconclusive", json!(4), "limit"),
    ] {
        let found = folder.check(files, status);
        assert!(found["verdict"] == verdict && found["line"] == line, "{found}");
        assert!(found["reason"].as_str().unwrap().contains(reason), "{found}");
    }
    folder.check("a.vert b.frag --count 2", 0);
}

#[test]
fn stages_for_vulkan_are_not_blamed_for_blocks_that_share_only_a_name() {
    let block = "#version 450\nlayout(push_constant) uniform P";
    let vertex = format!("{block} {{ vec4 at; }};\nvoid main() {{ gl_Position = at; }}");
    let fragment = format!(
        "{block} {{ layout(offset = 16) vec4 tint; }};\n\
         layout(location = 0) out vec4 c;\nvoid main() {{ c = tint; }}"
    );
    let folder = Folder::with(&[("a.vert", &vertex), ("a.frag", &fragment)]);
    folder.check("a.frag --count 2", 0);
    let found = folder.check("a.vert a.frag", 2);
    assert!(found["reason"].as_str().unwrap().contains("each stage is valid"), "{found}");
}

#[test]
fn the_api_is_the_first_that_the_shaders_are_valid_for() {
    let constants =
        "layout(push_constant) uniform P { int RENDERED; };\nvoid main() { result = RENDERED; }";
    let votes = compute("void main() { result = int(subgroupAny(a > 0)); }").replacen(
        '\n',
        "\n#extension GL_KHR_shader_subgroup_vote : require\n",
        1,
    );
    let folder = Folder::with(&[
        ("sum.comp", &compute(SUM)),
        ("push.comp", &compute(constants)),
        ("votes.comp", &votes),
    ]);
    for (arguments, api) in [
        ("sum.comp", "opengl"),
        ("sum.comp --target-env vulkan1.2", "vulkan1.2"),
        ("push.comp", "vulkan1.0"),
        ("votes.comp", "vulkan1.1"),
    ] {
        assert_eq!(folder.check(&format!("{arguments} --count 3"), 0)["target_env"], api);
    }
    folder
        .run("check push.comp --target-env opengl")
        .exits(1)
        .says("valid for `--target-env vulkan1.0`");
}

#[test]
fn a_wrong_result_is_reduced_into_a_bucket_with_a_report() {
    let folder = Folder::with_compiler(r#"sed -i 's/\^/\&/' "$1""#, &compute(SUM));
    let found = folder.check("a.comp --target mock --out found", 1);
    let bucket = &found["buckets"][0];
    assert!(
        found["verdict"] == "target"
            && bucket["kind"] == "wrong-code"
            && bucket["reduced"] == "fully",
        "{found}"
    );
    let report = folder.read(&format!("{}/report.md", bucket["folder"].as_str().unwrap()));
    assert!(
        report.contains(" ^ ") && !report.contains("unused") && report.contains("mock 1.0"),
        "{report}"
    );
    assert_eq!(folder.run("report found --json").exits(0).json_lines()[0]["findings"], 1);
    assert_eq!(
        Folder::with_compiler("", &compute(SUM)).check("a.comp --target mock", 0)["failed"],
        0
    );
}

#[test]
fn a_crash_and_a_refusal_accuse_the_target_and_a_skip_does_not() {
    for (fault, status, answer) in [
        ("kill -SEGV $$", 1, "target: it is not your shader: mock crashes"),
        ("echo 'error: no'; exit 1", 1, "target: it is not your shader: mock refuses it"),
        ("echo 'error: not implemented'; exit 1", 2, "inconclusive: the target skips it"),
    ] {
        let folder = Folder::with_compiler(
            &format!("if grep -q unused \"$1\"; then {fault}; fi"),
            &compute(SUM),
        );
        let config = folder.read("shakedown.toml") + "unsupported = ['not implemented']\n";
        std::fs::write(folder.path().join("shakedown.toml"), config).unwrap();
        let text =
            folder.run("check a.comp --target mock --count 2 --reduce-time 0").exits(status).stdout;
        assert!(text.starts_with(answer) && text.contains("report.md") == (status == 1), "{text}");
    }
}

#[test]
fn wrong_usage_gives_no_verdict() {
    let folder =
        Folder::with(&[("a.glsl", "void main() {}"), ("a.amber", ""), ("a.comp", &compute(SUM))]);
    for (arguments, cause) in [
        ("a.glsl", "--stage"),
        ("a.amber", "shakedown test"),
        ("missing.frag", "cannot read missing.frag"),
        ("a.comp a.comp", "twice"),
        ("a.comp --count 0", "--count"),
        ("a.comp -D=3", "bad `-D`"),
    ] {
        assert_eq!(folder.run(&format!("check {arguments}")).exits(2).says(cause).stdout, "");
    }
}

#[test]
#[ignore = "needs Mesa's OpenGL driver"]
fn a_bug_of_mesa_is_found_in_a_lone_fragment_shader() {
    let shader = "#version 450\nin vec4 tint;\nuniform float gain;\nout vec4 color;\n\
        void main() { color = vec4(mat4x2(1.0) * tint, gain * tint.xy); }\n";
    let sound = shader.replace("mat4x2(1.0) * tint", "tint.yx");
    let folder = Folder::with(&[("wrong.frag", shader), ("right.frag", &sound)]);
    assert_eq!(folder.check("wrong.frag --target gl --reduce-time 0", 1)["verdict"], "target");
    assert_eq!(folder.check("right.frag --target gl", 0)["verdict"], "agrees");
}
