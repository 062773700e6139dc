#version 450
// naga 30.0.1: a valid shader is rejected. It has no pointer to store through.
// GLSL 4.50, "Assignments": a swizzle of an l-value with no repeated component is an l-value.
//   naga --input-kind glsl --shader-stage compute naga-store-to-swizzle-of-swizzle.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
void main() { ivec2 pair; pair.yx.x = 1; }
