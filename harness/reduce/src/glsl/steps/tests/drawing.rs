//! The steps on what stages pass to each other, and on what a script draws.

use super::check;
use crate::glsl::steps::{
    dead, declarations, details, draws, merge, objects, rename, stages, types, varyings,
};

const POINTS: &str = "layout(points) in; layout(points, max_vertices = 1) out;";

#[test]
fn a_varying_changes_on_both_sides() {
    let program = |vertex: &str, geometry: &str| {
        format!("[vertex shader]| {vertex} |[geometry shader]| {POINTS} {geometry}")
    };
    let result =
        |vertex: &str, geometry: &str| format!("[vertex] {vertex} [geometry] {POINTS} {geometry}");
    check(
        types::aggregates,
        &[(
            &program(
                "layout(location = 1) out float a[3]; void main() { a[2] = 1.0; }",
                "layout(location = 1) in float b[][3]; void main() { gl_PointSize = b[0][2]; }",
            ),
            &result(
                "layout(location = 1) out float a; void main() { a = 1.0; }",
                "layout(location = 1) in float b[]; void main() { gl_PointSize = b[0]; }",
            ),
        )],
    );
    check(
        varyings::components,
        &[(
            &program(
                "out vec3 a; void main() { a = vec3(1, 2, 3); a.x = 4.0; a.y = 5.0; }",
                "in vec3 a[]; void main() { gl_PointSize = a[0].y + length(a[0]); }",
            ),
            &result(
                "out float a; void main() { a = vec3(1, 2, 3).y; a = 5.0; }",
                "in float a[]; void main() { gl_PointSize = a[0] + length(vec3(a[0])); }",
            ),
        )],
    );
}

#[test]
fn varyings_that_lose_their_locations_match_by_name() {
    check(
        details::details,
        &[(
            "[vertex shader]| layout(location = 2) out float a; void main() { a = 1.0; } \
             |[fragment shader]| layout(location = 2) in float b; void main() { gl_FragDepth = b; }",
            "[vertex] float a; void main() { a = 1.0; } \
             [fragment] float a; void main() { gl_FragDepth = a; }",
        )],
    );
}

#[test]
fn a_block_of_varyings_becomes_variables() {
    check(
        merge::containers,
        &[(
            &format!(
                "[vertex shader]| out Block {{ flat int m; }} given; void main() {{ given.m = 1; }} \
                 |[geometry shader]| {POINTS} in Block {{ flat int m; }} taken[]; \
                 void main() {{ gl_Layer = taken[0].m; }}"
            ),
            &format!(
                "[vertex] flat out int m_32; void main() {{ m_32 = 1; }} \
                 [geometry] {POINTS} flat in int m_32[]; void main() {{ gl_Layer = m_32[0]; }}"
            ),
        )],
    );
}

#[test]
fn vertex_data_follows_its_attributes() {
    const PROGRAM: &str = "[vertex shader]| in vec2 place; in mat2 turn; in int idle; \
        void main() { gl_Position = vec4(place, turn[1]); } \
        |[vertex data]| place/float/vec2 turn/float/mat2/0 turn/float/mat2/1 idle/int/int \
        | 0 1 2 3 4 5 6 | 1 1 2 3 4 5 6 |[test]| draw arrays GL_POINTS 1 1";
    let renamed = "[vertex] in vec2 a; in mat2 b; in int idle; \
        void main() { gl_Position = vec4(a, b[1]); } \
        | a/float/vec2 b/float/mat2x2/0 b/float/mat2x2/1 \
        | 0.0 1.0 2.0 3.0 4.0 5.0 | 1.0 1.0 2.0 3.0 4.0 5.0 | draw arrays GL_POINTS 1 1";
    check(rename::names, &[(PROGRAM, renamed)]);
    let narrowed = "[vertex] in vec2 place; in vec2 turn; in int idle; \
        void main() { gl_Position = vec4(place, turn); } | place/float/vec2 turn/float/vec2 \
        | 0.0 1.0 2.0 3.0 | 1.0 1.0 2.0 3.0 | draw arrays GL_POINTS 1 1";
    check(types::narrower, &[(PROGRAM, narrowed)]);
    let without_inputs = "[vertex] void main() { gl_Position = vec4(vec2(1.0), vec2(4.0, 5.0)); } \
        | draw arrays GL_POINTS 1 1";
    check(declarations::declarations, &[(PROGRAM, without_inputs)]);
}

#[test]
fn a_redeclared_position_is_not_dead() {
    check(
        dead::everywhere,
        &[(
            "[vertex shader]| out gl_PerVertex { vec4 gl_Position; }; out float a; \
             void main() { a = 1.0; gl_Position = vec4(1); } \
             |[test]| draw arrays GL_POINTS 0 1 | probe all rgb 1 1 1",
            "[vertex] out gl_PerVertex { vec4 gl_Position; }; \
             void main() { gl_Position = vec4(1); } | draw arrays GL_POINTS 0 1 | probe all rgb 1 1 1",
        )],
    );
}

#[test]
fn the_probed_output_moves_to_the_window() {
    check(
        draws::one_color,
        &[(
            "[fragment shader]| layout(location = 0) out vec4 a; layout(location = 1) out vec4 b[2]; \
             void main() { a = vec4(1); b[0] = vec4(2); b[1] = vec4(3); } \
             |[test]| fb tex 2d 4 5 6 | draw rect 0 0 1 1 | fb tex 2d 6 | probe all rgb 1 1 1",
            "[fragment] layout(location = 0) out vec4 a; layout(location = 0) out vec4 b[2]; \
             void main() { b[0] = vec4(3); } | draw rect 0 0 1 1 | probe all rgb 1 1 1",
        )],
    );
}

#[test]
fn the_geometry_shader_moves_into_the_vertex_shader() {
    check(
        stages::fewer,
        &[
            (
                &format!(
                    "[vertex shader]| out float a; void main() {{ a = 0.5; gl_Position = vec4(1); }} \
                 |[geometry shader]| {POINTS} in float a[]; out float b; void main() {{ \
                 b = a[0]; gl_Position = gl_in[0].gl_Position; EmitVertex(); }} \
                 |[fragment shader]| in float b; void main() {{ gl_FragDepth = b; }} \
                 |[test]| draw arrays GL_POINTS 0 1"
                ),
                "[vertex] in vec4 piglit_vertex; float a; out float b; \
                 void main() { { a = 0.5; } { b = a; } gl_Position = piglit_vertex; } \
                 [fragment] in float b; void main() { gl_FragDepth = b; } | draw rect -1 -1 2 2",
            ),
            (
                "[vertex shader]| out float a; void main() { a = 0.5; gl_Position = vec4(1); } \
             |[fragment shader]| in float a; void main() { gl_FragDepth = a; } \
             |[test]| draw arrays GL_POINTS 0 1",
                "[vertex] in vec4 piglit_vertex; void main() { gl_Position = piglit_vertex; } \
                 [fragment] float a; void main() { { a = 0.5; } { gl_FragDepth = a; } } \
                 | draw rect -1 -1 2 2",
            ),
        ],
    );
}

#[test]
fn merged_objects_keep_an_initializer_that_only_one_has() {
    check(
        merge::containers,
        &[(
            "[fragment shader]| float a; void main() { gl_FragDepth = a; } \
             |[fragment shader]| float a = 1.0;",
            "[fragment] float a = 1.0; void main() { gl_FragDepth = a; }",
        )],
    );
}

#[test]
fn a_stage_needs_less_layout() {
    const PROGRAM: &str = "[vertex shader]| void main() {} |[geometry shader]| layout(points) out; \
        layout(lines) in; layout(max_vertices = 1) out; uniform int u; |[test]| link error";
    check(objects::plainer_stages, &[(PROGRAM, "[vertex] uniform int u; | link error")]);
    let merged = "[vertex] void main() {} [geometry] layout(points, max_vertices = 1) out; \
        layout(lines) in; uniform int u; | link error";
    check(details::spellings, &[(PROGRAM, merged)]);
}
