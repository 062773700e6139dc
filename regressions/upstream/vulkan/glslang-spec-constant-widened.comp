#version 450
// glslang 16.6: invalid SPIR-V. An unsigned specialisation constant is widened by `OpSpecConstantOp
// UConvert` in SPIR-V 1.3.
// SPIR-V, "OpSpecConstantOp": a shader may use `OpUConvert` there only from version 1.4 on.
//   glslangValidator -V --target-env vulkan1.1 glslang-spec-constant-widened.comp -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint K = 1u;
layout(binding = 0) buffer Data { uint64_t result; };
void main() { result = uint64_t(K); }
