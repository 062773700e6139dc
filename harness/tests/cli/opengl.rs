//! What `gl` and `gles` draw, and what they and glslang say of a linked program.

use crate::Folder;
use crate::drivers::{TEST, expect};

const DESKTOP: &str = "GLSL >= 4.50";
const ES: &str = "GL ES >= 3.2\nGLSL ES >= 3.20";

/// A separable program with a variable of each kind.
const INTERFACES: &str = "\
SEPARABLE PROGRAM ENABLED
[vertex shader]
layout(location = 2) in vec4 placed;
in vec4 bound;
in vec4 automatic;
layout(location = 3) out vec2 shade;
layout(location = 5) uniform vec4 tint;
layout(binding = 2) uniform sampler2D heights;
layout(std140) uniform View { float zoom; mat2 turns[3]; };
layout(packed) uniform Loose { float first; float second; };
layout(std430) buffer Log { float entries[2]; vec2 last; };
uniform float unused;
void main() { shade = texture(heights, last * zoom * second).xy + (placed + bound + automatic + tint).xy; }
[test]
# shakedown bind vert.in bound 7
";

/// Each line holds, and fails once its last word is replaced.
const FIXED: [(&str, &str); 9] = [
    ("expect uniform heights binding=2", "binding=1"),
    ("expect uniform turns[0] offset=16", "offset=8"),
    ("expect uniform turns[0] length=3", "length=2"),
    ("expect uniform turns[0] array_stride=32", "array_stride=16"),
    ("expect buffer last offset=8", "offset=32"),
    // glslang prints none of the rest.
    ("expect uniform turns[0] matrix_stride=16", "matrix_stride=8"),
    ("expect uniform tint location=5", "location=4"),
    ("expect vert.in placed location=2", "location=0"),
    ("expect vert.out shade location=3", "location=0"),
];

fn compare_interfaces(target: &str, program: &str, fixed: &[(&str, &str)]) {
    let stating = |line: &str| format!("[require]\n{program}# shakedown {line}\n");
    let mut cases = Vec::new();
    for (right, wrong) in fixed {
        let (start, value) = right.rsplit_once(' ').unwrap();
        cases.push((stating(right), "pass", String::new()));
        let saw = format!("but its {}", value.replace('=', " is "));
        cases.push((stating(&format!("{start} {wrong}")), "fail", saw));
    }
    // No linker gives these answers, but the specification allows them.
    let open = [
        "expect vert.in automatic location=15",
        "expect uniform second offset=64",
        "expect uniform unused location=9",
        "absent uniform tint",
    ];
    cases.extend(open.map(|line| (stating(line), "pass", String::new())));
    let cases: Vec<_> = cases.iter().map(|it| (TEST, &*it.0, it.1, &*it.2)).collect();
    expect(&Folder::with(&[]), target, &cases);
}

#[test]
#[ignore = "needs Mesa"]
fn a_driver_is_held_to_what_the_specification_fixes() {
    let bound = ("expect vert.in bound location=7", "location=1");
    let component = ("expect vert.out shade component=0", "component=2");
    let desktop = format!("{DESKTOP}\n{INTERFACES}");
    compare_interfaces("gl", &desktop, &[&FIXED[..], &[bound, component]].concat());
    compare_interfaces("gles", &format!("{ES}\n{INTERFACES}"), &[&FIXED[..], &[bound]].concat());
    let stating = |line| format!("[require]\n{desktop}# shakedown {line}\n");
    let apart = |text: String| {
        let fragment =
            "[fragment shader]\nlayout(location = 3) in vec2 shade;\nvoid main() {}\n[test]";
        text.replace("SEPARABLE PROGRAM", "SSO").replace("[test]", fragment)
    };
    let cases = [
        (TEST, &*stating("expect uniform turns[1]"), "fail", "it is not listed"),
        (
            TEST,
            &stating("absent vert.in gl_VertexID").replace("* zoom", "* gl_VertexID"),
            "fail",
            "it is listed",
        ),
        (TEST, &apart(stating("expect vert.out shade location=3")), "pass", ""),
        (TEST, &apart(stating("expect frag.in shade location=0")), "fail", "its location is 3"),
        (TEST, &stating("breaks recursion\nlink error"), "fail", "accepted in link"),
        (TEST, &stating("breaks vertex-input-room\nlink error"), "inconclusive", "may link"),
    ];
    expect(&Folder::with(&[]), "gl", &cases);
}

#[test]
#[ignore = "needs Mesa, glslang and SPIRV-Tools"]
fn glslang_is_held_to_what_it_prints() {
    let program = INTERFACES.replace("SEPARABLE PROGRAM ENABLED", DESKTOP);
    compare_interfaces("glslang", &program, &FIXED[..5]);
}

#[test]
#[ignore = "needs Mesa"]
fn a_program_that_declares_more_than_the_driver_has_is_skipped() {
    let blocks: String = (0..40).map(|at| format!("buffer B{at} {{ float m{at}; }};\n")).collect();
    let test =
        |rest: &str| format!("[require]\n{DESKTOP}\n[vertex shader]\nvoid main() {{}}\n{rest}\n");
    let colors = "[fragment shader]\nout vec4 a[8], b;\nvoid main() { a[7] = b = vec4(1); }";
    let cases = [
        (TEST, &*test(&blocks), "skip", "VERTEX_SHADER_STORAGE_BLOCKS"),
        (TEST, &test(colors), "skip", "DRAW_BUFFERS"),
    ];
    expect(&Folder::with(&[]), "gl", &cases);
}

/// Its left half takes a colour from the vertex data, and its right half from a texture.
const HALVES: &str = "\
[vertex shader]
in vec2 corner;
in ivec2 level;
flat out mediump float blue;
void main() { gl_Position = vec4(corner, 0, 1); blue = float(level.y) / 4.0; }
[fragment shader]
precision highp float;
flat in mediump float blue;
uniform sampler2D picture;
layout(binding = 0) uniform atomic_uint fragments;
out vec4 color;
void main() {
    atomicCounterIncrement(fragments);
    color = gl_FragCoord.x < 2.0 ? vec4(0, 0, blue, 1) : texture(picture, vec2(0.9, 0.1));
}
[vertex data]
corner/float/vec2 level/int/ivec2
-1 -1 0 2
 3 -1 0 2
-1  3 0 2
[test]
texture rgbw 1 (4, 4)
uniform int picture 1
atomic counters 1
draw arrays GL_TRIANGLES 0 3
probe rgba 1 1 0 0 0.5 1
probe rgba 2 1 0 1 0 1
probe atomic counter 0 == 16
";

#[test]
#[ignore = "needs Mesa"]
fn both_apis_draw() {
    for (target, language) in [("gl", DESKTOP), ("gles", ES)] {
        let test = format!("[require]\n{language}\nSIZE 4 4\n{HALVES}");
        let cases = [
            (TEST, &*test, "pass", ""),
            (TEST, &test.replace("0 0 0.5 1", "0 0 1 1"), "fail", "as blue of pixel (1, 1)"),
            (TEST, &test.replace("1 0 1 0 1", "1 0 0 0 1"), "fail", "as green of pixel (2, 1)"),
            (TEST, &test.replace("== 16", "== 15"), "fail", "saw 16"),
        ];
        expect(&Folder::with(&[]), target, &cases);
    }
}

#[test]
#[ignore = "needs Mesa"]
fn the_state_of_one_case_does_not_reach_the_next() {
    let test = |(script, color): (&str, &str)| {
        format!(
            "[require]\nGLSL >= 1.20\ndepthbuffer\n[vertex shader]\nvoid main() {{\n\
             gl_Position = ftransform();\ngl_ClipVertex = gl_Vertex;\n\
             gl_FrontColor = gl_Color * vec4(gl_Vertex.x + 0.5, 1, 1, 1) - gl_LightSource[1].diffuse.zzzz;\n\
             }}\n[test]\nclear color 0 0 0 0\nclear depth 0.25\nclear\n{script}\n\
             draw rect 1 -1 -2 2\nprobe rgba 125 200 {color}\nprobe depth 0 0 0.25\n"
        )
    };
    let settings = [
        ("ortho", "0 0 0 0"),
        ("enable GL_CULL_FACE", "0 0 0 0"),
        ("enable GL_DEPTH_TEST", "0 0 0 0"),
        ("clip plane 2 -1 0 0 -0.5\nenable GL_CLIP_PLANE2", "0 0 0 0"),
        ("shade model flat", "0 1 1 1"),
        ("color 1 0 1 1", "0.5 0 1 1"),
        ("light 1 GL_DIFFUSE float 0 0 1 0", "0.25 0 0 0"),
        ("polygon mode GL_FRONT_AND_BACK GL_POINT", "0 0 0 0"),
    ]
    .map(test);
    let plain = test(("", "0.5 1 1 1"));
    let cases = settings.iter().flat_map(|it| [it, &plain]).map(|it| (TEST, &**it, "pass", ""));
    expect(&Folder::with(&[]), "gl", &cases.collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Mesa"]
fn a_program_over_the_drivers_limits_is_skipped() {
    let test = |declaration: &str, value: &str| {
        format!(
            "[require]\nGLSL >= 4.50\n[vertex shader passthrough]\n[fragment shader]\n{declaration}\n\
             uniform int i; out vec4 color;\nvoid main() {{ color = {value}; }}\n[test]\nlink success\n"
        )
    };
    let blocks = test("uniform B { vec4 v; } b[40];", "b[i].v");
    let samplers = test("uniform sampler2D s[100];", "texture(s[i], vec2(0))");
    let cases = [
        (TEST, &*test("uniform vec4 v[8];", "v[i]"), "pass", ""),
        (TEST, &blocks, "skip", "GL_MAX_FRAGMENT_UNIFORM_BLOCKS >= 40"),
        (TEST, &samplers, "skip", "GL_MAX_TEXTURE_IMAGE_UNITS >= 100"),
    ];
    expect(&Folder::with(&[]), "gl", &cases);
}
