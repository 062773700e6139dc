#version 450
// glslang 16.6: invalid SPIR-V. `findMSB` of an integer of 8, 16 or 64 bits becomes `FindSMsb` or
// `FindUMsb` of that width. `bitCount` and the functions on bit fields keep the width too, which is
// valid only on a device with `maintenance9`.
// GLSL.std.450, "FindSMsb": it is limited to components of 32 bits.
//   glslangValidator -V --target-env vulkan1.2 glslang-find-msb-of-other-widths.comp -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int result; };
void main() { result = int(findMSB(int16_t(result))); }
