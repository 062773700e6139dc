// lacks: OpAccessChain % %table %-
// lacks: OpAccessChain % %table %4
// lacks: OpAccessChain % %data %1 %-
// lacks: OpAccessChain % %data %1 %4294967295u
// lacks: OpAccessChain % %pictures
// has: OpAccessChain % %table %3
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { bool which; float open[]; } data;
layout(binding = 0, r32f) uniform image2D pictures[2][2];

/* Both arms of each `?:` are one constant, so its result needs no instruction. */
void main() {
    float table[4];
    bool c = data.which;
    table[c ? -2 : -2] = 1.0;
    table[c ? 4 : 4] += 1.0;
    table[c ? 3 : 3] = data.open[c ? (c ? -1 : -1) : -1];
    data.open[int(c ? -3 : -3)] = data.open[c ? 4294967295u : 4294967295u];
    imageStore(pictures[c ? -1 : -1][1], ivec2(0), vec4(1));
}
