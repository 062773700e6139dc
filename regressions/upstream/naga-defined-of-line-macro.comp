#version 450
// naga 30.0.1: a valid shader is rejected. The operand of `defined` is expanded.
// GLSL 4.50, "Preprocessor": `defined` takes the name of a macro, as in C++.
//   naga --input-kind glsl --shader-stage compute naga-defined-of-line-macro.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
#if defined(__LINE__)
#endif
void main() {}
