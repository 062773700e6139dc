// has: OpDecorate %written NonReadable
// has: OpDecorate %read NonWritable
// has: = OpTypeArray % %6
// has: OpIMul
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, r32i) writeonly uniform iimage2D written[2][3];
layout(binding = 6, r32i) readonly uniform iimage2D read[2][1];

void main() {
    ivec4 texel = imageLoad(read[1][0], ivec2(0));
    imageStore(written[gl_WorkGroupID.x][2], ivec2(0), texel);
}
