// has: OpDecorate %textures DescriptorSet 2
// has: OpDecorate %textures Binding 5
// has: %pushed = OpVariable % PushConstant
// lacks: OpDecorate %pushed
// has: OpMemberDecorate %Pushed 0 Offset 16
// has: OpSampledImage
// has: OpImageSampleDrefImplicitLod
// has: OpExecutionMode %main OriginUpperLeft
// lacks: OpDecorate %textures Location
#version 450
layout(set = 2, binding = 5) uniform texture2D textures[4];
layout(set = 1, binding = 0) uniform sampler linear;
layout(set = 1, binding = 1) uniform samplerShadow comparing;
layout(push_constant) uniform Pushed { layout(offset = 16) int which; layout(offset = 0) bvec2 on; } pushed;
layout(location = 0) out vec4 color;

vec4 read(texture2D map, sampler how) { return texture(sampler2D(map, how), gl_FragCoord.xy); }

void main() {
    color = read(textures[pushed.which], linear);
    if (pushed.on.y) color += read(textures[pushed.which], linear).wzyx;
    color.x += texture(sampler2DShadow(textures[0], comparing), color.xyz);
    color += texelFetch(sampler2D(textures[1], linear), ivec2(0), 0);
}
