#version 450
// spirv-opt 2026.4: invalid SPIR-V. A folded vector names a constant that is defined behind it.
// SPIR-V, "Universal Validation Rules": a definition dominates its uses.
//   glslangValidator -V --target-env vulkan1.1 spirv-opt-folded-spec-vector-before-its-parts.comp -o in.spv
//   spirv-opt --freeze-spec-const --fold-spec-const-op-composite in.spv -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
layout(local_size_x = 1) in;
layout(constant_id = 0) const int K = 4;
layout(binding = 0) buffer Data { ivec2 a; int b; };
const ivec2 V = ivec2(K, 3) + ivec2(9, 2);
void main() {
  a = V;
  b = b * 13 + 5;
}
