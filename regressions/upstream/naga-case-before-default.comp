#version 450
// naga 30.0.1: invalid SPIR-V. A case that shares its body with `default`, and falls through,
// branches to itself.
// SPIR-V, "Structured Control Flow": a back edge goes only to a loop header.
//   naga --input-kind glsl --shader-stage compute naga-case-before-default.comp out.spv
//   spirv-val --target-env vulkan1.1 out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() {
  switch (zero) {
  case 3:
  default:
    result++;
  case 1:
    break;
  }
}
