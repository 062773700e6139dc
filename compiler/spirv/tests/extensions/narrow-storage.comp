#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_buffer_reference : require
// for: 1.0 1.1 1.2 1.3
// has: OpCapability StorageBuffer16BitAccess
// has: OpCapability StorageBuffer8BitAccess
// has: OpCapability UniformAndStorageBuffer16BitAccess
// has: OpCapability StoragePushConstant8
// has in 1.1: SPV_KHR_8bit_storage
// lacks from 1.1: SPV_KHR_16bit_storage
// lacks: OpCapability Int8
// lacks: OpCapability Int16
// lacks: OpCapability Float16
// lacks: OpQuantizeToF16
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { f16vec4 halves; int16_t small; uint8_t bytes[4]; int whole; };
layout(binding = 1) uniform Fixed { uint16_t count; };
layout(buffer_reference) buffer Far { uint16_t far; };
layout(push_constant) uniform Pushed { int8_t offset; Far there; };
void main() {
    halves = f16vec4(vec4(halves) * 2.0);
    small = int16_t(int(count) + int(offset) + int(there.far));
    bytes[1] = uint8_t(uint(bytes[0]) + 1u);
}
