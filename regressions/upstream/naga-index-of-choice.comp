#version 450
// naga 30.0.1: a valid shader is rejected. The choice is made between pointers.
// GLSL 4.50, "Expressions": `?:` gives a value, which may be indexed.
//   naga --input-kind glsl --shader-stage compute naga-index-of-choice.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
layout(binding = 1) buffer More { ivec2 pair; };
void main() { result = (zero == 0 ? pair : ivec2(1))[0]; }
