// has: OpDecorate %scale Location 4
// has: %scale = OpVariable % UniformConstant %1.5
// has: %enabled = OpVariable % UniformConstant %1u
// has: OpDecorate %textures Binding 2
// has: OpDecorate %picture NonReadable
// has: OpCapability StorageImageWriteWithoutFormat
// has: OpCapability StorageImageExtendedFormats
// has: OpCapability SampledImageArrayDynamicIndexing
// has: OpExecutionMode %main OriginLowerLeft
#version 450
struct Material { float gain; sampler2D maps[2]; bool lit[3]; };
layout(location = 4) uniform float scale = 1.5;
uniform bool enabled = true;
uniform int choice;
uniform Material materials[2];
layout(binding = 2) uniform sampler2D textures[3];
writeonly uniform image2D picture;
layout(rg16f) uniform image2D other;
out vec4 color;

vec4 read(sampler2D map) { return texture(map, vec2(scale)); }
vec4 pick(sampler2D maps[3], int which) { return read(maps[which]); }
void paint(writeonly image2D target) { imageStore(target, ivec2(0), color); }
vec4 shade(Material material) {
    material.gain *= 2.0;
    return material.lit[choice] ? material.gain * read(material.maps[choice]) : vec4(0);
}

void main() {
    color = read(textures[1]) + pick(textures, choice);
    for (int i = 0; i < 2 && enabled; i++) color += shade(materials[i]);
    paint(picture);
    paint(other);
}
