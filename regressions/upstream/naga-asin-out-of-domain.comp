#version 450
// naga 30.0.1: a valid shader is rejected. Folding fails on a call that does not run.
// GLSL 4.50, "Angle and Trigonometry Functions": only the result is undefined.
//   naga --input-kind glsl --shader-stage compute naga-asin-out-of-domain.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { if (zero == 1) result = int(asin(4.0)); }
