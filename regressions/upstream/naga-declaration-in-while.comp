#version 450
// naga 30.0.1: a valid shader is rejected. A condition cannot declare a variable.
// GLSL 4.50, "Iteration": the condition of `while` may declare one.
//   naga --input-kind glsl --shader-stage compute naga-declaration-in-while.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { while (bool going = zero > 0) {} }
