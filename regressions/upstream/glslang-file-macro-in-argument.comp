#version 450
// glslang 12 and 16.6: a valid shader is rejected, for "filename-based __FILE__". It takes `-V`.
// GLSL 4.50, "Preprocessor": `__FILE__` is the number of the source string, wherever it stands.
//   glslangValidator -V glslang-file-macro-in-argument.comp -o out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
#define ID(x) x
void main() { result = ID(__FILE__); }
