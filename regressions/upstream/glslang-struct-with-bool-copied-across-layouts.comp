#version 450
// glslang 12 and 16.6: invalid SPIR-V. A `bool` that is stored as `uint` is converted to `uint`
// again.
// SPIR-V, "OpSelect": the condition is Boolean.
//   glslangValidator -V glslang-struct-with-bool-copied-across-layouts.comp -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
struct S { bool flag; };
layout(std430, binding = 0) buffer To { S to; };
layout(std140, binding = 1) buffer From { S from; };
void main() { to = from; }
