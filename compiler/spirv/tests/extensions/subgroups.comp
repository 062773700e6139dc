#version 460
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
// for: 1.1 1.2 1.3
// refused for 1.0: `vulkan1.1`
// has: OpGroupNonUniformElect % %3
// has: OpGroupNonUniformUMax %uint %3 Reduce
// has: OpGroupNonUniformSMin %int %3 InclusiveScan
// has: OpGroupNonUniformLogicalXor % %3 ExclusiveScan
// has: OpGroupNonUniformFAdd % %3 ClusteredReduce % %4u
// has: OpGroupNonUniformBallotBitCount %uint %3 ExclusiveScan
// has: OpGroupNonUniformQuadSwap %uint %3 % %2u
// has: OpControlBarrier %3 %3 %2376
// has: OpMemoryBarrier %3 %72
// has: BuiltIn SubgroupLtMask
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint u; int i; float f; bool b; };
void main() {
    if (subgroupElect()) u = gl_NumSubgroups + gl_SubgroupLtMask.x;
    subgroupBarrier();
    u = subgroupMax(u) + subgroupBallotExclusiveBitCount(subgroupBallot(b)) + subgroupQuadSwapDiagonal(u);
    i = subgroupInclusiveMin(i) + subgroupBroadcast(i, 2u) + subgroupShuffleXor(i, 1u) + subgroupShuffleUp(i, 1u);
    f = subgroupClusteredAdd(f, 4u);
    b = subgroupExclusiveXor(b) || subgroupAllEqual(f);
    subgroupMemoryBarrierBuffer();
}
