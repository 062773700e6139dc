// has: OpDecorate %whole Flat
// has: OpDecorate %gl_SampleID Flat
// has: OpDecorate %part Component 2
// has: OpDecorate %part NoPerspective
// has: OpMemberDecorate %Block 0 Location 9
// has: OpMemberDecorate %Block 1 Location 11
// has: OpMemberDecorate %Block 2 Location 5
// has: OpMemberDecorate %Block 1 Centroid
// lacks: OpDecorate %block Location
// has: OpDecorate %second Index 1
// has: OpExecutionMode %main DepthReplacing
// has: OpExecutionMode %main DepthGreater
// has: OpExecutionMode %main EarlyFragmentTests
// has: OpExecutionMode %main PixelCenterInteger
// has: OpExecutionMode %main OriginUpperLeft
// has: InterpolateAtOffset %part
// has: OpDPdxFine
// has: NoContraction
#version 450
layout(early_fragment_tests) in;
layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
layout(depth_greater) out float gl_FragDepth;
layout(location = 0) flat in int whole;
layout(location = 1, component = 2) noperspective in vec2 part;
layout(location = 9) in Block { mat2 a; centroid vec4 b; layout(location = 5) sample float c; } block;
layout(location = 0, index = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;

void main() {
    precise float exact = block.c * block.c + gl_FragCoord.z;
    gl_FragDepth = exact;
    first = vec4(interpolateAtOffset(part, vec2(0.25)), whole, gl_SampleID);
    second = dFdxFine(interpolateAtSample(block.b, 1)) + fwidth(interpolateAtCentroid(block.b));
}
