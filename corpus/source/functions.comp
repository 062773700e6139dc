#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { float result; uint count; };

float scale(float);
void scale(inout vec2 v, const in int by, out bool grew) { v *= by; grew = by > 1; }
float scale(float x) { return x < 0.0 ? -x : x * 2.5e-1f; }

void main(void) {
    vec2 v = vec2(result, 1);
    bool grew;
    scale(v, int(count), grew);
    result = grew && v.x > .5 ^^ count != 0u ? scale(v.y) : (count++, v.x);
}
