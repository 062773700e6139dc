#version 460
#extension GL_AMD_gpu_shader_half_float : require
// validator: 2024
// for: 1.0 1.3
// has: SPV_AMD_gpu_shader_half_float
// has: OpDPdx
layout(location = 0) in f16vec2 place;
layout(location = 0) out f16vec2 color;
void main() {
    color = interpolateAtCentroid(place) + interpolateAtOffset(place, f16vec2(0.25)) + dFdx(place);
}
