#version 450
// naga 30.0.1: a valid shader is rejected. `#if` evaluates both operands of `||` and `&&`.
// GLSL 4.50, "Preprocessor": the operators are as in C++.
//   naga --input-kind glsl --shader-stage compute naga-unevaluated-division-in-if.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
#if 1 || 1 / 0
#endif
void main() {}
