#version 310 es
precision mediump float;
layout(local_size_x = 4) in;
layout(std430, binding = 0) restrict buffer Data { highp vec4 colors[4]; } data;

void main() {
    lowp uint index = gl_LocalInvocationID.x;
    data.colors[index].rgb = smoothstep(0.0, 1.0, data.colors[index].bgr);
}
