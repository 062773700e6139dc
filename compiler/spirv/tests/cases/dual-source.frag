// has: OpDecorate %first Location 0
// has: OpDecorate %second Index 1
// has: %gl_FragColor = OpVariable % Private
// lacks: Location 1
#version 330
layout(location = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;

void main() {
    first = gl_FragColor;
    second = vec4(1);
}
