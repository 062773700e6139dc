#version 450
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted.
// GLSL 4.50, "Structures": the names of members must be unique.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
struct T { int a; float a; };
void main() {}
