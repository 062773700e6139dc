#version 450
// naga 30.0.1: wrong code. `inner` gets the offset 4, not 16. In a uniform block, naga rejects its
// own layout.
// OpenGL 4.5, "Standard Uniform Block Layout": in std140 a struct is aligned and padded to 16
// bytes.
//   naga --input-kind glsl --shader-stage compute naga-std140-struct-not-aligned.comp out.spv
//   spirv-dis out.spv | grep Offset
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
struct Inner { int value; };
layout(std140, binding = 0) buffer Data { int first; Inner inner; };
void main() { inner.value = 1; }
