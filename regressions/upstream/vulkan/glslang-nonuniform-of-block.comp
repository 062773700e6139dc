#version 450
// glslang 16.6: invalid SPIR-V. `nonuniformEXT` of a block becomes an `OpCopyObject` to another
// type.
// SPIR-V, "OpCopyObject": the result has the type of the operand.
//   glslangValidator -V --target-env vulkan1.2 glslang-nonuniform-of-block.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer In { uint w; } blocks[];
layout(binding = 1) buffer Out { uint result; };
void main() { result = nonuniformEXT(blocks[gl_LocalInvocationIndex]).w; }
