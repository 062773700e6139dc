#version 450
// glslang 16.6: invalid SPIR-V. From SPIR-V 1.4 on, an array of `bool` is copied to or from a block
// by `OpCopyLogical`, though the block holds `uint`s.
// SPIR-V, "OpCopyLogical": the two types match logically.
//   glslangValidator -V --target-env vulkan1.2 glslang-bool-array-copied-logically.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
layout(local_size_x = 1) in;
layout(binding = 0) uniform Settings { bool flags[2]; };
void f(out bool copy[2]) { copy = flags; }
void main() {
  bool copy[2];
  f(copy);
}
