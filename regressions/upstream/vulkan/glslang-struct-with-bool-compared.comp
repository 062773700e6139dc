#version 450
// glslang 16.6: invalid SPIR-V. Structs from a block are compared by `OpLogicalEqual` on the
// `uint`s that stand for their `bool`s.
// SPIR-V, "OpLogicalEqual": the operands have the type of the result.
//   glslangValidator -V --target-env vulkan1.2 glslang-struct-with-bool-compared.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
layout(local_size_x = 1) in;
struct S { bool flag; };
layout(binding = 0) buffer Data { S a, b; int result; };
void main() {
  S s = S(true);
  result = int((result > 0 ? s : a) == b);
}
