#version 450
#define JOIN(a, b) a ## b
#define VECTOR(size) JOIN(ivec, size)
#define WIDTH 3
#define APPLY(f, x) f(f(x))
#define TWICE(x) ((x) + \
                  (x))
#define total total
layout(local_size_x = WIDTH) in;
layout(std430, binding = 0) buffer Data { VECTOR(WIDTH) total; };

void main() {
    total JOIN(+, =) APPLY(TWICE, VECTOR(WIDTH)(__LINE__, __FILE__, __VERSION__));
#undef WIDTH
}
