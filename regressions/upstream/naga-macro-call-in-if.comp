#version 450
// naga 30.0.1: a valid shader is rejected. A function-like macro cannot be called in `#if`.
// GLSL 4.50, "Preprocessor": macros are expanded there as in C++.
//   naga --input-kind glsl --shader-stage compute naga-macro-call-in-if.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
#define ID(x) x
#if ID(1)
#endif
void main() {}
