//! `shakedown compile` as a project's build runs it: includes, dependencies and Vulkan's versions.

use std::fs;

use crate::Folder;

const HEAD: &str = "#version 450\n#extension GL_GOOGLE_include_directive : require\n";
const KERNEL: &str = "#version 450
layout(local_size_x = 1) in;
layout(constant_id = 3) const uint N = 1111u;
layout(binding = 0) buffer B { uint a; };
void main() { a = N; }
";

fn words(folder: &Folder, name: &str) -> Vec<u32> {
    let bytes = fs::read(folder.path().join(name)).unwrap();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The names declared in the preprocessed text, in order.
fn declared(text: &str) -> String {
    text.lines().filter_map(|line| line.strip_prefix("int ")).collect()
}

#[test]
fn includes_are_looked_for_where_glslc_and_glslang_look() {
    let main = format!("{HEAD}#include \"x.h\"\n#include <x.h>\n#include \"sub\\y.h\"\n");
    let folder = Folder::with(&[
        ("src/a.vert", &main),
        ("src/x.h", "int beside;"),
        ("src/sub/y.h", "#include \"x.h\"\n#include \"z.h\"\n#include \"outer.h\""),
        ("src/sub/x.h", "int inner;"),
        ("src/z.h", "int hidden;"),
        ("src/outer.h", "int outer;"),
        ("one/x.h", "int one;"),
        ("two/x.h", "int two;"),
        ("two/z.h", "int z;"),
    ]);
    let ran = folder.run("compile src/a.vert -I one -Itwo --emit preprocessed").exits(0);
    assert_eq!(declared(&ran.stdout), "beside;one;inner;z;outer;");
    folder.run("compile src/a.vert").exits(1).says("src/a.vert:4:10").says("none is given");
    folder.run("compile src/a.vert -I src/sub/absent").exits(1).says("in src/sub/absent;");
}

#[test]
fn two_paths_to_a_file_are_one_file() {
    let main = format!("{HEAD}#include \"lib/x.h\"\n#include \"./lib/../lib/x.h\"\n#include <x.h>");
    let folder = Folder::with(&[("a.vert", &main), ("lib/x.h", "#pragma once\nint x;")]);
    let ran = folder.run("compile a.vert -I lib --emit preprocessed").exits(0);
    assert_eq!(declared(&ran.stdout), "x;");
    fs::write(folder.path().join("lib/x.h"), "#include \"../lib/x.h\"").unwrap();
    folder.run("compile a.vert").exits(1).says("lib/x.h includes lib/x.h");
}

#[test]
fn an_included_file_may_have_any_encoding_of_a_shader() {
    let folder = Folder::with(&[("a.vert", &format!("{HEAD}#include \"x.h\""))]);
    let utf16: Vec<u8> =
        "\u{feff}// é\r\nint x = y;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16[..], b"// \xe9\rint x = y;", b"\xef\xbb\xbf\nint x = y;"] {
        fs::write(folder.path().join("x.h"), bytes).unwrap();
        folder.run("compile a.vert").exits(1).says("x.h:2:9");
    }
}

#[test]
fn the_depfile_has_a_rule_for_each_output() {
    let includer = format!("{HEAD}#include \"a $#.h\"\n#include \"a $#.h\"\nvoid main() {{}}");
    let plain = "#version 450\nvoid main() {}";
    let folder =
        Folder::with(&[("a.vert", &includer), ("b.vert", plain), ("a $#.h", ""), ("out/keep", "")]);
    folder.run("compile a.vert -o a.spv --depfile a.d").exits(0);
    assert_eq!(folder.read("a.d"), "a.spv: a.vert a\\ $$\\#.h\n");
    folder.run("compile b.vert a.vert --emit spirv -o out --depfile a.d").exits(0);
    let rules = "out/b.vert.spv: b.vert\nout/a.vert.spv: a.vert a\\ $$\\#.h\n";
    assert_eq!(folder.read("a.d"), rules);
    folder.run("compile a.vert -Dvoid=@ -o a.spv --depfile a.d").exits(1);
    assert_eq!(folder.read("a.d"), rules);
}

#[test]
fn no_output_replaces_an_included_file() {
    let main = format!("{HEAD}#include \"x.h\"\nvoid main() {{}}");
    let folder = Folder::with(&[("a.vert", &main), ("x.h", "int x;")]);
    for options in ["--emit preprocessed -o x.h", "-o a.spv --depfile ./x.h"] {
        folder.run(&format!("compile a.vert {options}")).exits(2).says("overwrite the input x.h");
    }
    assert_eq!(folder.read("x.h"), "int x;");
}

#[test]
fn standard_input_takes_its_stage_from_the_option_or_the_pragma() {
    let folder = Folder::with(&[("x.h", "#pragma shader_stage(compute)")]);
    let run =
        |options: &str, text: &str| folder.run_with_input(&format!("compile - {options}"), text);
    let ran = run("--stage vert -DA=x -DB=y -UB --emit preprocessed -o -", "int A, B;").exits(0);
    assert_eq!(declared(&ran.stdout), "x, B;");
    let main = format!("{HEAD}#include \"x.h\"\nlayout(local_size_x = 1) in;\nvoid main() {{}}");
    assert!(run("--emit ir", &main).exits(0).stdout.contains("compute"));
    run("", "#pragma shader_stage(pixel)").exits(1).says("<stdin>:1:1");
    run("", "int a;").exits(2).says("cannot tell the stage of <stdin>");
}

#[test]
fn the_version_of_vulkan_sets_that_of_spirv() {
    let folder = Folder::with(&[("a.comp", KERNEL)]);
    for (suffix, minor) in [("", 0), ("1.0", 0), ("1.1", 3), ("1.2", 5), ("1.3", 6), ("1.4", 6)] {
        folder.run(&format!("compile a.comp --target-env vulkan{suffix} -o a.spv")).exits(0);
        assert_eq!(words(&folder, "a.spv")[1], 1 << 16 | minor << 8, "{suffix}");
    }
}

#[test]
fn a_module_keeps_its_version_and_its_constants_when_it_is_read() {
    let folder = Folder::with(&[("a.comp", KERNEL), ("bad.spv", "text")]);
    folder.run("compile a.comp --target-env vulkan1.2 --spec-constant 3=2222 -o a.spv").exits(0);
    folder.run("compile a.spv -O1 -o b.spv").exits(0);
    for module in ["a.spv", "b.spv"].map(|name| words(&folder, name)) {
        assert!(module[1] == 0x1_0500 && module.contains(&2222) && !module.contains(&1111));
    }
    assert!(folder.run("compile a.spv --emit ir").exits(0).stdout.contains("2222"));
    folder.run("compile bad.spv --emit ir").exits(1).says("bad.spv: error");
}

#[test]
fn a_constant_that_cannot_be_set_is_reported() {
    let folder = Folder::with(&[("a.comp", KERNEL)]);
    let run =
        |value| folder.run(&format!("compile a.comp --target-env vulkan --spec-constant {value}"));
    assert_eq!(run("3=0x10").exits(0).stderr, "");
    run("4=1").exits(0).says("no constant has that ID");
    run("3=0.5").exits(1).says("a.comp:3:");
}

#[test]
fn debug_lines_name_included_files() {
    let main = format!("{HEAD}#include \"body.h\"");
    let folder =
        Folder::with(&[("a.vert", &main), ("body.h", "void main() { gl_Position = vec4(1); }")]);
    for (option, is_named) in [("", false), ("-g", true), ("-g -O1", true)] {
        folder.run(&format!("compile a.vert --target-env vulkan {option} -o a.spv")).exits(0);
        let bytes = fs::read(folder.path().join("a.spv")).unwrap();
        assert_eq!(bytes.windows(6).any(|it| it == b"body.h"), is_named, "{option}");
    }
}

#[test]
fn the_source_of_a_module_is_the_file_that_has_main() {
    let main = format!("{HEAD}#include \"x.h\"\nvoid main() {{ place(); }}");
    let header = "void place() { gl_Position = vec4(1); }";
    let folder = Folder::with(&[("a.vert", &main), ("x.h", header)]);
    let ran = folder.run("compile a.vert -g --emit ir").exits(0);
    let files: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("file ")).collect();
    assert_eq!(files, [r"file .a\2evert", r"file .x\2eh"]);
}

#[test]
fn files_that_no_line_can_name_are_not_listed() {
    let lines: String =
        (0..1100).map(|n| format!("#line 1 \"f{n}\"\ngl_Position.x++;\n")).collect();
    let folder = Folder::with(&[("a.vert", &format!("{HEAD}void main() {{\n{lines}}}"))]);
    let ran = folder.run("compile a.vert -g --emit ir").exits(0);
    assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("file ")).count(), 1024);
}

#[test]
fn sizes_that_share_others_are_compared_without_unfolding_them() {
    let sizes = |name: char| -> String {
        let square = |n| format!("int {name}{}[{name}{n}.length() * {name}{n}.length()];\n", n + 1);
        (0..100).map(square).collect()
    };
    let source = format!(
        "#version 450\nlayout(constant_id = 0) const int N = 1;\nint a0[N], b0[N];\n{}{}
        void take(int all[a100.length()]) {{}}\nvoid main() {{ take(GIVEN); }}",
        sizes('a'),
        sizes('b')
    );
    let folder = Folder::with(&[("a.vert", &source)]);
    folder.run("compile a.vert --target-env vulkan -DGIVEN=b100").exits(0);
    folder.run("compile a.vert --target-env vulkan -DGIVEN=b99").exits(1).says("`take`");
}

#[test]
fn a_struct_of_many_precise_members_is_precise_as_a_whole() {
    for (count, flagged) in [(16, 1), (17, 2)] {
        let members: String = (0..count).map(|n| format!("precise float m{n}; ")).collect();
        let source = format!(
            "#version 450\nstruct S {{ {members} float loose; }};\nlayout(location = 0) in float x;
            void main() {{ S s = S({} x * x, x + x); }}",
            "x, ".repeat(count - 1)
        );
        let folder = Folder::with(&[("a.vert", &source)]);
        let ran = folder.run("compile a.vert --target-env vulkan --emit ir").exits(0);
        assert_eq!(ran.stdout.matches("!precise").count(), flagged, "{}", ran.stdout);
    }
}

#[test]
fn strict_refuses_what_is_otherwise_a_warning() {
    let folder =
        Folder::with(&[("a.comp", &format!("{KERNEL}#extension GL_EXT_multiview : enable"))]);
    folder.run("compile a.comp --target-env vulkan").exits(0).says("warning: `#extension` must");
    folder.run("compile a.comp --target-env vulkan --strict").exits(1).says("error: `#extension`");
}

#[test]
fn a_link_error_quotes_both_declarations() {
    let vertex = format!("{HEAD}#include \"x.h\"\nvoid main() {{ tint = vec3(1); }}");
    let fragment = "#version 450\nin vec4 tint;\nout vec4 shade;\nvoid main() { shade = tint; }";
    let folder =
        Folder::with(&[("a.vert", &vertex), ("x.h", "out vec3 tint;"), ("a.frag", fragment)]);
    let ran = folder.run("compile --link a.vert a.frag").exits(1);
    ran.says("x.h:1:").says("out vec3 tint;").says("a.frag:2:").says("in vec4 tint;");
}

#[test]
fn options_that_cannot_be_met_are_wrong_usage() {
    let folder = Folder::with(&[("a.comp", KERNEL), ("a.spv", "")]);
    for (arguments, cause) in [
        ("a.comp --spec-constant 3", "as in 0=64"),
        ("a.comp --spec-constant N=3", "as in 0=64"),
        ("a.comp -U 3", "bad `-U`"),
        ("a.comp --target-env vulkan1.5", "vulkan1.4"),
        ("a.comp --depfile a.d", "--output"),
        ("a.comp --emit ir -o - --depfile a.d", "needs `-o` to name a file"),
        ("a.comp --emit none -o b.spv", "needs `--emit`"),
        ("a.comp -o b.spv --depfile b.spv", "would both write"),
        ("- -", "only once"),
        ("a.spv --emit reflection", "needs GLSL"),
        ("--link a.spv a.comp", "needs GLSL"),
        ("a.spv -o a.spv", "would overwrite"),
    ] {
        folder.run(&format!("compile {arguments}")).exits(2).says(cause);
    }
}
