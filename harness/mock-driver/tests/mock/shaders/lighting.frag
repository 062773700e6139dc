#version 450
// Microfacet lighting from several lamps, with a filmic curve and gamma.
layout(location = 0) in vec3 place;
layout(location = 1) in vec3 facing;
layout(location = 0) out vec4 shown;

struct Lamp { vec4 place; vec4 glow; };
layout(std140, binding = 0) uniform Scene {
    Lamp lamps[3];
    vec3 eye;
    vec3 paint;
    float rough;
    float metal;
    float exposure;
};

float facets(float cosine, float width) {
    float spread = cosine * cosine * (width * width - 1.0) + 1.0;
    return width * width / (3.14159265 * spread * spread);
}

float unhidden(float cosine, float width) {
    return 2.0 * cosine / (cosine + sqrt(mix(cosine * cosine, 1.0, width * width)));
}

vec3 mirrored(vec3 head_on, float cosine) {
    return head_on + (1.0 - head_on) * pow(1.0 - min(cosine, 1.0), 5.0);
}

vec3 filmic(vec3 x) {
    return x * (2.4 * x + 0.05) / (x * (2.3 * x + 0.6) + 0.15);
}

void main() {
    vec3 n = normalize(facing), v = normalize(eye - place), base = abs(paint);
    float width = clamp(rough * rough, 0.1, 0.9), nv = abs(dot(n, v)) + 0.01;
    vec3 sum = 0.05 * base;
    for (int i = 0; i < 3; i++) {
        vec3 ray = lamps[i].place.xyz - place, l = normalize(ray), h = normalize(l + v);
        float nl = max(dot(n, l), 0.0);
        vec3 f = mirrored(mix(vec3(0.04), base, clamp(metal, 0.0, 1.0)), abs(dot(h, v)));
        float gloss = facets(dot(n, h), width) * unhidden(nl, width) * unhidden(nv, width);
        float shine = pow(max(dot(reflect(-l, n), v), 0.0), 12.0);
        vec3 light = abs(lamps[i].glow.rgb) / (1.0 + dot(ray, ray));
        sum += light * (base * nl + f * gloss / (4.0 * nv) + shine);
    }
    shown = vec4(pow(filmic(max(sum * exp2(exposure), 0.0)), vec3(1.0 / 2.2)), 1.0);
}
