//! Texture look-ups, with results worked out from the specifications, on every machine.

use crate::Folder;
use crate::drivers::{TEST, expect};

/// A script's lines, with `+` for `texparameter`; the type of `s`; a `vec4`; and its value, or the
/// words that say why the reference has none.
type Row = (&'static str, &'static str, &'static str, &'static str);

const NUMBERS: &str = "texture integer 1 (4, 4) (7, 9) GL_RGBA32I";
const LAYERS: &str = "texture rgbw 2DArray 1 (2, 2, 3)";
const DEPTHS: &str = "texture shadow2D 1 (4, 4)";
const LEVELS: &str = "texture miptree 1";

/// Those that OpenGL ES has too.
#[rustfmt::skip]
const SHARED: &[Row] = &[
    (NUMBERS, "isampler2D", "textureGather(s, vec2(0.5, 0.25))", "1 2 2 1"),
    (NUMBERS, "isampler2D", "textureGather(s, vec2(0.5, 0.25), 1)", "1 1 0 0"),
    (NUMBERS, "isampler2D", "textureGatherOffset(s, vec2(0.5), ivec2(one + one, 0))", "3 3 3 3"),
    (NUMBERS, "isampler2D", "textureGatherOffsets(s, vec2(0.5), ivec2[](ivec2(2, 0), ivec2(0), ivec2(-1), ivec2(1)))", "3 1 0 2"),
    (NUMBERS, "isampler2D", "textureProjOffset(s, vec3(0.25, 0.75, 2), ivec2(2, 1))", "2 2 7 9"),
    (NUMBERS, "isampler2D", "texelFetchOffset(s, ivec2(3, 0), 0, ivec2(-2, 3))", "1 3 7 9"),
    ("texture integer 1 (4, 4) (7, 9) GL_RGBA32I;+ 2D wrap_s repeat;+ 2D swizzle_r alpha", "isampler2D", "textureGather(s, vec2(1)) + textureGather(s, vec2(1), 1).wzyx", "12 12 12 12"),
    (LAYERS, "sampler2DArray", "texture(s, vec3(0.3, 0.3, 0.6))", "0 1 0 1"),
    (LAYERS, "sampler2DArray", "textureLod(s, vec3(0.3, 0.3, 9), 0.0)", "0 0 1 1"),
    (LAYERS, "sampler2DArray", "texelFetch(s, ivec3(1, 1, 2), 0) + vec4(textureSize(s, 0), 0)", "2 2 4 1"),
    (DEPTHS, "sampler2DShadow", "textureGather(s, vec2(0.5), 0.5)", "1 0 0 1"),
    (DEPTHS, "sampler2DShadow", "textureProjLodOffset(s, vec4(0.25, 0.25, 1, 2), 0.0, ivec2(2, 0))", "0 0 0 0"),
    ("texture shadow2DArray 1 (4, 4, 2)", "sampler2DArrayShadow", "textureGrad(s, vec4(0.4, 0.4, 1, 0.5), vec2(1), vec2(1))", "1 1 1 1"),
    (LEVELS, "sampler2D", "textureGrad(s, vec2(0.3), vec2(0.5, 0), vec2(0, 0.1))", "0 0 1 1"),
    ("texture miptree 1;+ 2D base_level 1;+ 2D max_level 2", "sampler2D", "textureLod(s, vec2(0.3), 5.0) + vec4(textureSize(s, 0), 0, 0)", "4 4 1 1"),
    ("texture quads 1 0 (4, 4) (1, 3) (0, 0, 0, 0) (0, 0, 1, 0) (0, 1, 0, 0) (1, 0, 0, 0)", "sampler2D", "texelFetch(s, ivec2(3, 2), 0) + texelFetch(s, ivec2(2, 3), 0)", "0 1 1 0"),
    ("texture storage 1 CubeArray GL_RGBA8 (3 4 4 12)", "samplerCubeArray", "ivec4(textureSize(s, 1), 0)", "2 2 2 0"),
];

#[rustfmt::skip]
const DESKTOP: &[Row] = &[
    ("texture rgbw 1DArray 1 (4, 3)", "sampler1DArray", "texelFetch(s, ivec2(3, 1), 0) + vec4(textureSize(s, 0), 0, 0)", "4 4 0 1"),
    ("texture shadow1DArray 1 (4, 2)", "sampler1DArrayShadow", "textureLodOffset(s, vec3(0.9, 1, 0.5), 0.0, -2)", "1 1 1 1"),
    ("texture miptree 1;+ 2D base_level 1", "sampler2D", "textureQueryLevels(s)", "3 3 3 3"),
    ("texture rgbw 1 (2, 2) GL_RG8;+ 2D wrap_s clamp_to_border;+ 2D border_color 0 1 1 0", "sampler2D", "texture(s, vec2(2, 0.2))", "0 1 0 1"),
];

#[rustfmt::skip]
const UNDECIDED: &[Row] = &[
    (LAYERS, "sampler2DArray", "texelFetch(s, ivec3(0, 0, 3), 0)", "the texture lacks this texel"),
    (NUMBERS, "isampler2D", "textureGatherOffset(s, vec2(0.5), ivec2(8 * one))", "offset is outside -8 to 7"),
    ("texture storage 1 Cube GL_RGBA8 (1 4 4)", "samplerCube", "texture(s, vec3(1, 0, 0))", "never given a value"),
];

/// The look-up is on line 8.
fn opengl(language: &str, &(script, ty, look_up, value): &Row) -> String {
    let script = script.replace(';', "\n").replace('+', "texparameter");
    format!(
        "[require]\n{language}\n[compute shader]\n\
         layout(local_size_x = 1) in;\nlayout(binding = 1) uniform highp {ty} s;\n\
         layout(std430, binding = 0) buffer B {{ vec4 result; int one; }};\n\
         void main() {{ result = vec4({look_up}); }}\n\
         [test]\n{script}\nssbo 0 32\nssbo 0 subdata int 16 1\ncompute 1 1 1\n{}",
        each_number(value, |at, it| format!("probe ssbo float 0 {at} == {it}\n"))
    )
}

/// A line for each number of a value, given its offset. Words that are no value probe for a 0.
fn each_number(value: &str, line: impl Fn(usize, &str) -> String) -> String {
    let value = if value.starts_with(char::is_alphabetic) { "0" } else { value };
    value.split(' ').enumerate().map(|(index, it)| line(4 * index, it)).collect()
}

fn all_pass(target: &str, extension: &str, tests: impl Iterator<Item = String>) {
    let tests: Vec<_> = tests.collect();
    let cases: Vec<_> = tests.iter().map(|it| (extension, &**it, "pass", "")).collect();
    expect(&Folder::with(&[]), target, &cases);
}

const GLSL: &str = "GL >= 4.5\nGLSL >= 4.50";
const GLSL_ES: &str = "GL ES >= 3.2\nGLSL ES >= 3.20";

fn desktop_tests() -> impl Iterator<Item = String> {
    SHARED.iter().chain(DESKTOP).map(|row| opengl(GLSL, row))
}

#[test]
fn both_interpreters_look_up_as_opengl_does() {
    for target in ["self", "reference"] {
        all_pass(target, TEST, desktop_tests());
    }
}

#[test]
#[ignore = "needs Mesa"]
fn mesa_looks_up_the_same() {
    all_pass("gl", TEST, desktop_tests());
    all_pass("gles", TEST, SHARED.iter().map(|row| opengl(GLSL_ES, row)));
}

#[test]
fn a_hazard_of_a_look_up_has_its_line_and_cause() {
    let of_opengl = UNDECIDED.iter().map(|row| (TEST, opengl(GLSL, row), row.3));
    let of_vulkan = VULKAN_UNDECIDED.iter().map(|row| ("amber", vulkan(row), row.4));
    let tests: Vec<_> = of_opengl.chain(of_vulkan).collect();
    let cases = tests.iter().flat_map(|(extension, test, cause)| {
        [*cause, "line 8"].map(|detail| (*extension, &**test, "undefined", detail))
    });
    expect(&Folder::with(&[]), "reference", &cases.collect::<Vec<_>>());
}

/// What follows `IMAGE t FORMAT`, with `|` for a new line; what follows `SAMPLER state`; the type
/// of `s`; a `vec4`; and its value or why it has none.
type VulkanRow = (&'static str, &'static str, &'static str, &'static str, &'static str);

const COUNTED: &str = "R32_SFLOAT MIP_LEVELS 2 DIM_2D WIDTH 4 HEIGHT 2 SERIES_FROM 1.0 INC_BY 1.0";
const CUBE: &str =
    "R32_SFLOAT DIM_3D WIDTH 2 HEIGHT 2 DEPTH 6 SERIES_FROM 0.0 INC_BY 1.0|# shakedown VIEW t Cube";
const BYTES: &str =
    "R8G8_SINT DIM_3D WIDTH 1 HEIGHT 1 DEPTH 2 DATA 1 2 -3 4 END|# shakedown VIEW t 2DArray";
const SHADOWS: &str = "D16_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 10000 50000 END";
const WHOLE: &str = "BORDER_COLOR int_opaque_white ADDRESS_MODE_U clamp_to_border";

#[rustfmt::skip]
const VULKAN: &[VulkanRow] = &[
    (COUNTED, "ADDRESS_MODE_U mirrored_repeat", "sampler2D", "textureLodOffset(s, vec2(0.875, 0.75), 0.0, ivec2(2, 0))", "7 0 0 1"),
    (COUNTED, "", "sampler2D", "texture(s, gl_FragCoord.xy * 4.0 + 0.75)", "2 0 0 1"),
    (COUNTED, "MAX_LOD 0.0", "sampler2D", "textureGrad(s, vec2(0.625, 0.25), vec2(9), vec2(9))", "3 0 0 1"),
    (COUNTED, "", "sampler2D", "textureQueryLod(s, gl_FragCoord.xy * 4.0).x, textureSize(t, 1), textureQueryLevels(t)", "1 2 1 2"),
    (CUBE, "", "samplerCube", "textureGather(s, vec3(0.9, 0, 1))", "19 2 0 17"),
    (BYTES, WHOLE, "isampler2DArray", "texture(s, vec3(0.5, 0.5, 0.7)) + texelFetch(t, ivec3(0), 0)", "-2 6 0 2"),
    (BYTES, WHOLE, "isampler2DArray", "textureLod(s, vec3(1.5, 0.5, 0), 0.0)", "1 1 0 1"),
    (SHADOWS, "COMPARE on COMPARE_OP less", "sampler2DShadow", "textureGather(s, vec2(0.5, 0.25), 0.5)", "0 1 1 0"),
];

#[rustfmt::skip]
const VULKAN_UNDECIDED: &[VulkanRow] = &[
    (BYTES, "", "isampler2DArray", "texture(s, vec3(0.5))", "the sampler does not suit"),
    (COUNTED, "", "sampler2D", "gl_FragCoord.x < 1.0 ? texture(s, vec2(0.1)) : vec4(0)", "where fragments diverge"),
];

/// The look-up is on line 8, in the one fragment of a draw.
fn vulkan(&(image, sampler, ty, look_up, value): &VulkanRow) -> String {
    let texture = ty.replace("sampler", "texture").replace("Shadow", "");
    format!(
        "#!amber\nSHADER vertex corners PASSTHROUGH\nSHADER fragment shader GLSL\n#version 450\n\
         #extension GL_EXT_samplerless_texture_functions : require\n#define s {ty}(t, state)\n\
         layout(binding = 0) buffer B {{ vec4 result; }}; layout(location = 0) out vec4 color; \
         layout(binding = 1) uniform {texture} t; layout(binding = 2) uniform sampler state;\n\
         void main() {{ result = vec4({look_up}); color = vec4(0); }}\nEND\n\
         BUFFER result DATA_TYPE float SIZE 4 FILL 0\nBUFFER frame FORMAT R8G8B8A8_UNORM\n\
         IMAGE t FORMAT {}\nSAMPLER state {sampler}\nBUFFER triangle DATA_TYPE vec2<float> DATA -1 -1 3 -1 -1 3 END\n\
         PIPELINE graphics pipeline\nATTACH corners\nATTACH shader\nFRAMEBUFFER_SIZE 1 1\n\
         VERTEX_DATA triangle LOCATION 0\nBIND BUFFER frame AS color LOCATION 0\n\
         BIND BUFFER result AS storage DESCRIPTOR_SET 0 BINDING 0\n\
         BIND BUFFER t AS sampled_image DESCRIPTOR_SET 0 BINDING 1\n\
         BIND SAMPLER state DESCRIPTOR_SET 0 BINDING 2\nEND\n\
         RUN pipeline DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3\n{}",
        image.replace('|', "\n"),
        each_number(value, |at, it| format!("EXPECT result IDX {at} EQ {it}.0\n"))
    )
}

#[test]
fn both_interpreters_look_up_as_vulkan_does() {
    for target in ["self", "reference"] {
        all_pass(target, "amber", VULKAN.iter().map(vulkan));
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn lavapipe_looks_up_the_same() {
    all_pass("vulkan", "amber", VULKAN.iter().map(vulkan));
}

#[test]
fn a_vertex_input_that_nothing_feeds_is_undefined_on_vulkan() {
    let test = vulkan(&VULKAN[0]).replace("triangle LOCATION 0", "triangle LOCATION 1");
    let case = ("amber", &*test, "undefined", "no vertex data feeds location 0");
    expect(&Folder::with(&[]), "reference", &[case]);
}
