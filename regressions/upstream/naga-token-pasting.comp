#version 450
// naga 30.0.1: a missing feature, not a bug. It has no `##`.
// GLSL 4.50, "Preprocessor": `##` pastes two tokens.
//   naga --input-kind glsl --shader-stage compute naga-token-pasting.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
#define CAT(x, y) x ## y
void main() {}
