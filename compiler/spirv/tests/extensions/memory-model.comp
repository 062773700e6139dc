#version 460
#extension GL_KHR_memory_scope_semantics : require
// for: 1.1 1.2 1.3
// has: OpMemoryModel Logical Vulkan
// has: OpCapability VulkanMemoryModelDeviceScope
// lacks: Coherent
// has: MakePointerAvailable|NonPrivatePointer %1
// has: MakePointerVisible|NonPrivatePointer %2
// has: Volatile|MakePointerVisible|NonPrivatePointer %5
// has: MakeTexelAvailable|NonPrivateTexel %5
// has: % NonPrivatePointer
// has: Lod|NonPrivateTexel
// has: OpAtomicLoad %uint % %1 %16450
// has: OpAtomicStore %total %2 %0
// has: OpAtomicIAdd %uint % %5 %0
// has: OpControlBarrier %2 %2 %264
#pragma use_vulkan_memory_model
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { devicecoherent uint sent; volatile uint polled; uint flag; };
layout(binding = 1, r32ui) uniform coherent uimage2D picture;
layout(binding = 2) nonprivate uniform Fixed { uint extra; };
layout(binding = 3) nonprivate uniform usampler2D table;
shared uint total;
void main() {
    sent = total + polled + extra + texelFetch(table, ivec2(0), 0).x;
    uint seen = atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire | gl_SemanticsMakeVisible);
    atomicStore(total, seen, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    imageStore(picture, ivec2(0), uvec4(atomicAdd(flag, 1u)));
}
