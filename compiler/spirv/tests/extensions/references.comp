#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// validator: 2024
// for: 1.0 1.1 1.2 1.3
// has: OpMemoryModel PhysicalStorageBuffer64 GLSL450
// has: OpTypeForwardPointer
// has: Aligned 32
// has: Aligned 8
// has: Aligned 4
// has: ArrayStride 12
// has: OpConvertUToPtr
// has: OpConvertPtrToU
// has at 0: AliasedPointer
// lacks from 1.2: OpExtension
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Points { vec3 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 32) buffer Node { int value; Node next; Points points; };
layout(push_constant) uniform Pushed { Node first; uvec2 other; };
int sum(Node node) {
    int total = 0;
    for (; uint64_t(node) != 0ul; node = node.next) total += node.value;
    return total;
}
Node pick(Node nodes[2], int at) { return nodes[at]; }
void main() {
    (first + 1).points.at[sum(pick(Node[](first, first.next), first.value))].y = float(atomicAdd(Node(other).value, 1));
}
