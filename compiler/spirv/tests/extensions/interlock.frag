#version 460
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_ARB_post_depth_coverage : require
// for: 1.0 1.3
// has: PixelInterlockOrderedEXT
// has: OpCapability FragmentShaderPixelInterlockEXT
// has: PostDepthCoverage
// has: EarlyFragmentTests
layout(post_depth_coverage) in;
layout(binding = 0) coherent buffer Data { int mask; };
void main() {
    beginInvocationInterlockARB();
    mask |= gl_SampleMaskIn[0];
    endInvocationInterlockARB();
}
