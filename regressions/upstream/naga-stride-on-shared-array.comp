#version 450
// naga 30.0.1: invalid SPIR-V, for `spirv-val` 2026.4. The type of a `shared` array has an
// `ArrayStride`.
// Vulkan, VUID-StandaloneSpirv-None-10684: a Workgroup variable that is no block has no explicit
// layout.
//   naga --input-kind glsl --shader-stage compute naga-stride-on-shared-array.comp out.spv
//   spirv-val --target-env vulkan1.1 out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
shared int values[4];
void main() {}
