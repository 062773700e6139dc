#version 450
// glslang 16.6: the stack overflows in `TType::sameStructType`, when two stages are linked that
// share a block with a reference to a type that refers to itself.
//   glslangValidator -V glslang-link-recursive-reference.vert glslang-link-recursive-reference.frag
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; };
layout(binding = 0) uniform Settings { Node head; };
void main() {}
