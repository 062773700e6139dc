// has: OpMemberDecorate %Data 1 Offset 16
// has: OpMemberDecorate %Inner 1 RowMajor
// has: OpMemberDecorate %Inner 1 ColMajor
// has: OpMemberDecorate %Inner 1 MatrixStride 8
// has: OpMemberDecorate %Data 0 NonWritable
// has: OpMemberDecorate %Data 2 Coherent
// has: OpDecorate %Data BufferBlock
// has: OpDecorate %data Binding 3
// has: OpDecorate %Settings Block
// has: OpCapability UniformBufferArrayDynamicIndexing
// has: OpArrayLength %uint %data 3
// has: OpINotEqual
// has: OpLoopMerge
// lacks: %unused
#version 450
layout(local_size_x = 2, local_size_y = 3) in;
struct Inner { bvec2 flags; mat3x2 matrices[2]; };
struct Large { Inner inner[40]; bool last; };
layout(std430, binding = 3) buffer Data {
    readonly int index;
    layout(align = 16) Inner small;
    coherent Large large;
    Inner rest[];
} data;
layout(shared, row_major) uniform Settings { Inner small; Large large; } settings[2][3];
layout(binding = 5) buffer Unused { int x; } unused;

void main() {
    data.small = settings[data.index][1].small;
    data.large = settings[1][2].large;
    data.rest[data.rest.length() - 1].flags[data.index] = data.large.last;
}
