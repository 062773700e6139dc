#version 450
// glslang 16.6: a segmentation fault in `TNoContractionPropagator::visitAggregate`, when a
// `precise` value comes from a member of an element of an array that is initialised with a list.
//   glslangValidator -V --target-env vulkan1.2 glslang-precise-member-of-array-element.comp -o out.spv
layout(local_size_x = 1) in;
struct S { float a, b, c; };
layout(binding = 0) buffer Data { float x; };
void main() {
  S s = {x, x, x};
  S all[2] = {s, {x, x, x}};
  precise float p = all[1].c;
  x = p;
}
