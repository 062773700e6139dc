// has: OpDecorate %gl_VertexIndex BuiltIn VertexIndex
// has: OpDecorate %gl_InstanceIndex BuiltIn InstanceIndex
#version 450
layout(location = 0) in dvec4 wide;
layout(location = 2, component = 1) in float after;

void main() { gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, wide.w, after); }
