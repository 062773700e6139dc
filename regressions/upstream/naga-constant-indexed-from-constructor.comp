#version 450
// naga 30.0.1: a panic in the front end, "index out of bounds".
//   naga --input-kind glsl --shader-stage compute naga-constant-indexed-from-constructor.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
const int first = int[](1)[0];
void main() {}
