//! Uniforms and blocks across stages, and the limits.

use shakedown_compiler::LinkOptions;

use crate::{LINKS, check, link, stage_listings};

#[test]
#[rustfmt::skip]
fn stages_share_their_uniforms() {
    check(&[
        ("450 <vert> uniform float u; <frag> float u;", LINKS),
        ("450 <vert> uniform float u; <frag> uniform int u;", "`u` is declared with different types"),
        ("450 <vert> uniform int u = 1; <frag> uniform int u = 2;", "different initialisers"),
        ("450 <vert> struct A { int m; }; uniform A u; <frag> struct B { int m; }; uniform B u;", "different types"),
        ("450 <vert> layout(binding = 1) uniform sampler2D s; <frag> layout(binding = 2) uniform sampler2D s;", "bindings"),
        ("450 <vert> layout(r32f) uniform image2D i; <frag> layout(rg32f) uniform image2D i;", "different formats"),
        ("450 <vert> layout(location = 1) uniform int a[2]; <frag> layout(location = 2) uniform int b;", "`b` overlaps `a`"),
        ("450 <vert> layout(binding = 0) uniform atomic_uint a; <frag> layout(binding = 0) uniform atomic_uint b;", "overlaps"),
        ("450 <vert> layout(binding = 0) uniform atomic_uint a; <frag> layout(binding = 0, offset = 4) uniform atomic_uint a;",
            "different offsets"),
        ("300 es <vert> uniform highp float u; <frag> uniform lowp float u;", "different precisions"),
        ("100 <vert> uniform highp float u; float f() { return u; } <frag> uniform lowp float u;", LINKS),
        ("100 <vert> uniform highp float u; void f() { u; } <frag> uniform lowp float u; void f() { u; }", "precisions"),
        ("450 <vert> uniform B { int m; } a; <frag> uniform B { int m; } b;", LINKS),
        ("450 <vert> uniform B { int m; } a; <frag> buffer B { float n; } a;", LINKS),
        ("450 <vert> uniform B { int m; } a; <frag> uniform B { int m; };", "different instance names"),
        ("450 <vert> uniform B { int m; } a[2]; <frag> uniform B { int m; } a[3];", "different array sizes"),
        ("450 <vert> layout(std140) buffer B { int m; }; <frag> layout(std430) buffer B { int m; };", "different layouts"),
        ("450 <vert> layout(row_major) uniform B { vec4 m; }; <frag> uniform B { vec4 m; };", LINKS),
        ("450 <vert> layout(row_major) uniform B { mat4 m; }; <frag> uniform B { mat4 m; };", "matrix orders"),
        ("450 <vert> readonly buffer B { int m; }; <frag> buffer B { int m; };", "different memory qualifiers"),
        ("450 <vert> buffer B { int m[], n; };", "`m` is not the last member of its buffer block"),
        ("450 <vert> buffer B { int m[], n; }; <frag> buffer B { int m[], n; }; int f() { return m[1]; }", LINKS),
        ("450 <vert> readonly buffer B { int m; }; <frag> buffer B { readonly int m; };", LINKS),
        ("450 <vert> layout(std140) uniform B { layout(offset = 0) int m; }; <frag> layout(std140) uniform B { int m; };",
            "`B.m` is declared with different offsets"),
        ("450 <vert> uniform B { int m; }; <frag> uniform int m;", "`m` is a member of a block with no instance name"),
    ]);
}

#[test]
fn what_one_stage_states_holds_in_all() {
    let program = "450 <vert> uniform int own; uniform int u[] ; uniform B { int a, b; }; int f() { return u[0]; }
        <frag> layout(location = 5) uniform int u[2] = int[](7, 8); layout(binding = 3) uniform B { int a, b; };";
    let program = link(program, &LinkOptions::default()).unwrap();
    let uniforms = program.reflection().uniforms.iter();
    let uniforms: Vec<_> = uniforms.map(|it| (&*it.name, it.location.unwrap())).collect();
    assert_eq!(uniforms, [("own", 7), ("u[0]", 5)]);
    assert_eq!(program.reflection().uniform_blocks.len(), 1);
    for stage in stage_listings(&program) {
        for part in ["@u: [int; 2] (location 5", "7, 8", "binding 3", "offset 4"] {
            assert!(stage.contains(part), "{part} in {stage}");
        }
    }
}

#[test]
fn subroutine_uniforms_belong_to_their_stage() {
    const KIND: &str = "subroutine void Kind(); subroutine(Kind) void one() {}";
    let program = format!(
        "450 <vert> {KIND} subroutine uniform Kind a[2], b; layout(location = 1) subroutine uniform Kind c;
         <frag> {KIND} subroutine uniform Kind a;"
    );
    let program = link(&program, &LinkOptions::default()).unwrap();
    let uniforms = program.reflection().stages.iter().flat_map(|it| &it.subroutine_uniforms);
    let uniforms: Vec<_> = uniforms.map(|it| (&*it.name, it.location)).collect();
    assert_eq!(uniforms, [("a[0]", 2), ("b", 0), ("c", 1), ("a", 0)]);
    check(&[
        (&format!("450 <vert> {KIND} subroutine uniform Kind a[1024], b;"), "`b` does not fit"),
        (
            &format!(
                "450 <vert> {KIND} <vert> subroutine void Kind(); subroutine(Kind) void two() {{}}"
            ),
            "not supported",
        ),
    ]);
}

#[test]
fn a_subroutine_uniform_picks_among_the_functions_of_another_object() {
    const CALLER: &str =
        "<vert> subroutine void Kind(); subroutine uniform Kind u; void main() { u(); }";
    let program =
        format!("450 {CALLER} <vert> subroutine void Kind(); subroutine(Kind) void one() {{}}");
    assert!(link(&program, &LinkOptions::default()).unwrap().ir().contains("call @one"));
    check(&[(&format!("450 {CALLER}"), "`Kind` is called but never defined")]);
}

/// Each program declares `SIZE` of something, and uses it.
#[test]
#[rustfmt::skip]
fn the_limits_are_those_of_the_builtin_constants() {
    for (limit, program, error) in [
        ("gl_MaxVertexAttribs", "<vert> in float a[SIZE]; void main() { gl_PointSize = a[0]; }", "does not fit"),
        ("gl_MaxDrawBuffers", "<frag> out float a[SIZE]; void main() { a[0] = 0.0; }", "does not fit"),
        ("gl_MaxVertexOutputComponents", "<vert> out float a[SIZE]; void main() { a[0] = 0.0; }", "components of varyings"),
        ("gl_MaxFragmentInputComponents", "<vert> out float a[SIZE]; <frag> in float a[SIZE]; void main() { gl_FragDepth = a[0]; }",
            "components of varyings"),
        ("gl_MaxTessPatchComponents", "<vert> <tesc> CONTROL patch out float a[SIZE]; void main() { a[0] = 0.0; }", "`patch`"),
        ("gl_MaxFragmentUniformComponents", "<frag> uniform float a[SIZE]; void main() { gl_FragDepth = a[0]; }", "uniforms"),
        ("gl_MaxTextureImageUnits", "<frag> uniform sampler1D a[SIZE]; void main() { gl_FragDepth = textureSize(a[0], 0); }",
            "samplers"),
        ("gl_MaxFragmentImageUniforms", "<frag> writeonly uniform image1D a[SIZE]; void main() { gl_FragDepth = imageSize(a[0]); }",
            "images"),
        ("gl_MaxFragmentAtomicCounters", "<frag> layout(binding = 0) uniform atomic_uint a[SIZE - 1];
            layout(binding = 1) uniform atomic_uint b; void main() { atomicCounter(a[0]); atomicCounter(b); }", "atomic counters"),
        ("16384", "<comp> layout(local_size_x = 1) in; shared int a[SIZE]; void main() { a[0] = 0; }", "`shared`"),
    ] {
        let sized = |size: &str| format!("450 {}", program.replace("SIZE", size));
        check(&[(&sized(limit), LINKS), (&sized(&format!("{limit} + 1")), error)]);
    }
    check(&[("450 <vert> uniform sampler2D unused[100]; out vec4 unread[100]; void main() { unread[0].x = 0.0; } <frag>", LINKS)]);
}
