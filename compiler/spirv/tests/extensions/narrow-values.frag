#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// for: 1.0 1.1 1.2 1.3
// has: OpCapability StorageInputOutput16
// has: OpQuantizeToF16
// has: OpBitFieldUExtract
// has: OpBitFieldSExtract
// lacks: OpCapability Int8
// lacks: OpCapability Int16
// lacks: OpCapability Float16
layout(binding = 0) buffer Data { f16vec2 pair; float16_t one; uint8_t byte; int16_t small; int whole; };
layout(location = 0) in f16vec4 tint;
layout(location = 0) out f16vec4 color;
void main() {
    color = tint;
    one = float16_t(1.5);
    byte = uint8_t(7u);
    if (whole > 0) small = int16_t(-3);
    pair.y = float16_t(float(float16_t(gl_FragCoord.x)) + float(pair.x));
    whole = int(uint8_t(uint(whole))) + int(int16_t(whole)) + int(small);
}
