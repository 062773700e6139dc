#version 450
// glslang 12 and 16.6: wrong code. A continuation after the second number of `#line` is counted
// after the directive, so 11 is stored, not 10.
// GLSL 4.50, "Preprocessor": the line after the directive has the number that it gives.
//   glslangValidator -V glslang-line-directive-with-continuation.comp -o out.spv
//   spirv-dis out.spv | grep OpStore
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() {
#line 10 3 \
  
  result = __LINE__;
}
