// has: OpExecutionMode %main Quads
// has: OpExecutionMode %main SpacingFractionalOdd
// has: OpExecutionMode %main VertexOrderCw
// has: OpExecutionMode %main PointMode
// has: OpDecorate %lift Patch
#version 450
layout(quads, fractional_odd_spacing, cw, point_mode) in;
patch in float lift;

void main() { gl_Position = gl_in[1].gl_Position + vec4(gl_TessCoord, lift + gl_TessLevelInner[1]); }
