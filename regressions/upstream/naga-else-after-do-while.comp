#version 450
// naga 30.0.1: a valid shader is rejected. The `;` of the loop is taken for another statement.
// GLSL 4.50, "Shading Language Grammar": a do-while statement includes its `;`.
//   naga --input-kind glsl --shader-stage compute naga-else-after-do-while.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int result; int zero; };
void main() {
  if (zero == 0) do {} while (false);
  else result = 1;
}
