#version 310 es
// glslang 12 and 16.6: a missing feature, not a bug. It does not fold `bitfieldExtract`,
// `bitfieldInsert`, or `mix` of integers, and so rejects a valid shader.
// GLSL ES 3.20, "Constant Expressions": a call of a builtin on constants is a constant.
//   glslangValidator -V glslang-es-builtin-not-constant.comp -o out.spv
// [config]
// expect_result: pass
// glsl_version: 3.10 es
// [end config]
layout(local_size_x = 1) in;
const int bit = bitfieldExtract(1, 0, 1);
void main() {}
