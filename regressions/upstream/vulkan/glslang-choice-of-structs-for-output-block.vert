#version 450
// glslang 16.6: invalid SPIR-V. The temporary of a nested `?:` gets the type of the output block's
// member, whose matrix is decorated `ColMajor`.
// Vulkan, VUID-StandaloneSpirv-None-10684: a `Function` variable has no explicit layout.
//   glslangValidator -V --target-env vulkan1.2 glslang-choice-of-structs-for-output-block.vert -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
struct S { mat2 m; };
layout(binding = 0) uniform Settings { S a, b; bool c; };
layout(location = 0) out Out { S chosen; };
void main() { chosen = c ? (c ? a : b) : a; }
