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
    let tests: Vec<_> = UNDECIDED.iter().map(|row| (opengl(GLSL, row), row.3)).collect();
    let cases = tests.iter().flat_map(|(test, cause)| {
        [*cause, "line 8"].map(|detail| (TEST, &**test, "undefined", detail))
    });
    expect(&Folder::with(&[]), "reference", &cases.collect::<Vec<_>>());
}
