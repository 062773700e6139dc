#version 460
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_subgroup_uniform_control_flow : require
// for: 1.1 1.3
// validator: 2024
// has: MaximallyReconvergesKHR
// has: SPV_KHR_maximal_reconvergence
// has: SubgroupUniformControlFlowKHR
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int values[]; };
void main() [[maximally_reconverges, subgroup_uniform_control_flow]] {
    for (int i = 0; i < 8; i++) {
        if (values[i] == 0) continue;
        if (values[i] == 1) break;
        values[i]--;
    }
}
