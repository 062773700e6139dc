#version 450
layout(local_size_x = 2, local_size_y = 2) in;
layout(rgba8, binding = 0) writeonly uniform image2D picture;
layout(r32ui, binding = 1) coherent uniform uimage2D counts;
layout(binding = 0, offset = 4) uniform atomic_uint visits;
shared uint total;

void main() {
    if (gl_LocalInvocationIndex == 0u) total = 0u;
    barrier();
    atomicAdd(total, atomicCounterIncrement(visits));
    memoryBarrierShared();
    barrier();
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) % imageSize(picture);
    imageStore(picture, at, vec4(imageAtomicMax(counts, at, total)) / 255.0);
}
