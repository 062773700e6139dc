//! Stages into a program.

use shakedown_compiler::LinkOptions;

use crate::{LINKS, check, check_with};

#[test]
#[rustfmt::skip]
fn only_some_stages_and_versions_go_together() {
    let partial = [
        ("450 <geom> POINTS", "a geometry shader needs a vertex shader"),
        ("450 <tesc> CONTROL <tese> EVALUATION", "a tessellation control shader needs a vertex shader"),
        ("450 <tese> EVALUATION", "a tessellation evaluation shader needs a vertex shader"),
        ("310 es <vert>", "needs a fragment shader"),
        ("310 es <frag>", "needs a vertex shader"),
        ("320 es <vert> <tesc> CONTROL <frag>", "needs a tessellation evaluation shader"),
        ("320 es <vert> <tese> EVALUATION <frag>", "needs a tessellation control shader"),
    ];
    check(&partial);
    check_with(&LinkOptions::default().separable(true), &partial.map(|(program, _)| (program, LINKS)));
    check(&[
        ("450 <frag>", LINKS),
        ("450 <vert> <tese> EVALUATION <frag 110>", LINKS),
        ("450 <vert> <frag 300 es>", "cannot be linked with desktop"),
        ("310 es <vert> <frag 300 es>", "one version, not 300 and 310"),
        ("310 es <vert> <vert> <frag>", "only one shader per stage"),
        ("450 <vert> <frag> void main();", "no fragment shader defines `main`"),
    ]);
}

#[test]
#[rustfmt::skip]
fn inputs_find_their_outputs() {
    check(&[
        ("450 <vert> <frag> in float x;", LINKS),
        ("450 <vert> <frag> in float x; float f() { return x; }", "uses the input `x`, but the vertex shader has no"),
        ("450 <vert> out float x; <geom> POINTS <frag> in float x; float f() { return x; }", "the geometry shader has no"),
        ("450 <vert> out vec2 x; <frag> in vec3 x;", "the vertex output `x` and the fragment input `x` have different types"),
        ("450 <vert> out float x[2]; <frag> in float x[3];", "different types"),
        ("450 <vert> struct A { float m; }; out A x; <frag> struct B { float m; }; in B x;", LINKS),
        ("450 <vert> struct A { float m; }; out A x; <frag> struct A { float n; }; in A x;", "`x.m` and the fragment input `x.n`"),
        ("450 <vert> out float x[2]; <geom> POINTS in float x[][2];", LINKS),
        ("450 <vert> out float x[1]; <geom> POINTS in float x[1];", "dimensions"),
        ("450 <vert> <tesc> CONTROL out float x[]; patch out float p; <tese> EVALUATION in float x[]; patch in float p;", LINKS),
        ("450 <vert> <tesc> CONTROL out float x[]; <tese> EVALUATION patch in float x;", "`patch` qualifiers"),
        ("450 <vert> layout(location = 3) out float a; <frag> layout(location = 3) in float b; float f() { return b; }", LINKS),
        ("450 <vert> layout(location = 3) out float a; <frag> layout(location = 3) in vec2 b;", "`a` and the fragment input `b`"),
        ("450 <vert> layout(location = 3) out float a[2]; <frag> layout(location = 4) in float b; float f() { return b; }",
            "no output that matches"),
        ("450 <vert> layout(location = 3) out float x; <frag> layout(location = 3, component = 1) in float x;
            float f() { return x; }", "different locations"),
        ("450 <vert> out float x; <frag> layout(location = 0) in float x; float f() { return x; }", "different locations"),
        ("450 <vert> out A { float x; } a; <frag> in A { float x; }; float f() { return x; }", LINKS),
        ("450 <vert> out A { float x; } a; <frag> in B { float x; } a; float f() { return a.x; }", "the input `B`"),
        ("450 <vert> out A { float x; }; <frag> in float x; float f() { return x; }", "the input `x`"),
        ("450 <vert> out A { float x, y; }; <frag> in A { float y, x; };", "different member names"),
        ("450 <vert> out A { float x; } a[2]; <frag> in A { float x; } a[3];", "numbers of members or elements"),
        ("450 <vert> out A { float x; }; <geom> POINTS in A { float x; } a[];", LINKS),
        ("450 <vert> layout(location = 1) out A { float x; }; <frag> in A { layout(location = 1) float x; };", LINKS),
        ("450 <vert> layout(location = 1) out A { float x; }; <frag> layout(location = 2) in A { float x; };", "locations"),
        ("450 <vert> layout(location = 1) out A { float x; }; <frag> layout(location = 1) in B { float x; };
            float f() { return x; }", LINKS),
        ("410 <vert>\n#pragma STDGL invariant(all)\nout float x, y; <frag> invariant in float x; in float y;", LINKS),
        ("450 <vert> <geom> POINTS layout(stream = 1) out float x; <frag> in float x; float f() { return x; }",
            "only the outputs of stream 0"),
        ("120 <vert> varying float x; void main() { gl_Position = vec4(0); } <frag> varying float x; float f() { return x; }",
            "must write `x`"),
        ("130 <vert> varying float x; void main() { gl_Position = vec4(0); } <frag> varying float x; float f() { return x; }",
            LINKS),
    ]);
}

#[test]
fn newer_versions_ask_fewer_qualifiers_to_match() {
    for (output, input, what, strict, lenient) in [
        ("flat", "", "interpolation", "430", "440"),
        ("flat", "", "interpolation", "320 es", "440"),
        ("smooth", "", "interpolation", "430", "300 es"),
        ("", "centroid", "`centroid` or `sample`", "420", "430"),
        ("sample", "", "`centroid` or `sample`", "420", "320 es"),
        ("invariant", "", "`invariant`", "410", "420"),
        ("invariant", "", "`invariant`", "410", "300 es"),
    ] {
        let objects =
            format!("<vert> {output} out highp float x; <frag> {input} in highp float x;");
        check(&[
            (&format!("{strict} {objects}"), &format!("different {what} qualifiers")),
            (&format!("{lenient} {objects}"), LINKS),
        ]);
    }
    check(&[("100 <vert> invariant varying float x; <frag> varying lowp float x;", "`invariant`")]);
}

#[test]
#[rustfmt::skip]
fn builtins_agree_between_stages() {
    const OUT: &str = "<vert> out gl_PerVertex { vec4 gl_Position; };";
    const READ: &str = "vec4 f() { return gl_in[0].gl_Position; }";
    const WRITE: &str = "void main() { gl_Position = gl_FrontColor = vec4(0); }";
    check(&[
        (&format!("450 {OUT} <geom> POINTS"), LINKS),
        (&format!("450 {OUT} <geom> POINTS in gl_PerVertex {{ vec4 gl_Position; }} gl_in[]; {READ}"), LINKS),
        (&format!("450 {OUT} <geom> POINTS {READ}"), "must redeclare it"),
        (&format!("450 {OUT} <geom> POINTS in gl_PerVertex {{ float gl_PointSize; }} gl_in[];"), "different members"),
        (&format!("130 <vert> {WRITE} <frag> flat in vec4 gl_Color;"), LINKS),
        (&format!("130 <vert> {WRITE} <frag> flat in vec4 gl_Color; vec4 f() {{ return gl_Color; }}"),
            "`gl_FrontColor` and the fragment input `gl_Color` have different interpolation"),
        ("100 <vert> <frag> invariant gl_FragCoord;", "`gl_FragCoord` can be invariant only if `gl_Position` is"),
        ("100 <vert> invariant gl_PointSize; <frag> invariant gl_PointCoord;", LINKS),
    ]);
    check_with(&LinkOptions::default().separable(true), &[
        (&format!("450 {OUT} <frag>"), LINKS),
        ("450 <vert> void main() { gl_Position = vec4(0); } <frag>", "separable program must redeclare"),
        ("140 <vert> void main() { gl_Position = vec4(0); } <frag>", LINKS),
    ]);
}

#[test]
#[rustfmt::skip]
fn transform_feedback_must_fit() {
    check(&[
        ("450 <vert> layout(xfb_offset = 0) out vec2 a; <vert> layout(xfb_offset = 8) out float b;", LINKS),
        ("450 <vert> layout(xfb_offset = 0) out vec3 a; <vert> layout(xfb_offset = 8) out float b;",
            "`a` and `b` overlap in transform feedback buffer 0"),
        ("450 <vert> layout(xfb_offset = 0) out vec3 a; <vert> layout(xfb_buffer = 1, xfb_offset = 8) out float b;", LINKS),
        ("450 <vert> layout(xfb_offset = 0) out A { float x; } a[2]; layout(xfb_buffer = 1, xfb_offset = 0) out float b;",
            "overlap in transform feedback buffer 1"),
        ("450 <vert> layout(xfb_offset = 0) out float a; <vert> layout(xfb_offset = 4) out float a;", "feedback offsets"),
        ("450 <vert> layout(xfb_offset = 0) out float a; <vert> layout(xfb_buffer = 1, xfb_offset = 0) out float a;",
            "feedback buffers"),
        ("450 <vert> layout(xfb_stride = 16) out; <vert> layout(xfb_offset = 4) out vec3 a;", LINKS),
        ("450 <vert> layout(xfb_stride = 12) out; <vert> layout(xfb_offset = 4) out vec3 a;", "`a` does not fit in the `xfb_stride`"),
        ("450 <vert> layout(xfb_stride = 12) out; <vert> layout(xfb_stride = 16) out;", "values of `xfb_stride`"),
        ("450 <vert> layout(xfb_stride = 12) out; <vert> layout(xfb_offset = 0) out double a;", "a multiple of 8"),
        ("450 <vert> layout(xfb_offset = 4 * gl_MaxTransformFeedbackInterleavedComponents - 4) out float a;", LINKS),
        ("450 <vert> layout(xfb_offset = 4 * gl_MaxTransformFeedbackInterleavedComponents - 4) out vec2 a;", "the limit"),
        ("450 <vert> <geom> POINTS layout(xfb_offset = 0) out float a; layout(stream = 1, xfb_offset = 4) out float b;",
            "different streams"),
        ("450 <vert> <geom> POINTS void main() { EmitStreamVertex(3); }", LINKS),
        ("450 <vert> <geom> POINTS void main() { EndStreamPrimitive(4); }", "there is no vertex stream 4"),
        ("450 <vert> <geom> layout(points) in; layout(line_strip, max_vertices = 2) out; void main() { EmitStreamVertex(1); }",
            "must have the output primitive `points`"),
    ]);
}
