#version 450
// glslang 16.6: invalid SPIR-V. An element of a constant array, picked by a specialisation
// constant, is loaded in the function and then used by an `OpSpecConstantOp`.
// SPIR-V, "OpSpecConstantOp": the operands are constants.
//   glslangValidator -V --target-env vulkan1.2 glslang-spec-constant-as-index.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
layout(local_size_x = 1) in;
layout(constant_id = 0) const int K = 1;
const int table[2] = {2, 17};
layout(binding = 0) buffer Data { int result; };
void main() { result = table[K] & 63; }
