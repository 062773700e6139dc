#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_image_load_formatted : require
// for: 1.0 1.1 1.2 1.3
// has: OpCapability RuntimeDescriptorArray
// has: OpCapability SampledImageArrayNonUniformIndexing
// has: OpCapability StorageBufferArrayNonUniformIndexing
// has: OpCapability StorageImageArrayNonUniformIndexing
// lacks: UniformBufferArrayNonUniformIndexing
// has: OpCapability StorageImageReadWithoutFormat
// has: OpDecorate %previous InputAttachmentIndex 2
// has: SubpassData
// lacks: OpCopyObject
// marks: NonUniform OpSampledImage
// marks: NonUniform OpImageTexelPointer
layout(binding = 0) uniform texture2D textures[];
layout(binding = 1) uniform sampler linear;
layout(binding = 2) buffer Data { vec4 value; } data[];
layout(binding = 3) uniform Fixed { vec4 value; } others[4];
layout(binding = 4, r32ui) uniform uimage2D counts[];
layout(binding = 5) uniform image2D any;
layout(binding = 6, input_attachment_index = 2) uniform subpassInputMS previous;
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;
vec4 look(sampler2D source) { return texture(source, gl_FragCoord.xy); }
void main() {
    nonuniformEXT int own = index;
    color = look(sampler2D(textures[nonuniformEXT(index) + 1], linear)) + data[own].value;
    color += texture(nonuniformEXT(sampler2D(textures[index], linear)), vec2(0.5));
    color += others[index].value + texelFetch(textures[0], ivec2(1), 0);
    color += imageLoad(any, ivec2(2)) + subpassLoad(previous, 1);
    imageAtomicAdd(counts[own], ivec2(0), 1u);
}
