#version 450
// glslang 16.6: an invalid shader is accepted.
// GLSL 4.50, "Arrays": it is a compile-time error to redeclare an array with a size that an earlier
// index does not fit.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
int a[];
void f() { a[3] = 1; }
int a[1];
void main() {}
