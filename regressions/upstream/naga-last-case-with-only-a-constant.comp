#version 450
// naga 30.0.1: a valid shader is rejected. A statement that needs no code does not count.
// GLSL 4.50, "Selection": any statement may follow the last label.
//   naga --input-kind glsl --shader-stage compute naga-last-case-with-only-a-constant.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { switch (zero) { case 3: int unused = -1; } }
