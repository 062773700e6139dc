//! Listed texels, images of every shape, attachments of integers, input attachments and probes of
//! single texels, on every machine. Each test runs as it is written here and as it is printed.

use shakedown_test_files::ShaderTest;

use crate::Folder;
use crate::drivers::{TEST, expect};

const AMBER: &str = "amber";
const GLSL: &str = "GL >= 4.5\nGLSL >= 4.50";
const GLSL_ES: &str = "GL ES >= 3.2\nGLSL ES >= 3.20";

/// What follows `# shakedown texture 1`; the type of `s`; statements; and what follows
/// `# shakedown probe texel`. Unit 0 has the `rgba32f` image `result`, which `put` writes.
type Row = (&'static str, &'static str, &'static str, &'static str);

/// Those that OpenGL ES has too.
#[rustfmt::skip]
const SHARED: &[Row] = &[
    ("Cube GL_R32F (1, 1) 1 2 3 4 5 6", "samplerCube", "put(textureLod(s, vec3(0.1, -1, 0), 0.0));", "0 (0, 0, 0) float 4 0 0 1"),
    ("3D GL_RG16F (1, 1, 2) 1 2 0.1 -4", "sampler3D", "put(texelFetch(s, ivec3(0, 0, 1), 0));", "0 (0, 0, 0) float 0.0999755859375 -4 0 _"),
    ("2DArray GL_R8UI (1, 1, 3) 7 200", "usampler2DArray", "put(vec4(texelFetch(s, ivec3(0, 0, 1), 0) + texelFetch(s, ivec3(0, 0, 2), 0)));", "0 (0, 0, 0) float 207 0 0 2"),
    ("2D GL_R8_SNORM (2, 2) 1 / -0.5\ntexparameter 2D min nearest_mipmap_nearest", "sampler2D", "put(textureLod(s, vec2(0.5), 1.0));", "0 (0, 0, 0) float -0.505..-0.503 0 0 1"),
    ("Cube GL_DEPTH_COMPONENT32F (1, 1) 0.25 0.75", "samplerCubeShadow", "put(vec4(texture(s, vec4(1, 0, 0, 0.5)), texture(s, vec4(-1, 0, 0, 0.5)), 0, 0));", "0 (0, 0, 0) float 1 0 0 0"),
    ("3D GL_R32I (2, 3, 4) 1 2 3 4 5\nimage texture 1 GL_R32I", "layout(r32i) iimage3D", "imageAtomicAdd(s, ivec3(1, 2, 3), imageSize(s).z * 10 + imageLoad(s, ivec3(0, 0, 1)).x);", "1 (1, 2, 3) int 46 0 0 1"),
    ("2DArray GL_RGBA16F (1, 1, 2) 0 0 0 0\nimage texture 1 GL_RGBA16F", "layout(rgba16f) writeonly image2DArray", "imageStore(s, ivec3(0, 0, 1), vec4(0.1, imageSize(s)));", "1 (0, 0, 1) float 0.0999..0.1001 1 1 2"),
    ("Cube GL_RGBA8UI (2, 2) 9 9 9 9\nimage texture 1 GL_RGBA8UI", "layout(rgba8ui) writeonly uimageCube", "imageStore(s, ivec3(1, 0, 4), uvec4(imageSize(s), 255, 0));", "1 (1, 0, 4) uint 2 2 255 0"),
    ("CubeArray GL_R32F (1, 1, 12) 0\nimage texture 1 GL_R32F", "layout(r32f) imageCubeArray", "imageStore(s, ivec3(0, 0, 7), vec4(imageSize(s).z));", "1 (0, 0, 7) float 2 _ _ _"),
    ("2D GL_RGBA8 (1, 1) 0.2 0.4 0 1\nimage texture 1 GL_RGBA8", "layout(rgba8) readonly image2D", "put(imageLoad(s, ivec2(0)));", "0 (0, 0, 0) float 0.199..0.201 0.399..0.401 0 1"),
    ("Buffer GL_RG32I (3) 1 2 3 4 5 -6", "isamplerBuffer", "put(vec4(texelFetch(s, textureSize(s) - 1)));", "0 (0, 0, 0) float 5 -6 0 1"),
    ("Buffer GL_R32UI (3) 1 2 3\nimage texture 1 GL_R32UI", "layout(r32ui) uimageBuffer", "imageAtomicAdd(s, 1, uint(imageSize(s)));", "1 (1, 0, 0) uint 5 _ _ _"),
    ("2DMS GL_R32F (2, 2) 1 2 3.5 4", "sampler2DMS", "put(vec4(texelFetch(s, ivec2(0, 1), 3).x, textureSize(s), 0));", "0 (0, 0, 0) float 3.5 2 2 0"),
];

#[rustfmt::skip]
const DESKTOP: &[Row] = &[
    ("1DArray GL_RG16I (3, 2) -1 -2\nimage texture 1 GL_RG16I", "layout(rg16i) iimage1DArray", "imageStore(s, ivec2(2, 1), imageLoad(s, ivec2(0)) * imageSize(s).xyxy);", "1 (2, 0, 1) int -3 -4 0 1"),
    ("1D GL_R16_SNORM (3) 0\nimage texture 1 GL_R16_SNORM", "layout(r16_snorm) image1D", "imageStore(s, 2, vec4(-0.1 * imageSize(s)));", "1 (2, 0, 0) float -0.3001..-0.2999 _ _ _"),
];

fn computing(language: &str, &(texture, ty, body, probe): &Row) -> String {
    let (qualifiers, ty) = ty.rsplit_once(' ').unwrap_or(("", ty));
    format!(
        "[require]\n{language}\n[compute shader]\nlayout(local_size_x = 1) in;\n\
         layout(binding = 1) {qualifiers} uniform highp {ty} s;\n\
         layout(binding = 0, rgba32f) writeonly uniform highp image2D result;\n\
         void put(vec4 value) {{ imageStore(result, ivec2(0), value); }}\nvoid main() {{ {body} }}\n\
         [test]\ntexture rgbw 0 (1, 1) GL_RGBA32F\nimage texture 0 GL_RGBA32F\n\
         # shakedown texture 1 {texture}\ncompute 1 1 1\n# shakedown probe texel {probe}\n"
    )
}

fn drawing(language: &str) -> String {
    format!(
        "[require]\n{language}\n[vertex shader passthrough]\n[fragment shader]\n\
         precision highp float; precision highp int;\nlayout(location = 0) out vec3 color;\n\
         layout(location = 1) out ivec2 whole;\nlayout(location = 2) out uint large;\n\
         void main() {{\nif (gl_FragCoord.x < 1.0) discard;\ncolor = vec3(gl_SamplePosition, 100);\n\
         whole = ivec2(gl_SampleID - 3, gl_FragCoord.y);\nlarge = 0xfffffffeu;\n}}\n\
         [test]\ntexture rgbw 0 (2, 2) GL_RGBA32F\ntexture integer 1 (2, 2) (7, 9) GL_RGBA32I\n\
         # shakedown texture 2 2D GL_RGBA32UI (2, 2) 4000000001 0 0 0\nfb tex 2d 0 1 2\n\
         draw arrays GL_TRIANGLES 0 3\n# shakedown probe texel 0 (1, 1, 0) float 0.5 0.5 100 _\n\
         # shakedown probe texel 1 (1, 1, 0) int -3 1 _ _\n# shakedown probe texel 1 (0, 1, 0) int 0 1 7 9\n\
         # shakedown probe texel 2 (0, 0, 0) uint 4000000001 0 0 0\n\
         # shakedown probe texel 2 (1, 0, 0) uint 4294967294 _ _ _\n\
         [vertex data]\npiglit_vertex/float/vec2\n-1 -1\n4 -1\n-1 4\n"
    )
}

const IMAGES: &str = "#!amber
SHADER compute shader GLSL
#version 450
layout(binding = 0, rgba16f) uniform image3D halves;
layout(binding = 1, rgba8_snorm) uniform image2DArray steps;
layout(binding = 2, r32ui) uniform uimage1D counts;
layout(binding = 3, rgba8) uniform image2D colors;
void main() {
    imageStore(halves, ivec3(1, 0, 1), vec4(0.1, -2, 0, 1e-6) * imageLoad(halves, ivec3(0)));
    imageStore(steps, ivec3(0, 0, 1), vec4(-1, 0.5, 0, 1));
    imageAtomicAdd(counts, 1, uint(imageSize(halves).z));
    imageStore(colors, ivec2(0), imageLoad(colors, ivec2(1, 0)) * 0.5);
}
END
IMAGE halves FORMAT R16G16B16A16_SFLOAT DIM_3D WIDTH 2 HEIGHT 1 DEPTH 2 DATA 1 2 3 4 0 0 0 0 0 0 0 0 0 0 0 0 END
IMAGE steps FORMAT R8G8B8A8_SNORM DIM_3D WIDTH 1 HEIGHT 1 DEPTH 2 FILL 0
# shakedown VIEW steps 2DArray
IMAGE counts FORMAT R32_UINT DIM_1D WIDTH 2 DATA 5 70000 END
IMAGE colors FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 0 0 0 0 101 201 0 255 END
PIPELINE compute pipeline
ATTACH shader
BIND BUFFER halves AS storage_image DESCRIPTOR_SET 0 BINDING 0
BIND BUFFER steps AS storage_image DESCRIPTOR_SET 0 BINDING 1
BIND BUFFER counts AS storage_image DESCRIPTOR_SET 0 BINDING 2
BIND BUFFER colors AS storage_image DESCRIPTOR_SET 0 BINDING 3
END
RUN pipeline 1 1 1
EXPECT halves IDX 24 GE 0.0999 -4.0 0.0 0.0
EXPECT halves IDX 24 LE 0.1001 -4.0 0.0 0.0
EXPECT steps IDX 4 GE -128 63 0 127
EXPECT steps IDX 4 LE -127 64 0 127
EXPECT counts IDX 0 EQ 5 70002
EXPECT colors IDX 0 GT 49 99
EXPECT colors IDX 0 LT 52 102 1 129
";

const SUBPASS: &str = "#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment shader GLSL
#version 450
#extension GL_EXT_multiview : require
layout(input_attachment_index = 2, binding = 0) uniform subpassInput light;
layout(input_attachment_index = 0, binding = 1) uniform isubpassInput counts;
layout(location = 0) out vec3 color;
layout(location = 1) out int whole;
void main() {
    color = subpassLoad(light).xyz;
    whole = subpassLoad(counts).x + gl_ViewIndex + gl_SampleMaskIn[0];
    gl_SampleMask[0] = whole;
}
END
IMAGE light FORMAT R32G32B32A32_SFLOAT DIM_2D WIDTH 1 HEIGHT 2 DATA 1 2 3 4 5 6 7.5 8 END
IMAGE counts FORMAT R32_SINT DIM_2D WIDTH 3 HEIGHT 1 DATA -10 20 31 END
BUFFER color FORMAT R32G32B32A32_SFLOAT
BUFFER whole FORMAT R32G32B32A32_SINT
BUFFER triangle DATA_TYPE vec2<float> DATA -1 -1 4 -1 -1 4 END
PIPELINE graphics pipeline
ATTACH corners
ATTACH shader
FRAMEBUFFER_SIZE 4 2
VERTEX_DATA triangle LOCATION 0
BIND BUFFER color AS color LOCATION 0
BIND BUFFER whole AS color LOCATION 1
END
# shakedown INPUT_ATTACHMENT pipeline light DESCRIPTOR_SET 0 BINDING 0
# shakedown INPUT_ATTACHMENT pipeline counts DESCRIPTOR_SET 0 BINDING 1
CLEAR pipeline
RUN pipeline DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3
EXPECT color IDX 80 GE 5.0 -1.0e999 7.25
EXPECT color IDX 80 LE 5.0 1.0e999 7.5
EXPECT whole IDX 16 EQ 21
EXPECT whole IDX 32 EQ 0 0 0 0
EXPECT whole IDX 112 EQ -9
";

const FETCHES: &str = "#!amber
SHADER compute shader GLSL
#version 450
layout(binding = 0) uniform samplerBuffer row;
layout(binding = 1, rgba32f) uniform imageBuffer result;
layout(binding = 2) uniform sampler2DMS samples;
void main() {
    imageStore(result, 0, texelFetch(row, textureSize(row) - 1));
    imageStore(result, 1, vec4(texelFetch(samples, ivec2(1, 0), 3).xy, textureSamples(samples), 0));
}
END
BUFFER row DATA_TYPE R32G32_SFLOAT DATA 1 2 3 4 5 6 END
BUFFER result DATA_TYPE R32G32B32A32_SFLOAT SIZE 2 FILL 0
IMAGE samples FORMAT R32G32B32A32_SFLOAT DIM_2D WIDTH 2 HEIGHT 1 DATA 1 2 3 4 -5 6.5 7 8 END
# shakedown VIEW samples 2DMS
SAMPLER state
PIPELINE compute pipeline
ATTACH shader
BIND BUFFER row AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 0
BIND BUFFER result AS storage_texel_buffer DESCRIPTOR_SET 0 BINDING 1
BIND BUFFER samples AS combined_image_sampler SAMPLER state DESCRIPTOR_SET 0 BINDING 2
END
RUN pipeline 1 1 1
EXPECT result IDX 0 EQ 5.0 6.0 0.0 1.0 -5.0 6.5 4.0 0.0
";

fn of_vulkan() -> [String; 3] {
    [IMAGES, SUBPASS, FETCHES].map(String::from)
}

fn printed(extension: &str, text: &str) -> String {
    let parse = if extension == AMBER { ShaderTest::parse_amber } else { ShaderTest::parse };
    let text = parse(text).unwrap().to_string();
    assert_eq!(parse(&text).unwrap().to_string(), text);
    text
}

fn all_pass(target: &str, extension: &str, tests: &[String]) {
    let both: Vec<_> = tests.iter().flat_map(|it| [it.clone(), printed(extension, it)]).collect();
    let cases: Vec<_> = both.iter().map(|it| (extension, &**it, "pass", "")).collect();
    expect(&Folder::with(&[]), target, &cases);
}

fn of_opengl(language: &str, more: &[Row]) -> Vec<String> {
    let computed = SHARED.iter().chain(more).map(|row| computing(language, row));
    computed.chain([drawing(language)]).collect()
}

#[test]
fn both_interpreters_give_the_texels() {
    for target in ["self", "reference"] {
        all_pass(target, TEST, &of_opengl(GLSL, DESKTOP));
        all_pass(target, AMBER, &of_vulkan());
    }
}

#[test]
#[ignore = "needs Mesa"]
fn mesa_gives_the_same() {
    all_pass("gl", TEST, &of_opengl(GLSL, DESKTOP));
    all_pass("gles", TEST, &of_opengl(GLSL_ES, &[]));
    all_pass("vulkan", AMBER, &of_vulkan());
}

#[test]
fn piglit_and_amber_skip_what_they_cannot_check() {
    assert!(printed(TEST, &drawing(GLSL)).contains("\nGL_SHAKEDOWN_script_comments\n"));
    assert!(printed(AMBER, SUBPASS).contains(ShaderTest::OWN_EXTENSION));
    let flat = IMAGES.replace("# shakedown VIEW steps 2DArray\n", "");
    assert!(!printed(AMBER, &flat).contains(ShaderTest::OWN_EXTENSION));
}

#[test]
fn a_probe_of_a_texel_can_fail_or_stay_open() {
    let (draw, volume) = (drawing(GLSL), computing(GLSL, &SHARED[5]));
    #[rustfmt::skip]
    let changes = [
        (TEST, &*draw, "int -3 1 _", "int -3 2..5 _", "fail", "saw 1 as green"),
        (TEST, &draw, "100 _", "100 0..1", "undefined", ""),
        (TEST, &draw, "out uint large", "out float large", "undefined", ""),
        (TEST, &draw, "1 (1, 1, 0)", "1 (1, 2, 0)", "fail", "the texture is 2 by 2 by 1"),
        (TEST, &draw, "int -3 1 _ _", "int -3 1 _", "fail", "a range such as"),
        (TEST, &draw, "draw arrays", "clear color 1 1 1 1\nclear\ndraw arrays", "skip", "zeros"),
        (TEST, &volume, "3D GL_R32I", "2DArray GL_R32I", "undefined", "format"),
        (AMBER, IMAGES, "GT 49 99", "GT 50 99", "inconclusive", "is allowed"),
        (AMBER, IMAGES, "LE 0.1001", "LE 0.0998", "fail", "as red"),
        (AMBER, SUBPASS, "112 EQ -9", "112 EQ 21", "fail", "saw -9"),
        (AMBER, FETCHES, "(1, 0), 3)", "(1, 0), 4)", "undefined", "line 9"),
        (AMBER, FETCHES, "(result, 1,", "(result, 2,", "undefined", "line 9"),
        (AMBER, SUBPASS, "R32_SINT DIM", "R32_UINT DIM", "undefined", ""),
    ];
    let texts = changes.map(|(_, text, from, to, ..)| text.replace(from, to));
    let cases = changes.iter().zip(&texts).map(|(it, text)| (it.0, &**text, it.4, it.5));
    expect(&Folder::with(&[]), "reference", &cases.collect::<Vec<_>>());
}
