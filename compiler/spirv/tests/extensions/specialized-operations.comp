#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
// for: 1.0 1.2
layout(local_size_x = 1) in;
layout(constant_id = 0) const int I = -4;
layout(constant_id = 1) const uint U = 3u;
layout(constant_id = 2) const bool B = false;
layout(constant_id = 3) const float F = 0.5;
layout(constant_id = 4) const uint16_t S = 9us;
const ivec3 V = ivec3(I, U, B);
const ivec2 PICKED = B ? V.zx : V.xy << 1;
const int64_t WIDE = int64_t(U) + int64_t(I) + int64_t(S);
struct Item { bool is_set; vec3 at[U]; };
layout(binding = 0) buffer Data { ivec2 pair; int64_t wide; double real; uint8_t byte; Item item; };
layout(binding = 1) uniform sampler2D picture;
void update(inout Item copy) {
    copy.is_set = bool(I) && !B;
    copy.at[U - 1u] = textureGatherOffset(picture, vec2(0.5), ivec2(I, 0)).xyz;
}
void main() {
    pair = PICKED % 3;
    wide = WIDE;
    real = double(F);
    byte = uint8_t(U);
    update(item);
}
