//! Objects into a stage.

use shakedown_compiler::LinkOptions;

use crate::{LINKS, check, link};

#[test]
#[rustfmt::skip]
fn globals_are_joined() {
    check(&[
        ("450 <vert> float x = 1.0; <vert> float x = 1.0; <vert> float x;", LINKS),
        ("450 <vert> float x = 1.0; <vert> float x = 2.0;", "`x` is declared with different initialisers"),
        ("450 <vert> uniform float u; float x = u; <vert> float x;", LINKS),
        ("450 <vert> uniform float u; float x = u; <vert> float x = 1.0;", "both initialisers must be constant"),
        ("450 <vert> uniform float u; float x = u; <vert> uniform float u; float x = u;", "must be constant"),
        ("450 <vert> const int c = 2; <vert> const int c = 1 + 1; <frag> const int c = 3;", LINKS),
        ("450 <vert> const int c = 2; <vert> const int c = 3;", "`c` is declared with different initialisers"),
        ("450 <vert> const int c = 2; <vert> int c = 2;", "different storage qualifiers"),
        ("450 <vert> smooth out float x; <vert> precise out float x;", LINKS),
        ("450 <vert> flat out float x; <vert> out float x;", "different interpolation qualifiers"),
        ("450 <vert> invariant out float x; <vert> out float x;", "different `invariant` qualifiers"),
        ("450 <vert> layout(location = 1) out float x; <vert> out float x;", LINKS),
        ("450 <vert> layout(location = 1) out float x; <vert> layout(location = 2) out float x;", "locations"),
        ("450 <vert> layout(location = 1, component = 1) out float x; <vert> layout(location = 1) out float x;",
            "different components"),
        ("450 <frag> layout(location = 0, index = 1) out vec4 x; <frag> layout(location = 0) out vec4 x;",
            "different indices"),
        ("450 <geom> POINTS layout(stream = 1) out float x; <geom> layout(stream = 2) out float x; <vert>",
            "different streams"),
        ("450 <vert> out A { float x; } a; <vert> out A { float x; };", LINKS),
        ("450 <vert> out A { float x; } a; <vert> out A { float y; } a;", "different members"),
        ("450 <vert> out A { float x; } a; <vert> out A { vec2 x; } a;", "`A.x` is declared with different types"),
        ("450 <vert> out A { float x; } a; <vert> out A { centroid float x; } a;", "different auxiliary"),
        ("450 <vert> out A { float x; } a; <vert> out A { float x; } a[2];", "different types"),
        ("450 <vert> out A { float x; }; <vert> out B { float x; };", "`x` is a member of a block with no"),
        ("450 <vert> out A { float x; }; <vert> out float x;", "`x` is a member of a block with no"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_function_passes_its_parameters_alike_in_every_object() {
    let differ = "`f` is declared with different parameter qualifiers";
    check(&[
        ("450 <vert> void f(int, out int); <vert> void f(in int a, out int b) { b = a; }", LINKS),
        ("450 <vert> void f(out int a); <vert> void f(inout int a) { a++; }", differ),
        ("450 <vert> void f(int a); <vert> void f(out int a) { a = 1; }", differ),
        ("450 <vert> void f(int a, out int b); <vert> void f(out int a, int b) { a = b; }", differ),
        ("450 <vert> int f(int a); <vert> void f(int a) {}", "different return types"),
    ]);
}

#[test]
#[rustfmt::skip]
fn implicit_sizes_grow_to_fit() {
    check(&[
        ("450 <vert> float a[]; void f() { a[2] = 0.0; } <vert> float a[3];", LINKS),
        ("450 <vert> float a[]; void f() { a[3] = 0.0; } <vert> float a[3];", "different array sizes"),
        ("450 <vert> float a[]; <vert> float a[3]; <vert> float a[4];", "different array sizes"),
        ("450 <vert> float a[]; <vert> int a[3];", "different types"),
        ("450 <vert> out A { float a[]; }; void f() { a[4] = 0.0; } <vert> out A { float a[2]; };", "array sizes"),
    ]);
    let program = "450 <vert> out float a[]; out B { float b[]; }; void f() { a[4] = b[1]; }
        <vert> out float a[]; out B { float b[]; }; void g() { a[1] = b[6]; }";
    let program = link(program, &LinkOptions::default()).unwrap();
    let outputs = &program.reflection().stages[0].outputs;
    assert_eq!([outputs[0].array_length, outputs[1].array_length], [Some(5), Some(7)]);
}

#[test]
#[rustfmt::skip]
fn stage_layouts_are_combined() {
    check(&[
        ("450 <vert> <geom> layout(lines) in; <geom> layout(points) out; <geom> layout(max_vertices = 2) out;", LINKS),
        ("450 <vert> <geom> layout(points, max_vertices = 1) out;", "no geometry shader declares an input primitive"),
        ("450 <vert> <geom> layout(lines) in; layout(max_vertices = 1) out;", "declares an output primitive"),
        ("450 <vert> <geom> layout(lines) in; layout(points) out;", "declares `max_vertices`"),
        ("450 <vert> <tesc> <tese> EVALUATION", "no tessellation control shader declares the number"),
        ("450 <vert> <tese> layout(cw) in;", "declares a primitive mode"),
        ("450 <vert> <geom> POINTS <geom> layout(lines) in;", "different input primitives"),
        ("450 <vert> <geom> POINTS <geom> layout(line_strip) out;", "different output primitives"),
        ("450 <vert> <geom> POINTS <geom> layout(max_vertices = 2) out;", "values of `max_vertices`"),
        ("450 <vert> <geom> layout(invocations = 2) in; <geom> layout(invocations = 3) in;", "`invocations`"),
        ("450 <vert> <tesc> CONTROL <tesc> layout(vertices = 4) out;", "values of `vertices`"),
        ("450 <vert> <tese> layout(cw) in; <tese> layout(ccw) in;", "different vertex orders"),
        ("450 <vert> <tese> layout(equal_spacing) in; <tese> layout(fractional_odd_spacing) in;", "spacings"),
        ("450 <vert> <geom> layout(lines) in; layout(points, max_vertices = 1) out;
            <geom> vec4 f() { return gl_in[1].gl_Position; }", LINKS),
        ("450 <vert> <geom> POINTS <geom> in float a[2];", "`a` is sized or indexed for 2 vertices, but the layout has 1"),
        ("450 <vert> <geom> POINTS <geom> vec4 f() { return gl_in[1].gl_Position; }", "for 2 vertices"),
        ("450 <vert> <tesc> CONTROL <tesc> out float a[]; patch out float b[7];", LINKS),
        ("450 <vert> <tesc> CONTROL <tesc> out float a[2];", "for 2 vertices, but the layout has 3"),
    ]);
}

#[test]
#[rustfmt::skip]
fn builtins_are_used_alike() {
    check(&[
        ("450 <frag> layout(origin_upper_left) in vec4 gl_FragCoord; <frag> void f() {}", LINKS),
        ("450 <frag> layout(origin_upper_left) in vec4 gl_FragCoord; <frag> in vec4 gl_FragCoord;",
            "`gl_FragCoord` is declared with different layouts"),
        ("450 <frag> in vec4 gl_FragCoord; <frag> vec4 f() { return gl_FragCoord; }", "must redeclare it"),
        ("450 <frag> layout(depth_less) out float gl_FragDepth; <frag> void f() { gl_FragDepth = 0.0; }",
            "`gl_FragDepth` is redeclared in one shader"),
        ("450 <frag> layout(depth_less) out float gl_FragDepth; <frag> layout(depth_any) out float gl_FragDepth;",
            "different layouts for `gl_FragDepth`"),
        ("450 <vert> invariant gl_Position; <vert> void f() { gl_Position = vec4(0); }", LINKS),
        ("450 <vert> out gl_PerVertex { vec4 gl_Position; }; <vert> void f() { gl_PointSize = 1.0; }",
            "`gl_PerVertex` is redeclared in one shader"),
        ("450 <vert> out gl_PerVertex { vec4 gl_Position; }; <vert> out gl_PerVertex { float gl_PointSize; };",
            "`gl_PerVertex` is declared with different members"),
        ("450 <vert> <geom> POINTS vec4 f() { return gl_in[0].gl_Position; }
            <geom 150 compatibility> vec4 g() { return gl_in[0].gl_FrontColor; }", LINKS),
        ("130 <vert> flat out vec4 gl_FrontColor; <vert> smooth out vec4 gl_FrontColor;", "different interpolation"),
        ("130 <vert>", "the vertex shader must write `gl_Position`"),
        ("130 <vert> <vert> void f() { gl_Position.x = 0.0; }", LINKS),
        ("140 <vert>", LINKS),
        ("130 <frag> void f() { gl_FragColor.x = 0.0; } <frag> void g() { gl_FragData[0].x = 0.0; }",
            "both `gl_FragColor` and `gl_FragData`"),
        ("130 <frag> void f() { gl_FragColor.x = 0.0; } <frag> out float x; void g() { x = 0.0; }",
            "both `gl_FragColor` and `x`"),
        ("450 compatibility <vert> void f() { gl_ClipVertex.x = 0.0; } <vert> void g() { gl_ClipDistance[0] = 0.0; }",
            "both `gl_ClipVertex` and `gl_ClipDistance`"),
        ("450 <vert> void f() { gl_ClipDistance[3] = 0.0; } <vert> void g() { gl_CullDistance[3] = 0.0; }", LINKS),
        ("450 <vert> void f() { gl_ClipDistance[3] = 0.0; } <vert> void g() { gl_CullDistance[4] = 0.0; }",
            "uses 9 clip and cull distances, but the limit is 8"),
    ]);
}

#[test]
fn outputs_of_objects_without_main_survive_in_every_stage_but_the_last() {
    let program = "450 <vert> <vert> out float v;
        <tesc> CONTROL in float v[]; <tesc> out float c[];
        <tese> EVALUATION in float c[]; <tese> out float e;
        <geom> POINTS in float e[]; <geom> out float g;
        <frag> in float g; out float beside; void f(); void main() { f(); }
        <frag> in float g; out float dropped, called; void f() { called = g; } void h() { dropped = g; }";
    let program = link(program, &LinkOptions::default()).unwrap();
    let outputs = program.reflection().stages.iter().flat_map(|stage| &stage.outputs);
    let names: Vec<_> = outputs.map(|output| &output.name).collect();
    assert_eq!(names, ["v", "c", "e", "g", "beside", "called"]);
}

#[test]
#[rustfmt::skip]
fn a_call_that_a_constant_rules_out_needs_no_callee() {
    let program = |body: &str| format!("450 <frag> uniform bool u; float f(); void g(); void main() {{ {body} }}");
    check(&[
        (&program("if (sqrt(4.0) != 2.0) { if (true) g(); else g(); gl_FragDepth = f(); }"), LINKS),
        (&program("if (true) discard; else if (u) g();"), LINKS),
        (&program("if (false) discard; else g();"), "`g` is called but never defined"),
        (&program("if (true) discard; else g(); f();"), "`f` is called but never defined"),
        (&program("if (u) g();"), "`g` is called but never defined"),
    ]);
}

#[test]
fn a_named_constant_does_not_reach_the_program() {
    let program = link("450 <vert> const int unusual = 2;", &LinkOptions::default()).unwrap();
    assert!(!program.ir().contains("unusual"));
}
