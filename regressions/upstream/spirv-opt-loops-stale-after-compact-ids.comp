#version 450
// spirv-opt 2023.1 and 2026.4: an abort in `Loop::IsSafeToClone`. The loops that the first pass has
// found keep the ids that their blocks had before `--compact-ids`.
//   glslangValidator -V spirv-opt-loops-stale-after-compact-ids.comp -o in.spv
//   spirv-opt --loop-unswitch --compact-ids --loop-unswitch in.spv -o out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() {
  while (result < 3) result++;
}
