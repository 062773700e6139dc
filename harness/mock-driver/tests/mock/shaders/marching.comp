#version 450
// Marches rays through a rippled field, and adds up a series.
layout(local_size_x = 4) in;
layout(std140, binding = 0) uniform Camera { vec3 eye; float ripple; };
layout(std430, binding = 1) buffer Results { vec4 results[4]; };

float field(vec3 p) {
    float ball = length(p - vec3(0.0, 0.0, 4.0)) - 1.5;
    return min(ball, p.y + 3.0) + 0.02 * ripple * cos(p.x);
}

void main() {
    uint id = gl_LocalInvocationIndex;
    vec3 ray = normalize(vec3(float(id) * 0.1 - 0.15, -0.2, 1.0));
    float depth = 0.0, haze = 0.0, series = 0.0;
    for (int i = 0; i < 6; i++) {
        float clear = field(eye * 0.3 + ray * depth);
        if (clear < 0.01)
            break;
        haze += exp(-clear);
        depth += clear * 0.7;
    }
    for (int k = 1; k <= 60; k++)
        series += ray.x / (float(k * k) + ray.z);
    results[id] = vec4(depth, haze, series, series / (1.0 + haze));
}
