#version 450
// glslang 16.6: invalid SPIR-V. `!=` on vectors of specialisation constants becomes
// `OpSpecConstantOp Any`.
// SPIR-V, "OpSpecConstantOp": `OpAny` is not among its operations.
//   glslangValidator -V --target-env vulkan1.2 glslang-spec-vectors-compared.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
layout(local_size_x = 1) in;
layout(constant_id = 0) const int K = 1;
layout(binding = 0) buffer Data { int result; };
void main() { result = int(ivec2(K, 1) != ivec2(2, K)); }
