#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
// for: 1.0 1.1 1.2 1.3
// has: OpCapability Int8
// has: OpCapability Int16
// has: OpCapability Int64
// has: OpCapability Float16
// has: OpUConvert
// has: OpSConvert
// has: OpBitcast
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint8_t STEP = uint8_t(200);
layout(binding = 0) buffer Data { uint word; int64_t wide; float real; };
void main() {
    u8vec4 bytes = unpack8(word) + STEP;
    wide += int64_t(bytes.x) * int64_t(int16_t(word) * -2s) + int64_t(STEP);
    real = float(float16_t(real) * 0.5hf);
}
