//! What the IR tells the linker about a stage and its interface.

use shakedown_ir::{clone_shader, parse};
use shakedown_syntax::Stage::{self, Fragment, Geometry, TessControl, TessEvaluation, Vertex};

use crate::{check, lowered};

/// Each case is a stage, a source without its `#version`, and pieces of the IR's text.
const CASES: &[(Stage, &str, &[&str])] = &[
    (Vertex, "450\nprecise gl_Position; void main() { gl_Position *= 2.0; }", &["!precise"]),
    (
        Geometry,
        "450\nin int a[]; layout(lines_adjacency, invocations = 2) in;
        layout(line_strip, max_vertices = 9, stream = 1) out; out int b;
        out gl_PerVertex { vec4 gl_Position; };",
        &[
            "geometry 450 in lines_adjacency out line_strip max_vertices 9 invocations 2\n",
            "input @a: [int; 4]\n",
            "output @b: int (stream 1)\n",
            "builtin_output @gl_Position: vec4 (redeclared, in_per_vertex)\n",
        ],
    ),
    (
        Geometry,
        "150\nin B { float a[]; float b; } it[]; void main() { it[2].a[4]; }",
        &[
            "struct #B { .a: [float; 5], .b: float }",
            "@it: [#B; 3] (used, implicitly_sized) block .B shared { (used, implicitly_sized), () }",
        ],
    ),
    (
        TessControl,
        "450\nlayout(vertices = 5) out; in int a[]; patch out B { int b; int c; };
        void main() { c = 1; gl_out[gl_InvocationID].gl_PointSize = gl_TessLevelInner[0]; }",
        &[
            "tess_control 450 vertices 5\n",
            "@a: [int; 32]\n",
            "{ (patch), (patch, used, written) }",
            "builtin_output @gl_out: [#gl_PerVertex; 5] (used, written)",
            "builtin @gl_InvocationID: int (used)\n",
            "builtin_output @gl_TessLevelInner: [float; 2] (patch, used)\n",
        ],
    ),
    (
        TessEvaluation,
        "450\nlayout(quads, fractional_odd_spacing, cw, point_mode) in;",
        &["tess_evaluation 450 in quads fractional_odd_spacing cw point_mode\n"],
    ),
    (
        Vertex,
        "450\nstruct S { double d; float f; }; layout(xfb_buffer = 2, xfb_stride = 96) out;
        layout(xfb_offset = 8) out B { float a; S s; float b; layout(xfb_offset = 48) vec3 c; int d; };
        layout(location = 1, component = 2) smooth out vec2 e; invariant e;",
        &[
            "vertex 450 xfb_stride 2 96\n",
            "{ (xfb_buffer 2, xfb_offset 8), (xfb_buffer 2, xfb_offset 16), \
             (xfb_buffer 2, xfb_offset 32), (xfb_buffer 2, xfb_offset 48), \
             (xfb_buffer 2, xfb_offset 60) }",
            "@e: vec2 (location 1, component 2, xfb_buffer 2, invariant, smooth)\n",
        ],
    ),
    (
        Vertex,
        "120\n#pragma STDGL invariant(all)\nvoid main() { gl_TexCoord[2].x = gl_Fog.end; }",
        &[
            "vertex 120 compatibility invariant_all\n",
            "@gl_TexCoord: [vec4; 3] (used, written, implicitly_sized)\n",
            "uniform @gl_Fog: #gl_FogParameters (used)\n",
        ],
    ),
    (
        Fragment,
        "450\nlayout(early_fragment_tests) in; layout(depth_less) out float gl_FragDepth;
        layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;",
        &[
            "450 depth_less early_fragment_tests origin_upper_left pixel_center_integer\n",
            "builtin @gl_FragCoord: vec4 (redeclared)\n",
        ],
    ),
    (
        Fragment,
        "320 es\nlayout(blend_support_screen) out; uniform int a; sample in lowp float b;",
        &["320 es blend_support\n", "@a: int (mediump)\n", "@b: float (lowp, sample)\n"],
    ),
];

#[test]
fn layouts_and_usage_reach_the_ir_and_survive_copies() {
    for &(stage, source, pieces) in CASES {
        let shader = lowered(stage, &format!("#version {source}"));
        let text = shader.to_string();
        for piece in pieces {
            assert!(text.contains(piece), "no {piece:?} in\n{text}");
        }
        assert_eq!(parse(&text).unwrap().to_string(), text);
        assert_eq!(clone_shader(&shader).unwrap().0.to_string(), text);
    }
}

#[test]
fn arrays_declared_with_no_size() {
    check(&[
        ("int a[];", "put(a.length()); a[4] = 1;", &[5]),
        ("", "int a[]; put(a.length()); a[2] = 1;", &[3]),
        ("", "int a[]; put(1); int a[] = { seen(2), 3 }; put(a[1]);", &[1, 2, 3]),
        ("int a[]; int b = seen(1); int a[2] = { seen(2), b };", "put(a[1]);", &[1, 2, 1]),
    ]);
}
