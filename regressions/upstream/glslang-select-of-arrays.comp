#version 450
// glslang 12 and 16.6: invalid SPIR-V. `?:` on arrays of vectors becomes `OpSelect`.
// SPIR-V, "OpSelect": before version 1.4, the result is a pointer, a scalar or a vector.
//   glslangValidator -V glslang-select-of-arrays.comp -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() { ivec2 a[1] = bool(zero) ? ivec2[](ivec2(1)) : ivec2[](ivec2(2)); }
