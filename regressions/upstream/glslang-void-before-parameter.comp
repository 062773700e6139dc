#version 450
// glslang 16.6: an invalid shader is accepted.
// GLSL 4.50, "Void": `void` is only for an empty parameter list; any other use is a compile-time
// error.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void f(void, int a) {}
void main() {}
