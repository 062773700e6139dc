#version 450
// naga 30.0.1: a valid shader is rejected. Folding the shift is said to overflow.
// GLSL 4.50, "Expressions": `<<` is defined for any count below the number of bits.
//   naga --input-kind glsl --shader-stage compute naga-shift-into-sign-bit.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { result = 1 << 31; }
