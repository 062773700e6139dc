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
