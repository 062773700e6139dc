#version 450
layout(local_size_x = 1) in;
layout(location = 0) uniform vec3 direction = vec3(0, 1, 0);
layout(std430, binding = 0) buffer Data { dvec2 wide; uvec2 bits; mat2 turn; };
const float folded = clamp(sin(radians(30.0)), 0.0, 1.0);

void main() {
    precise vec3 n = normalize(cross(direction, vec3(folded)));
    turn = inverse(transpose(turn)) * outerProduct(n.xy, n.st);
    wide = fma(wide, dvec2(1.5lf), mix(wide, wide.gr, lessThan(bits, uvec2(4))));
    bits.x = uaddCarry(packHalf2x16(n.zz), bitfieldExtract(~bits.x, 4, 8) << 2, bits.y);
}
