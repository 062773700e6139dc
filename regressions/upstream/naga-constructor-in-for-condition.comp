#version 450
// naga 30.0.1: a valid shader is rejected. A condition that starts with a type is read as a
// declaration.
// GLSL 4.50, "Iteration": the condition is any Boolean expression.
//   naga --input-kind glsl --shader-stage compute naga-constructor-in-for-condition.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { for (; int(zero) != 0;) {} }
