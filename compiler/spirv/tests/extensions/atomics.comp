#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_image_int64 : require
// for: 1.0 1.1 1.2 1.3
// has: OpCapability Int64Atomics
// has: OpCapability Int64ImageEXT
// has: OpCapability AtomicFloat32AddEXT
// has: OpCapability AtomicFloat64MinMaxEXT
// has: OpAtomicFMaxEXT
// has: OpAtomicSMin
// has: OpAtomicUMax
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int64_t least; double most; float sum; };
layout(binding = 1, r64ui) uniform u64image2D depths;
void main() {
    atomicMin(least, -5l);
    atomicMax(most, 2.0lf);
    atomicAdd(sum, 1.0);
    imageAtomicMax(depths, ivec2(0), 9ul);
}
