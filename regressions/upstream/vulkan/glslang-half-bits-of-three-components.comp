#version 450
// glslang 16.6: a valid shader is rejected. `halfBitsToInt16` has no overload for an `f16vec3`.
// GL_EXT_shader_explicit_arithmetic_types: it takes any `genF16Type`.
//   glslangValidator -V glslang-half-bits-of-three-components.comp -o out.spv
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
void main() { i16vec3 bits = halfBitsToInt16(f16vec3(6.0hf)); }
