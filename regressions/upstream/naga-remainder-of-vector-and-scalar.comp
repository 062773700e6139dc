#version 450
// naga 30.0.1: a valid shader is rejected. The scalar is not widened.
// GLSL 4.50, "Expressions": `%` applies a scalar to each component of a vector.
//   naga --input-kind glsl --shader-stage compute naga-remainder-of-vector-and-scalar.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { ivec2 pair = ivec2(zero) % 2; }
