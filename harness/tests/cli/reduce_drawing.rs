//! Reductions of a program that draws, for wrong code in each stage and between them.

use crate::Folder;

const PROGRAM: &str = "\
[require]
GLSL >= 4.50
[vertex shader]
in vec4 piglit_vertex;
in ivec2 pair;
in float idle;
struct Parts { float first; vec3 second[2]; };
layout(location = 3) flat out ivec3 shifted;
out Carried { Parts parts; noperspective vec2 spot; } carried;
int spread(int x);
void main() {
    shifted = ivec3(1, spread(pair.y), 2);
    carried.parts = Parts(idle, vec3[](vec3(0.25), vec3(0.5, 0.75, idle)));
    carried.spot = vec2(idle, 0.5);
    gl_Position = piglit_vertex;
}
[vertex shader]
int spread(int x) { return x << 2; }
[geometry shader]
layout(points) in;
layout(points, max_vertices = 1) out;
struct Parts { float first; vec3 second[2]; };
layout(location = 3) flat in ivec3 taken[];
in Carried { Parts parts; noperspective vec2 spot; } carried[];
flat out int count;
out vec2 tint;
void main() {
    count = taken[0].y;
    tint = vec2(sqrt(carried[0].parts.second[1].y), carried[0].spot.y);
    gl_Position = gl_in[0].gl_Position;
    EmitVertex();
}
[fragment shader]
flat in int count;
in vec2 tint;
layout(location = 0) out vec4 spare;
layout(location = 1) out vec4 color;
void main() {
    spare = vec4(tint, 0, 1);
    color = vec4(float(count % 7) / 8.0, tint, 1);
}
[vertex data]
piglit_vertex/float/vec4 pair/int/ivec2 idle/float/float
-0.625 -0.625 0 1  1 2  0.125
0.375 0.375 0 1  2 3  0.25
0.625 0.375 0 1  3 4  0.375
[test]
texture rgbw 0 (8, 8)
texture rgbw 1 (8, 8)
fb tex 2d 0 1
clear color 0 0 0 0
clear
draw arrays GL_POINTS 0 3
fb tex 2d 1
probe rgba 5 5 0.625 0.866 0.5 1
";

/// The broken compiler is the reference, given the text that `sed` makes with `fault`. Returns the
/// result on one line, after its `[require]` section.
fn reduced(fault: &str) -> String {
    let code = format!(
        r#"[ -s "$1" ] && cp "$1" "$HERE/seen/$$.shader_test"
        sed -E '{fault}' "$1" >wrong.shader_test
        "$SHAKEDOWN" test -j 1 --target reference wrong.shader_test | grep -q 'probe.* saw '"#
    );
    let folder = Folder::with(&[("a.shader_test", PROGRAM), ("seen/.keep", "")]).with_test(&code);
    let ran = folder.run("reduce a.shader_test --test ./test --guard -j 1 --json").exits(0);
    let tests = ran.json_lines()[0]["tests"].as_u64().unwrap();
    assert!(tests <= 100, "{tests} tests");
    // Every candidate was defined, and expected the right colours.
    assert!(folder.run("test seen --target reference").exits(0).stdout.ends_with(" 0 skipped\n"));
    let result = folder.read("a.reduced.shader_test");
    result.split_whitespace().skip(4).collect::<Vec<_>>().join(" ")
}

#[test]
fn inputs_become_uniforms_with_the_values_that_they_had() {
    assert_eq!(
        reduced(r"s/([a-z][0-9]*) % /\1 * /"),
        "[vertex shader passthrough] [fragment shader] uniform int a; out vec4 b; void main() { \
         b = vec4(a % 7 / 8.0); } [test] uniform int a 12 draw rect -1 -1 2 2 probe rgba 5 5 \
         0.625 0.625 0.625 0.625"
    );
}

#[test]
fn code_that_needs_no_stage_moves_to_the_fragment_shader() {
    assert_eq!(
        reduced("s/<</>>/"),
        "[vertex shader passthrough] [fragment shader] out vec4 a; void main() { a = vec4(3 << \
         2); } [test] draw rect -1 -1 2 2 probe rgba 5 5 1 1 1 1"
    );
}

#[test]
fn a_bug_of_the_vertex_stage_needs_no_geometry_stage_and_no_vertex_data() {
    assert_eq!(
        reduced(r"/^\[vertex shader/,/^\[[fg]/s/<</>>/"),
        "[vertex shader] in vec4 piglit_vertex; out float a; void main() { a = 3 << 2; \
         gl_Position = piglit_vertex; } [fragment shader] in float a; out vec4 b; void main() { \
         b = vec4(a); } [test] draw rect -1 -1 2 2 probe rgba 5 5 1 1 1 1"
    );
}

#[test]
fn a_bug_between_two_stages_keeps_only_its_varying() {
    assert_eq!(
        reduced(r"/^\[geometry/,/^\[f/s/sqrt(\([a-z]+\[0\]\.)/exp\1/"),
        "[vertex shader] in vec4 piglit_vertex; out B { float a; } b; void main() { b.a = 0.25; \
         gl_Position = piglit_vertex; } [geometry shader] layout(points) in; layout(points, \
         max_vertices = 1) out; in B { float a; } b[]; out float c; void main() { c = \
         sqrt(b[0].a); gl_Position = gl_in[0].gl_Position; EmitVertex(); } [fragment shader] in \
         float c; out vec4 d; void main() { d = vec4(c); } [vertex data] \
         piglit_vertex/float/vec4 0.375 0.375 0.0 1.0 [test] texture rgbw 1 (8, 8) GL_RGBA8 fb \
         tex 2d 1 draw arrays GL_POINTS 0 1 probe rgba 5 5 0.5 0.5 0.5 0.5"
    );
}

#[test]
fn a_fragment_that_no_probe_sees_stays_defined() {
    let case = "[require]\nGLSL >= 4.50\nSIZE 16 16\n[vertex shader passthrough]\n\
        [fragment shader]\nout vec4 color;\n\
        void main() { mat4 m = mat4(1); color = m[int(gl_FragCoord.x) % 4]; }\n\
        [test]\ndraw rect -1 -1 2 2\nprobe rgba 2 2 0 0 1 0\n";
    let test = r#"grep -q '\[.*gl_Frag' "$1" && grep -q '^draw rect -1 -1 2 2' "$1""#;
    let folder = Folder::with(&[("a.shader_test", case)]).with_test(test);
    folder.run("reduce a.shader_test --test ./test --guard -j 1").exits(0);
    let result = folder.read("a.reduced.shader_test");
    assert!(result.contains('%'), "{result}");
}
