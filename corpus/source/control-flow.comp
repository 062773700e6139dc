#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int values[8]; };

void main() {
    for (int i = 0; bool more = i < 8; ++i) {
        switch (values[i] & 3) {
        case 0: continue;
        case 1: values[i]++;
        default: if (i > 5) return; else break;
        }
        int left = 3;
        do { values[i] ^= left; } while (--left > 0);
        while (true) { if (left++ == 2) break; }
    }
}
