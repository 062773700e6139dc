//! The public API, as a user meets it.

use serde_json::json;
use shakedown_compiler::{
    IncludedFile, LinkOptions, Object, Options, Severity, Stage, TargetEnv, Version, compile, link,
    link_with, preprocess,
};

fn compute(source: &str) -> Object {
    let source = format!("#version 450\n{source}");
    compile("test.comp", &source, Stage::Compute, &Options::default()).unwrap()
}

#[test]
fn the_stage_comes_from_the_file_name() {
    let cases = [
        ("a.vert", Some(Stage::Vertex)),
        ("a.tesc", Some(Stage::TessControl)),
        ("a.TESE", Some(Stage::TessEvaluation)),
        ("a.geom.glsl", Some(Stage::Geometry)),
        ("a.Frag.GLSL", Some(Stage::Fragment)),
        ("a.mesh.glsl", Some(Stage::Mesh)),
        ("a.rchit", Some(Stage::ClosestHit)),
        ("a.vert/b.comp", Some(Stage::Compute)),
        ("a.vert/b.glsl", None),
        ("a.comp.txt", None),
    ];
    for (path, stage) in cases {
        assert_eq!(Stage::from_path(path), stage, "{path}");
    }
}

#[test]
fn an_error_has_its_place_and_quotes_the_line() {
    let source = "#version 450\nvoid main() {\n  int a = b;\n}";
    let error = compile("bad.comp", source, Stage::Compute, &Options::default()).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert_eq!((only.severity(), only.line(), only.column()), (Severity::Error, Some(3), Some(11)));
    assert!(only.message().contains("`b`"), "{error}");
    assert!(error.to_string().contains("bad.comp:3:11"), "{error}");
    assert!(error.to_string().contains("int a = b;"), "{error}");
    assert!(!error.is_unsupported());
}

#[test]
fn warnings_are_kept() {
    let object = compute("#extension GL_FOO_unknown : warn\nvoid main() {}");
    let [only] = object.warnings() else { panic!("{:?}", object.warnings()) };
    assert_eq!((only.severity(), only.line()), (Severity::Warning, Some(2)));
}

#[test]
fn what_is_not_supported_is_told_from_what_is_wrong() {
    let subroutine =
        |name| compute(&format!("subroutine void Kind(); subroutine(Kind) void {name}() {{}}"));
    assert!(link(&[&subroutine("one"), &subroutine("two")]).unwrap_err().is_unsupported());
    let error = link(&[&compute("layout(local_size_x = 1) in;")]).unwrap_err();
    assert_eq!((error.is_unsupported(), error.diagnostics()[0].line()), (false, None));
}

#[test]
fn options_reach_the_preprocessor() {
    let mut options = Options::default().define("TWO", "1 + 1");
    options.default_version = Version::es(300);
    let output = preprocess("a.frag", "int a = TWO * __VERSION__;", Stage::Fragment, &options);
    assert!(output.unwrap().text().contains("1 + 1 * 300"));
    assert!(preprocess("a.frag", "#error stop", Stage::Fragment, &options).is_err());
    assert_eq!((Version::es(450), Version::desktop(310)), (None, None));
}

#[test]
fn objects_link_and_stay_unchanged_when_the_program_is_optimised() {
    let helper = compute("uniform int u; int g = u; int twice(int x) { int y = x; return y + g; }");
    let main = compute(
        "layout(local_size_x = 1) in; buffer B { int r; };
        int twice(int); void main() { r = twice(r); }",
    );
    let before = [helper.ir(), main.ir()];
    let mut program = link(&[&helper, &main]).unwrap();
    let unoptimised = program.ir();
    program.optimize();
    assert!(program.ir().len() < unoptimised.len());
    assert_eq!([helper.ir(), main.ir()], before);
    assert_eq!(link(&[&helper, &main]).unwrap().ir(), unoptimised);
}

#[test]
fn reflection_serialises() {
    let object = compute(
        "layout(local_size_x = 1) in;
        layout(location = 3) uniform dvec2 offsets[2];
        layout(location = 0, binding = 1, r32ui) uniform uimage2D counts;
        layout(std430, binding = 2) buffer Data { layout(row_major) mat2x3 m; int rest[]; } data;
        void main() {}",
    );
    let endless = json!({ "length": null, "stride": 4 });
    let expected = json!({
        "uniforms": [
            { "name": "offsets[0]", "type": "dvec2", "array_length": 2,
              "location": 3, "binding": null, "offset": null },
            { "name": "counts", "type": "uimage2D", "array_length": null,
              "location": 0, "binding": 1, "offset": null },
        ],
        "uniform_blocks": [],
        "storage_blocks": [{ "name": "Data", "bindings": [2], "size": 32, "members": [
            { "name": "Data.m", "type": "mat2x3", "offset": 0, "array": null,
              "top_level_array": null, "matrix_stride": 8, "row_major": true },
            { "name": "Data.rest[0]", "type": "int", "offset": 24, "array": endless,
              "top_level_array": endless, "matrix_stride": null, "row_major": false },
        ]}],
        "stages": [{ "stage": "compute", "inputs": [], "outputs": [], "subroutine_uniforms": [] }],
    });
    assert_eq!(json!(link(&[&object]).unwrap().reflection()), expected);
}

#[test]
fn the_interface_of_a_stage_serialises() {
    let source = "#version 450
        layout(vertices = 2) out;
        layout(location = 3, component = 2) in vec2 a[][4];
        patch out int b;
        subroutine void Kind();
        subroutine uniform Kind c;
        void main() {}";
    let object = compile("a.tesc", source, Stage::TessControl, &Options::default()).unwrap();
    let program = link_with(&[&object], &LinkOptions::default().separable(true)).unwrap();
    let expected = json!([{
        "stage": "tess_control",
        "inputs": [{ "name": "a[0]", "type": "vec2", "array_length": 4,
                     "location": 3, "component": 2, "index": 0, "patch": false }],
        "outputs": [{ "name": "b", "type": "int", "array_length": null,
                      "location": 0, "component": 0, "index": 0, "patch": true }],
        "subroutine_uniforms": [{ "name": "c", "array_length": null, "location": 0 }],
    }]);
    assert_eq!(json!(program.reflection().stages), expected);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let saved = "\u{feff}#version 450\r\nint a = __LINE__;\r\nvoid main() {}";
    let object = compile("saved.comp", saved, Stage::Compute, &Options::default()).unwrap();
    assert_eq!(object.ir(), compute("int a = __LINE__;\nvoid main() {}\n").ir());
}

/// The length of the optimised IR's text.
fn optimized_size(globals: &str, body: &str) -> usize {
    let header = "layout(local_size_x = 1) in; buffer B { int i, o; };";
    let source = format!("{header} {globals} void main() {{ {body} }}");
    let mut program = link(&[&compute(&source)]).unwrap();
    program.optimize();
    program.ir().len()
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn long_and_deep_code_goes_through_every_step() {
    let arms = numbered(2_000, |n| format!("if (i == {n}) a = {n}; else "));
    let calls = numbered(2_000, |n| format!("void f{}() {{ if (i > {n}) f{n}(); }}", n + 1));
    for (globals, body, least) in [
        (String::new(), format!("o = i{};", " + i".repeat(9_999)), 10_000),
        (String::new(), format!("int a; {arms} a = i; o = a;"), 2_000),
        (format!("void f0() {{ o = 1; }} {calls}"), "f2000();".into(), 2_000),
        (String::new(), format!("{} o++;", "while (i > o) ".repeat(250)), 250),
        (
            String::new(),
            format!("o = {} 0;", numbered(250, |n| format!("i > {n} ? o + {n} : "))),
            250,
        ),
    ] {
        assert!(optimized_size(&globals, &body) > least * 10, "{body:.80}");
    }
}

#[test]
fn the_ir_grows_in_proportion_to_the_source() {
    let variable_for_each_case = |count| {
        let variables = numbered(count, |n| format!("int a{n} = 0;"));
        let cases = numbered(count, |n| format!("case {n}: a{n} = 1; break;"));
        let uses = numbered(count, |n| format!("o += a{n};"));
        optimized_size("", &format!("{variables} switch (i) {{ {cases} }} {uses}"))
    };
    let table_used_often = |count| {
        let table = format!("const int t[] = {{ {} }};", numbered(count, |n| format!("{n},")));
        optimized_size(&format!("{table} int u[{count}];"), &"u = t; o += u[i];".repeat(count))
    };
    let doubled_constant = |count| {
        let level =
            |n| format!("struct S{0} {{ S{n} a, b; }}; const S{0} c{0} = {{ c{n}, c{n} }};", n + 1);
        let depth = count / 40;
        let levels = numbered(depth, level);
        let globals = format!("struct S0 {{ int a; }}; const S0 c0 = {{ 1 }}; {levels}");
        optimized_size(&format!("{globals} S{depth} g;"), &format!("g = c{depth};"))
    };
    for size in [variable_for_each_case, table_used_often, doubled_constant] {
        assert!(size(800) < 3 * size(400), "{} and {}", size(400), size(800));
    }
}

#[test]
fn an_error_in_an_included_file_has_its_place_there() {
    let options = Options::default().includes(|it| Ok(IncludedFile::new(it.path, "\nint a = b;")));
    let source = "#version 450\n#extension GL_GOOGLE_include_directive : enable\n#include <b.glsl>";
    let error = compile("a.comp", source, Stage::Compute, &options).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert_eq!((only.file(), only.line(), only.column()), (Some("b.glsl"), Some(2), Some(9)));
    let output = preprocess("a.comp", source, Stage::Compute, &options).unwrap();
    assert!(output.included_files().eq(["b.glsl"]));
}

#[test]
fn options_with_a_resolver_are_still_plain_values() {
    fn is_plain<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: &T) {}
    let options = || Options::default().includes(|_| Err(String::new()));
    let one = options();
    is_plain(&one);
    assert!(one == one.clone() && one != options());
}

#[test]
fn only_vulkan_is_lenient() {
    let source = "#version 450\nint a;\n#extension GL_ARB_gpu_shader5 : enable";
    let warnings = |target_env, strict| {
        let options = Options::default().target_env(target_env).strict(strict);
        compile("a.vert", source, Stage::Vertex, &options).ok().map(|it| it.warnings().len())
    };
    assert_eq!(warnings(TargetEnv::Vulkan1_2, false), Some(1));
    assert_eq!(warnings(TargetEnv::Vulkan1_2, true), None);
    assert_eq!(warnings(TargetEnv::OpenGl, false), None);
}
