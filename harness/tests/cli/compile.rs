use std::fs;

use crate::Folder;

const SHADER: &str = "#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 3) buffer Io { float x; vec3 v; };
void main() { float unused = x * x; x = SCALE * 2.0; }
";

#[test]
fn errors_show_their_source_line_and_every_file_is_tried() {
    let folder = Folder::with(&[("a.comp", SHADER), ("b.COMP.glsl", SHADER)]);
    assert_eq!(folder.run("compile a.comp b.COMP.glsl -DSCALE").exits(0).stdout, "");
    let ran = folder.run("compile a.comp b.COMP.glsl").exits(1);
    ran.says("a.comp:4:41").says("b.COMP.glsl:4:41").says("x = SCALE * 2.0;");
}

#[test]
fn each_form_is_emitted() {
    let folder = Folder::with(&[("a.txt", SHADER)]);
    let emit =
        |what| folder.run(&format!("compile a.txt --stage comp -DSCALE=4.0 {what}")).exits(0);
    assert!(emit("--emit preprocessed").stdout.replace(' ', "").contains("x=4.0*2.0;"));
    assert!(emit("--emit ir").stdout.contains("mul"));
    let optimized = emit("--emit ir -O1").stdout;
    assert!(!optimized.contains("mul") && optimized.contains("8.0"), "{optimized}");

    assert_eq!(emit("--emit reflection -o out.json").stdout, "");
    let reflection: serde_json::Value = serde_json::from_str(&folder.read("out.json")).unwrap();
    assert_eq!(reflection["storage_blocks"][0]["members"][1]["offset"], 16);
}

const VERTEX: &str = "#version 450\nout vec4 tint; void main() { tint = vec4(1); }";
const FRAGMENT: &str = "#version 450\nin vec4 tint; out vec4 color; void main() { color = tint; }";
const OLD: &str = "void main() { gl_Position = gl_Vertex; }";

#[test]
fn one_module_goes_to_a_file_or_a_pipe() {
    let folder = Folder::with(&[("a.comp", SHADER)]);
    folder.run("compile a.comp -DSCALE=4.0 --emit spirv -o a.spv").exits(0);
    let stored = fs::read(folder.path().join("a.spv")).unwrap();
    assert_eq!(stored[..4], [0x03, 0x02, 0x23, 0x07]);
    let piped = |options| {
        let arguments = format!("compile a.comp -DSCALE=4.0 --emit spirv {options}");
        folder.command(&arguments).output().unwrap().stdout
    };
    assert_eq!(piped(""), stored);
    assert!((20..stored.len()).contains(&piped("-O1").len()));
    assert!(piped("--target-env vulkan").len() > stored.len());
}

#[test]
fn stages_with_unlocated_varyings_are_linked_or_numbered_on_request() {
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT), ("out/keep", "")]);
    let run = |arguments| folder.run(&format!("compile --emit spirv -o out {arguments}"));
    let count = || fs::read_dir(folder.path().join("out")).unwrap().count();
    let apart = run("a.vert a.frag").exits(1);
    apart.says("a.vert: error: `tint` has no `location`").says("a.frag: error: `tint`");
    run("--link a.vert").exits(1).says("link the stages together").says("`--auto-locations`");
    assert_eq!(count(), 1);
    run("--auto-locations a.vert a.frag").exits(0);
    assert_eq!(count(), 3);
    run("--link a.vert a.frag").exits(0);
    folder.run("compile --emit reflection a.vert").exits(0);
}

#[test]
fn several_modules_go_to_a_folder_or_nowhere() {
    let folder = Folder::with(&[
        ("a.vert", VERTEX),
        ("a.frag", FRAGMENT),
        ("more.frag", "#version 450\nvoid helper() {}"),
        ("other/a.vert", VERTEX),
        ("old.vert", OLD),
        ("out/a.frag.spv", "earlier"),
    ]);
    let run = |arguments| folder.run(&format!("compile --emit spirv {arguments}"));
    let written = || {
        let entries = fs::read_dir(folder.path().join("out")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    assert_eq!(run("a.vert a.frag").exits(2).says("2 SPIR-V modules").stdout, "");
    run("--link a.vert a.frag -o one.spv").exits(2).says("must name a folder");
    run("a.vert other/a.vert -o out").exits(2).says("would both be written to");
    run("--stage frag a.frag out/a.frag.spv -o out").exits(2).says("would overwrite the input");
    run("--auto-locations a.frag old.vert -o out")
        .exits(1)
        .says("old.vert: error: SPIR-V for OpenGL cannot express");
    assert_eq!((written().len(), folder.read("out/a.frag.spv").as_str()), (1, "earlier"));

    run("--link a.frag more.frag a.vert -o out").exits(0);
    assert_eq!(written(), ["a.frag.spv", "a.vert.spv"]);
    let fragment = fs::read(folder.path().join("out/a.frag.spv")).unwrap();
    assert!(fragment.windows(5).any(|bytes| bytes == b"color"));
}

#[test]
fn objects_link_into_one_program() {
    let main = "#version 450\nlayout(local_size_x = 1) in; void work(); void main() { work(); }";
    let folder =
        Folder::with(&[("main.comp", main), ("work.comp", "#version 450\nvoid work() {}")]);
    folder.run("compile main.comp").exits(0);
    folder.run("compile --link main.comp").exits(1).says("`work` is called but never defined");
    folder.run("compile --link main.comp work.comp").exits(0);
}

#[test]
fn a_failure_leaves_the_output_file_alone() {
    let folder = Folder::with(&[("a.comp", SHADER), ("out", "precious")]);
    folder.run("compile a.comp --emit ir -o out").exits(1);
    assert_eq!(folder.read("out"), "precious");
}

#[test]
fn a_file_compiles_alike_however_it_was_saved() {
    let folder = Folder::with(&[("clean.comp", SHADER)]);
    let ir = |name| folder.run(&format!("compile {name} -DSCALE --emit ir")).exits(0).stdout;
    let marked = format!("\u{feff}{}", SHADER.replace('\n', "\r\n"));
    for bytes in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [b"// caf\xe9\n", SHADER.trim_end().as_bytes()].concat(),
    ] {
        fs::write(folder.path().join("saved.comp"), bytes).unwrap();
        assert_eq!(ir("saved.comp"), ir("clean.comp"));
    }
}
