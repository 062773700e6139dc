#version 450
// Mesa 22.3.6 and 26.2.3: an invalid shader is accepted, as long as the macro is not used.
// GLSL 4.50, "Preprocessor": `##` is as in C++, where it cannot end a replacement list.
// [config]
// expect_result: fail
// glsl_version: 4.50
// [end config]
#define JOIN(x) x ##
layout(local_size_x = 1) in;
void main() {}
