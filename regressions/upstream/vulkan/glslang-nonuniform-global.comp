#version 450
// glslang 16.6: invalid SPIR-V. A global `nonuniformEXT` variable is declared in one function and
// used in another.
// SPIR-V, "Universal Validation Rules": a definition dominates its uses.
//   glslangValidator -V --target-env vulkan1.2 glslang-nonuniform-global.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer In { uint w; } blocks[];
layout(binding = 1) buffer Out { uint result; };
nonuniformEXT uint index;
uint f() { return blocks[index].w; }
void main() {
  index = gl_LocalInvocationIndex;
  result = f();
}
