#version 450
// glslang 16.6: invalid SPIR-V. The carry of `uaddCarry` is stored through a buffer reference with
// no alignment.
// Vulkan, VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708: such an access has `Aligned`.
//   glslangValidator -V --target-env vulkan1.2 glslang-carry-through-reference.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node { uint carry; };
layout(binding = 0) buffer Data { Node node; uint result; };
void main() { result = uaddCarry(result, 1u, node.carry); }
