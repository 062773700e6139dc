#version 450
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted.
// GLSL 4.50, "Structures": an array that is a member must have a size.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
struct T { float a[]; int b; };
void main() {}
