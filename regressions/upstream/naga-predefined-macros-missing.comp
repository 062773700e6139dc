#version 450
// naga 30.0.1: wrong code. `GL_core_profile` is not defined, so nothing is stored. `__VERSION__`
// and `__FILE__` are unknown too.
// GLSL 4.50, "Preprocessor": every implementation defines `GL_core_profile` as 1.
//   naga --input-kind glsl --shader-stage compute naga-predefined-macros-missing.comp out.spv
//   spirv-dis out.spv | grep -c OpStore
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() {
#ifdef GL_core_profile
  result = 1;
#endif
}
