#version 450
// naga 30.0.1: wrong code. `bitCount` of a `uint` is taken for a `uint`, so the comparison is
// `OpUGreaterThan`, and false. Elsewhere the same makes naga reject valid shaders.
// GLSL 4.50, "Integer Functions": `bitCount` returns a signed integer.
//   naga --input-kind glsl --shader-stage compute naga-bit-count-is-unsigned.comp out.spv
//   spirv-dis out.spv | grep Than
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { result = int(bitCount(uint(zero)) > -2); }
