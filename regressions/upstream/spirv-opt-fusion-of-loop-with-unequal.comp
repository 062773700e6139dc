#version 450
// spirv-opt 2023.1 and 2026.4: a segmentation fault in `LoopFusion::CheckCondition`, on a loop that
// tests with `!=`.
//   glslangValidator -V spirv-opt-fusion-of-loop-with-unequal.comp -o in.spv
//   spirv-opt --ssa-rewrite --loop-fusion=64 in.spv -o out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void main() {
  int i = 1;
  while (i != 7) i++;
}
