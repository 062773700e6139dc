#version 450
// naga 30.0.1: a valid shader is rejected. A lone `#` is an error.
// GLSL 4.50, "Preprocessor": `#` on a line by itself is ignored.
//   naga --input-kind glsl --shader-stage compute naga-null-directive.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
#
void main() {}
