#version 450
// glslang 12 and 16.6: a valid shader is rejected. `##` is not applied in the expression of `#if`.
// GLSL 4.50, "Preprocessor": tokens are pasted as in C++, and the result is expanded.
//   glslangValidator -V glslang-paste-in-if.comp -o out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
#define CAT(x, y) x ## y
#define ab 1
#if CAT(a, b)
#endif
void main() {}
