#version 450
// glslang 16.6: invalid SPIR-V. The temporary of a `?:` on a struct from a block gets a type whose
// matrix is decorated `ColMajor`.
// Vulkan, VUID-StandaloneSpirv-None-10684: a `Function` variable has no explicit layout.
//   glslangValidator -V --target-env vulkan1.2 glslang-choice-of-structs-with-matrix.vert -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
struct S { mat2 m; };
layout(binding = 0) uniform Settings { S a, b; bool c; };
void main() { S chosen = c ? a : b; }
