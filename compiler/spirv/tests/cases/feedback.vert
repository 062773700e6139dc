// has: OpExecutionMode %main Xfb
// has: OpDecorate %speed XfbBuffer 1
// has: OpDecorate %speed XfbStride 32
// has: OpDecorate %speed Offset 16
// has: OpMemberDecorate %Block 1 Offset 8
// has: OpDecorate %gl_Position Invariant
// has: OpDecorate %unwritten Location
// lacks: %unread
// has: OpDecorate %gl_VertexID BuiltIn VertexId
// has: OpDecorate %gl_InstanceID BuiltIn InstanceId
// has: OpExtension "SPV_KHR_shader_draw_parameters"
#version 460
in vec4 place;
in vec4 unread;
layout(xfb_buffer = 1, xfb_offset = 16, xfb_stride = 32) out vec3 speed;
layout(xfb_buffer = 0, xfb_offset = 0) out Block { vec2 a; float b; } block;
out float unwritten;
invariant gl_Position;

void main() {
    gl_Position = place * float(gl_VertexID + gl_InstanceID);
    speed = vec3(gl_DrawID, gl_BaseVertex, gl_BaseInstance);
    block.b = gl_PointSize = gl_ClipDistance[1] = 1.0;
}
