#version 450
// glslang 12 and 16.6: an invalid shader is accepted. With `-V` it is rejected.
// GLSL 4.50, "Order and Repetition of Qualification": only `layout` may appear more than once.
//   glslangValidator glslang-precision-repeated.comp
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
const highp highp int a = 1;
void main() {}
