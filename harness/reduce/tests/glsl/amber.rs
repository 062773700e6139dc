//! AmberScript, whose pipeline and data must follow its shaders.

use shakedown_cases::TestFile;
use shakedown_reduce::Shrinker;
use shakedown_syntax::Environment;

const COMPUTE: &str = "#!amber
DEVICE_FEATURE shaderInt64
DEVICE_FEATURE shaderInt16
DEVICE_FEATURE Storage16BitFeatures.storageBuffer16BitAccess
DEVICE_FEATURE BufferDeviceAddressFeatures.bufferDeviceAddress
DEVICE_EXTENSION VK_EXT_unheard_of
SHADER compute s GLSL TARGET_ENV vulkan1.2
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 2) in;
layout(constant_id = 3) const int shift = 1;
layout(buffer_reference) buffer Node { int value; };
layout(set = 2, binding = 0) buffer Results { int64_t wide[2]; int narrow[2]; };
layout(binding = 1) buffer In { float idle; int16_t low, high; } inputs[2];
layout(binding = 2) uniform isampler2D picture;
layout(push_constant) uniform Push { int first; Node node; };
void main() {
  uint i = gl_LocalInvocationIndex;
  wide[i] = int64_t(node.value) + first + texelFetch(picture, ivec2(1), 0).x;
  narrow[i] = inputs[1].high << shift;
}
END
BUFFER results DATA_TYPE int32 SIZE 8 FILL 0
BUFFER unread DATA_TYPE uint32 SIZE 2 FILL 9
BUFFER read DATA_TYPE uint32 DATA 0x3f800000 0xfffd0002 END
BUFFER push DATA_TYPE int32 DATA 100 0 0 0 END
BUFFER node DATA_TYPE int32 DATA 20 END
IMAGE picture FORMAT R32_SINT DIM_2D WIDTH 2 HEIGHT 2 DATA 1 2 3 4 END
SAMPLER idle MAG_FILTER linear
SAMPLER plain ADDRESS_MODE_U clamp_to_edge BORDER_COLOR int_transparent_black
PIPELINE compute p
  ATTACH s SPECIALIZE 3 AS int32 4
  BIND BUFFER results AS storage DESCRIPTOR_SET 2 BINDING 0
  BIND BUFFER_ARRAY unread read AS storage DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER picture AS combined_image_sampler SAMPLER plain DESCRIPTOR_SET 0 BINDING 2
  BIND BUFFER push AS push_constant
END
# shakedown ADDRESS push IDX 8 OF node IDX 0
RUN p 1 1 1
EXPECT results IDX 0 EQ 124 0 124 0 -48 -48
";

/// The smallest script that has all of `needles`.
fn reduced(needles: &[&str]) -> String {
    let test = TestFile::parse(COMPUTE, "amber").unwrap().unwrap();
    let mut shrinker = Shrinker::of_test(&test, Environment::Vulkan).unwrap();
    while let Some(candidate) = shrinker.candidate() {
        if needles.iter().all(|needle| candidate.contains(needle)) {
            shrinker.accept();
        }
    }
    shrinker.best()
}

#[track_caller]
fn check(needles: &[&str], kept: &str, gone: &str) {
    let text = reduced(needles);
    assert!(kept.split('|').all(|part| text.contains(part)), "{text}");
    assert!(!gone.split('|').any(|part| text.contains(part)), "{text}");
}

#[test]
fn an_input_keeps_its_value_while_all_around_it_goes() {
    check(
        &["int16_t", "high << ", " -48"],
        "FEATURE shaderInt16|16BitAccess|VK_EXT_unheard_of|int16 DATA|-3|<< 4|EQ -48",
        "64|Address|SHAKEDOWN|_ARRAY|SPECIALIZE|push_constant|IMAGE|SAMPLER|SET 2|inputs",
    );
}

#[test]
fn an_address_moves_with_its_member() {
    check(
        &["ADDRESS", "DATA 20 END", ".value"],
        "bufferDeviceAddress|Node node; }|ADDRESS buffer0 IDX 24 OF",
        "first|push_constant|Int16|IMAGE",
    );
}

#[test]
fn a_texture_and_its_sampler_become_plain() {
    check(
        &["texelFetch"],
        "WIDTH 1 HEIGHT 1|SAMPLER sampler0 BORDER_COLOR int_transparent_black\n|RUN",
        "sampler1|FEATURE",
    );
}
