#version 450
// spirv-opt 2023.1 and 2026.4: a segmentation fault in `Loop::IsLCSSA`, which asks for the block of
// a decoration. Any `NoContraction`, `NonUniform` or `RelaxedPrecision` on a value of a loop will
// do, and `--loop-unswitch` crashes there too.
//   glslangValidator -V --target-env vulkan1.1 spirv-opt-decorated-value-in-loop.comp -o in.spv
//   spirv-opt --loop-peeling in.spv -o out.spv
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float x; int count; };
void main() {
  for (int i = 0; i < count; i++) {
    precise float square = x * x;
    x = square;
  }
}
