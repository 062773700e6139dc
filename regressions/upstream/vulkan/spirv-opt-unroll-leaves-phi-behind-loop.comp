#version 450
// spirv-opt 2023.1 and 2026.4: invalid SPIR-V. A phi behind an unrolled loop still names the header
// as its parent. `--loop-peeling` only adds that phi.
// SPIR-V, "OpPhi": each parent is a predecessor of the block.
//   glslangValidator -V --target-env vulkan1.1 spirv-opt-unroll-leaves-phi-behind-loop.comp -o in.spv
//   spirv-opt --ssa-rewrite --loop-peeling --loop-unroll in.spv -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int result; };
void main() {
  int value;
  [[unroll]] for (int i = 0; i < 3; i++) value = 237;
  result = value;
}
