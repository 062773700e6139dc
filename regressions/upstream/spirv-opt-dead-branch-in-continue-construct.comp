#version 450
// spirv-opt 2023.1 and 2026.4: invalid SPIR-V, once a function with two returns has been inlined
// into a continue construct.
// SPIR-V, "Structured Control Flow": the back-edge block structurally post dominates the continue
// target.
//   glslangValidator -V spirv-opt-dead-branch-in-continue-construct.comp -o in.spv
//   spirv-opt --merge-return --inline-entry-points-exhaustive --eliminate-dead-branches in.spv -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
int step() {
  if (zero == 0) return 1;
  else return 2;
}
void main() {
  for (int i = 1; i > 0; i -= step()) {}
}
