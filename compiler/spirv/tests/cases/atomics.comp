// has: OpExecutionMode %main LocalSize 8 1 1
// has: OpDecorate %counters Offset 8
// has: OpDecorate %counters Binding 1
// has: OpAtomicIDecrement
// has: OpAtomicSMin
// has: OpAtomicUMax
// has: OpAtomicCompareExchange %uint %total %2 %0 %0 %7u %5u
// has: OpControlBarrier %2 %2 %264
// has: OpMemoryBarrier %1 %3400
// has: OpExtension "SPV_KHR_shader_atomic_counter_ops"
// has: OpExtension "SPV_KHR_subgroup_vote"
#version 460
layout(local_size_x = 8) in;
layout(binding = 1, offset = 8) uniform atomic_uint counters[2];
layout(binding = 0) buffer Data { int least; };
shared uint total;

uint take(atomic_uint counter) { return atomicCounterDecrement(counter); }

void main() {
    atomicMax(total, take(counters[gl_WorkGroupID.x]) + atomicCounterAdd(counters[0], 2u));
    barrier();
    if (anyInvocation(atomicCompSwap(total, 5u, 7u) == atomicCounter(counters[1]))) {
        atomicMin(least, int(atomicCounterIncrement(counters[1])));
    }
    memoryBarrier();
    memoryBarrierAtomicCounter();
    memoryBarrierBuffer();
    memoryBarrierImage();
    memoryBarrierShared();
    groupMemoryBarrier();
}
