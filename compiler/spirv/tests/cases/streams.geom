// has: OpExecutionMode %main InputTrianglesAdjacency
// has: OpExecutionMode %main OutputPoints
// has: OpExecutionMode %main Invocations 2
// has: OpExecutionMode %main OutputVertices 4
// has: OpDecorate %second Stream 1
// has: OpEmitStreamVertex %0
// has: OpEndStreamPrimitive %1
#version 450
layout(triangles_adjacency, invocations = 2) in;
layout(points, max_vertices = 4) out;
layout(stream = 1) out float second;

void main() {
    gl_Position = gl_in[5].gl_Position;
    gl_Layer = gl_ViewportIndex = gl_PrimitiveID = gl_PrimitiveIDIn + gl_InvocationID;
    EmitVertex();
    second = gl_in[0].gl_ClipDistance[1];
    EmitStreamVertex(1);
    EndStreamPrimitive(1);
}
