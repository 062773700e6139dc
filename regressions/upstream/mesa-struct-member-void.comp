#version 450
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted.
// GLSL 4.50, "Void": `void` in such a declaration is a compile-time error.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
struct T { int a; void b; };
void main() {}
