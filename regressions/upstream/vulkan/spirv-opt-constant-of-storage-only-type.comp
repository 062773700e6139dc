#version 450
// spirv-opt 2026.4: invalid SPIR-V, also with `-O`. 2023.1 is right. A conversion to 16 bits is
// folded to a constant, in a module that may only store that type.
// SPIR-V, "Universal Validation Rules": with only a storage capability, no constant has 16 bits.
//   glslangValidator -V --target-env vulkan1.1 spirv-opt-constant-of-storage-only-type.comp -o in.spv
//   spirv-opt --ssa-rewrite --ccp in.spv -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint16_t result; };
void main() {
  uint value = 128u;
  result = uint16_t(value);
}
