#version 450
// glslang 12 and 16.6: invalid SPIR-V. An id is defined twice when a struct with a `bool` goes from
// a block into a constructor.
// SPIR-V, "Universal Validation Rules": each id is the result of exactly one instruction.
//   glslangValidator -V glslang-struct-with-bool-in-constructor.comp -o out.spv
//   spirv-val --target-env vulkan1.1 out.spv
// [config]
// expect_result: pass
// glsl_version: 4.50
// [end config]
layout(local_size_x = 1) in;
struct Inner { bool flag; };
struct Outer { Inner inner; };
layout(binding = 0) buffer Data { Inner stored; };
void main() { Outer outer = Outer(stored); }
