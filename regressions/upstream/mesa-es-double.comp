#version 310 es
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted.
// GLSL ES 3.20, "Keywords": `double` is reserved, and using it is an error.
// [config]
// expect_result: fail
// glsl_version: 3.10
// check_link: true
// [end config]
layout(local_size_x = 1) in;
double a;
void main() {}
