#version 460
// for: 1.0 1.1 1.2 1.3
// has in 1.0: BufferBlock
// lacks from 1.1: BufferBlock
// has from 1.1: %data = OpVariable % StorageBuffer
// lacks from 1.1: OpExtension
// has from 1.2: %data %texels
// lacks in 1.1: %data %texels
// has from 1.2: OpCopyLogical
// lacks in 1.1: OpCopyLogical
// has in 1.2: OpTypeSampledImage
// lacks from 1.3: OpTypeSampledImage
// has in 1.2: OpKill
// has from 1.3: OpTerminateInvocation
// has from 1.3: OpDecorate %gl_HelperInvocation Volatile
// lacks in 1.2: Volatile
struct Light { vec3 color; float weights[2]; };
layout(binding = 0) buffer Data { Light from, to; } data;
layout(binding = 1) uniform Fixed { Light light; } other;
layout(binding = 2) uniform samplerBuffer texels;
void main() {
    data.to = other.light;
    data.from.color = texelFetch(texels, 0).rgb;
    if (gl_HelperInvocation) discard;
}
