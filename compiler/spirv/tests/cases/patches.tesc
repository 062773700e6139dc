// has: OpExecutionMode %main OutputVertices 3
// has: OpDecorate %gl_TessLevelOuter Patch
// has: OpDecorate %whole Patch
// has: OpCapability TessellationPointSize
// lacks: CullDistance
// has: OpControlBarrier %2 %4 %0
#version 450
layout(vertices = 3) out;
in vec2 given[];
out Each { vec2 place; } each[];
patch out Whole { int count; } whole;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_out[gl_InvocationID].gl_ClipDistance[0] = gl_in[0].gl_PointSize;
    each[gl_InvocationID].place = given[gl_PrimitiveID];
    barrier();
    whole.count = gl_PatchVerticesIn + gl_in.length();
    gl_TessLevelOuter[1] = gl_TessLevelInner[0] = each[1].place.x;
}
