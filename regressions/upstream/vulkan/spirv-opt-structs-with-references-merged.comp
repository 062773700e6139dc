#version 450
// spirv-opt 2026.4: invalid SPIR-V. Two structs that hold a reference to a type that refers to
// itself are taken for duplicates, though only one has offsets.
// SPIR-V, "Validation Rules for Shader Capabilities": a struct in `PhysicalStorageBuffer` is
// explicitly laid out.
//   glslangValidator -V --target-env vulkan1.2 spirv-opt-structs-with-references-merged.comp -o in.spv
//   spirv-opt --remove-duplicates in.spv -o out.spv
//   spirv-val --target-env vulkan1.2 out.spv
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
struct Link { uint mark; Node to; };
layout(buffer_reference) buffer Node { Link link; };
layout(binding = 0) buffer Data { Node head; uint result; };
void main() {
  Link link = Link(6u, head);
  result = link.to.link.mark;
}
