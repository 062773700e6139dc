//! What the steps make of Vulkan's extensions.

use shakedown_reduce::glsl::{Case, Source};
use shakedown_syntax::{Environment, Stage, Version};

use crate::support::{Bench, case, one_line};

const KERNEL: &str = r#"#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_null_initializer : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_debug_printf : require
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const uint ROWS = 16;
const uint TWICE = 2 * ROWS;
#define TILE(use) coopmat<float16_t, gl_ScopeSubgroup, ROWS, 16, use>
layout(buffer_reference) buffer Cell;
layout(buffer_reference) buffer Cell { Cell next; u8vec4 bytes; uint count; };
layout(binding = 0) buffer Data { Cell first; float16_t data[]; };
shared int64_t sums[TWICE] = {};
TILE(gl_MatrixUseA) doubled(TILE(gl_MatrixUseA) tile) { return tile + tile; }
void main() [[maximally_reconverges]] {
    TILE(gl_MatrixUseA) a;
    TILE(gl_MatrixUseB) b = TILE(gl_MatrixUseB)(2.0hf);
    int seen[4] = {};
    coopMatLoad(a, data, 0, ROWS, gl_CooperativeMatrixLayoutRowMajor);
    [[dont_unroll, dependency_length(2)]] for (uint i = 0; i < TWICE; i++) {
        [[flatten]] if (i > 3) sums[i] = abs(int64_t(pack32(first[1].next.bytes)) - 7l);
        seen[1] += int(atomicAdd(first.count, 1u, gl_ScopeDevice, 0, 0));
    }
    debugPrintfEXT("%d of %u", seen[1], ROWS);
    TILE(gl_MatrixUseAccumulator) c = coopMatMulAdd(doubled(a), b, TILE(gl_MatrixUseAccumulator)(0));
    coopMatStore(c, data, 0, ROWS, gl_CooperativeMatrixLayoutRowMajor);
}
"#;
const MESH: &str = "#version 460
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 4) in;
layout(triangles, max_vertices = 4, max_primitives = 2) out;
struct Task { uint first; float scale[4]; };
taskPayloadSharedEXT Task task;
layout(location = 0) out vec3 tint[];
layout(location = 1) perprimitiveEXT out Face { float shade; } faces[];
void main() {
    uint i = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(4, task.first);
    tint[i] = vec3(sqrt(task.scale[i]));
    faces[i].shade = 0.5;
    gl_MeshVerticesEXT[i].gl_Position = vec4(i);
}
";
const FRAGMENT: &str = "#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D maps[];
layout(location = 0) flat in int which;
layout(location = 0) out vec4 color;
void cut(float alpha) { if (alpha < 0.5) demote; }
void main() { color = texture(maps[nonuniformEXT(which)], vec2(0.5), 1.0); cut(color.a); }
";

/// The result without its `#version`, and with `#` for `#extension GL_` and no behaviours.
fn reduced(stage: Stage, text: &str, needle: &str) -> String {
    let sources = vec![Source { origin: 0, stage, text: text.into() }];
    let original = Case {
        sources,
        environment: Environment::Vulkan,
        default_version: Version::desktop(110),
        ..case("")
    };
    let has_needle = |case: &Case| [needle, "main"].iter().all(|it| one_line(case).contains(it));
    let mut bench = Bench::new(&has_needle);
    let result = one_line(&bench.reduce(original));
    assert!(bench.tested.len() <= 60, "{} tests for {needle}", bench.tested.len());
    let (_, code) = result.split_once("#version 460 ").expect("Vulkan needs it");
    code.replace("#extension GL_", "#").replace(" : require", "")
}

#[test]
fn only_what_the_needle_needs_is_left() {
    for (stage, text, needle, expected) in [
        (Stage::Compute, KERNEL, "abs(", "void main() { abs(1); }"),
        (
            Stage::Compute,
            KERNEL,
            "pack32",
            "#EXT_shader_explicit_arithmetic_types void main() { pack32(u8vec4(1)); }",
        ),
        (
            Stage::Compute,
            KERNEL,
            "atomicAdd",
            "#EXT_buffer_reference2 layout(buffer_reference) buffer B { int a; }; \
             buffer C { B b; }; void main() { atomicAdd(b.a, 1); }",
        ),
        (
            Stage::Compute,
            KERNEL,
            "debugPrintf",
            "#EXT_debug_printf void main() { debugPrintfEXT(\"\"); }",
        ),
        (
            Stage::Compute,
            KERNEL,
            "flatten",
            "#EXT_control_flow_attributes void main() { [[flatten]] if (true) ; }",
        ),
        (
            Stage::Compute,
            KERNEL,
            "reconverges",
            "#EXT_maximal_reconvergence [[maximally_reconverges]] void main() {}",
        ),
        (
            Stage::Compute,
            KERNEL,
            "constant_id",
            "layout(constant_id = 2) const int a = 16; void main() {}",
        ),
        (
            Stage::Compute,
            KERNEL,
            "coopMatMulAdd",
            "#KHR_cooperative_matrix void main() { coopMatMulAdd(coopmat<float, 3, 16, 16, 0>(1.0), \
             coopmat<float, 3, 16, 16, 1>(1.0), coopmat<float, 3, 16, 16, 2>(1.0)); }",
        ),
        (
            Stage::Compute,
            KERNEL,
            "coopMatLoad",
            "#KHR_cooperative_matrix buffer B { float a[]; }; void main() { \
             coopmat<float, gl_ScopeSubgroup, 1u, 16, gl_MatrixUseA> b; coopMatLoad(b, a, 0, 1u, 1); }",
        ),
        (Stage::Mesh, MESH, "sqrt", "#EXT_mesh_shader void main() { sqrt(1.0); }"),
        (
            Stage::Mesh,
            MESH,
            "perprimitiveEXT",
            "#EXT_mesh_shader layout(max_primitives = 2) out; \
             layout(location = 1) perprimitiveEXT out B { float a; } b[]; void main() {}",
        ),
        (
            Stage::Fragment,
            FRAGMENT,
            "demote;",
            "#EXT_demote_to_helper_invocation void main() { demote; }",
        ),
        (
            Stage::Fragment,
            FRAGMENT,
            "texture(",
            "uniform sampler2D a; void main() { texture(a, vec2(0.5)); }",
        ),
    ] {
        assert_eq!(reduced(stage, text, needle), expected);
    }
}
