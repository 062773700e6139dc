#version 450
// naga 30.0.1: a missing feature, not a bug. The type is "not host-shareable".
// GLSL 4.50, "Interface Blocks": a member may be a `bool`.
//   naga --input-kind glsl --shader-stage compute naga-bool-in-block.comp out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { bool flag; };
void main() {}
