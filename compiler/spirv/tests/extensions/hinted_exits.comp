#version 450
#extension GL_EXT_control_flow_attributes : require
// An `if` that only leaves the loop or the iteration keeps its hint.
// for: 1.0 1.3
// has: DontFlatten
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int values[]; };

void main() {
    int last = 0;
    for (int i = 1; i < 8; i++) {
        [[branch]] if (values[i] < 0) break;
        last = i;
        [[branch]] if (values[i] == 0) continue;
        values[i] += last;
    }
    values[0] = last;
}
