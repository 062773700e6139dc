// has: %gl_FragColor = OpVariable % Output
// has: OpDecorate %gl_FragColor7 Invariant
// has: %gl_FragData = OpVariable % Private
// has: %second = OpVariable % Private
// lacks: Index
#version 330
layout(location = 0, index = 1) out vec4 second;
invariant gl_FragColor;

void main() { gl_FragColor = second + gl_FragData[1]; }
