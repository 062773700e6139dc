#version 450
// glslang 16.6, but not 12: an invalid shader is accepted.
// GLSL 4.50, "Vector and Scalar Components and Length": `u` names no component.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void main() {
  vec3 a;
  float b = a.u;
}
