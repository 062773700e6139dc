#version 450
// naga 30.0.1: a panic in the SPIR-V back end, "Expression is not cached".
//   naga --input-kind glsl --shader-stage compute naga-component-as-inout-argument.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void change(inout int value) {}
void main() {
  ivec2 pair = ivec2(1);
  change(pair.y);
}
