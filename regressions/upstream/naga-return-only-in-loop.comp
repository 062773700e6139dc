#version 450
// naga 30.0.1: a valid shader is rejected. It adds a `return` with no value after the loop.
// GLSL 4.50, "Function Definitions": a function need not end with `return`.
//   naga --input-kind glsl --shader-stage compute naga-return-only-in-loop.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
int one() { for (;;) return 1; }
void main() {}
