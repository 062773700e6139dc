#version 460
// glslang 16.6: a valid shader is rejected. After the last label, a statement that needs no code
// does not count: a declaration with no initialiser or with `{}`, a constant, `;` or `{}`.
// GLSL 4.60, "Selection": any statement may follow the last label.
//   glslangValidator -V glslang-last-case-with-only-a-declaration.comp -o out.spv
// [config]
// expect_result: pass
// glsl_version: 4.60
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int selector; };
void main() { switch (selector) { case 3: int unused; } }
