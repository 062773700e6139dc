#version 320 es
// for: 1.0 1.3
// has: OpDecorate %tint RelaxedPrecision
// has: OpMemberDecorate %Fixed 0 RelaxedPrecision
// lacks: OpMemberDecorate %Fixed 1 RelaxedPrecision
// lacks: OpDecorate %depth RelaxedPrecision
// marks at 0: RelaxedPrecision OpFunctionParameter
// marks: RelaxedPrecision OpFMul
// spares: RelaxedPrecision OpFDiv
// marks: NoContraction OpFSub
// spares: NoContraction OpFMul
precision mediump float;
layout(binding = 0) uniform Fixed { vec4 scale; highp float near; };
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
layout(location = 1) precise out highp float depth;
vec4 dim(vec4 shade) { return shade * shade; }
void main() {
    color = dim(tint) * scale;
    depth = gl_FragCoord.z / near - near;
}
