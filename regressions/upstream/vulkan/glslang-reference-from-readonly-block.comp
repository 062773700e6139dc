#version 450
// glslang 16.6: a valid shader is refused. A reference that is read from a `readonly` block cannot
// be passed by value: "cannot drop memory qualifier".
// GLSL 4.60, "Memory Qualifiers": the qualifier is that of the member that holds the reference, and
// the call only reads that.
//   glslangValidator -V --target-env vulkan1.2 glslang-reference-from-readonly-block.comp -o out.spv
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node { uint value; };
layout(binding = 0) readonly buffer In { Node head; };
uint f(Node node) { return node.value; }
void main() { f(head); }
