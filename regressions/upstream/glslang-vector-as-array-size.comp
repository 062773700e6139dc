#version 450
// glslang 16.6: an invalid shader is accepted.
// GLSL 4.50, "Arrays": a size must be a constant integral expression, which is a scalar.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
int a[ivec2(2)];
void main() {}
