#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_null_initializer : require
// for: 1.0 1.1 1.2 1.3
// has: DontFlatten
// has in 1.0: OpLoopMerge % % DontUnroll
// has in 1.1: DontUnroll|DependencyLength 4
// has from 1.2: DontUnroll|DependencyLength|MaxIterations 4 9
// has: OpConstantNull %int
// has: %total = OpVariable % Workgroup %
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int count, values[]; };
shared int total[2] = {};
shared int step = {};
void main() {
    [[dont_unroll, dependency_length(4), max_iterations(9)]] for (int i = 0; i < count; i++) {
        [[dont_flatten]] if (values[i] > 0) values[i] = total[i & 1] + step;
    }
}
