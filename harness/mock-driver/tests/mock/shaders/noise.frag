#version 450
// Octaves of value noise from an integer hash, stripes, and a little grain from a hash by sine.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 shown;
layout(std140, binding = 0) uniform Weather { vec2 wind; float time; };

float corner(ivec2 cell) {
    uint bits = uint(cell.x) * 73856093u ^ uint(cell.y) * 19349663u;
    bits = (bits ^ bits >> 13) * 1274126177u;
    return float(bits >> 16) / 65535.0;
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 t = smoothstep(0.0, 1.0, fract(p));
    float below = mix(corner(cell), corner(cell + ivec2(1, 0)), t.x);
    return mix(below, mix(corner(cell + ivec2(0, 1)), corner(cell + 1), t.x), t.y);
}

void main() {
    vec2 p = place * 3.1 + wind * time + 0.37;
    float cloud = 0.0, weight = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        cloud += weight * noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
        weight *= 0.5;
    }
    float grain = fract(sin(dot(place, vec2(12.7, 78.1))) * 43758.5);
    float stripe = mod(place.x * 7.3 + cloud, 1.7), wave = sin(place.y * 40.0 + time);
    if (grain > 0.5)
        stripe += 0.002;
    shown = vec4(cloud, stripe, wave * cloud, pow(grain, 2.2) * 0.001 + cloud * cloud);
}
