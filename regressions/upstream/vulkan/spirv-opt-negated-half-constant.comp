#version 450
// spirv-opt 2023.1 and 2026.4: invalid SPIR-V, also with `-O`. The negation moves to the constant,
// where bit 31 is flipped and not bit 15. So the sign is lost too.
// SPIR-V, "Literal": the high bits of a float of less than 32 bits are 0.
//   glslangValidator -V --target-env vulkan1.1 spirv-opt-negated-half-constant.comp -o in.spv
//   spirv-opt --simplify-instructions in.spv -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float16_t value; };
void main() { value = -value / 7.0hf; }
