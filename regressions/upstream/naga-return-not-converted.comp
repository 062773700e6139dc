#version 450
// naga 30.0.1: a valid shader is rejected. The returned value is not converted.
// GLSL 4.50, "Function Definitions": a returned value may be converted implicitly.
//   naga --input-kind glsl --shader-stage compute naga-return-not-converted.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
float one() { return 1; }
void main() {}
