#version 450
// naga 30.0.1: a valid shader is rejected. The constructor gives a scalar.
// GLSL 4.50, "Vector and Matrix Constructors": a single scalar sets all components.
//   naga --input-kind glsl --shader-stage compute naga-vector-from-one-bool.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { ivec2 pair = ivec2(zero == 0); }
