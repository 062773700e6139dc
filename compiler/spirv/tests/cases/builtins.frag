// has: OpCapability Geometry
// has: OpCapability MultiViewport
// has: OpDecorate %gl_SampleMaskIn BuiltIn SampleMask
// has: OpDecorate %gl_SampleMask BuiltIn SampleMask
// lacks: NoContraction
#version 450

void main() {
    gl_SampleMask[0] = gl_SampleMaskIn[0] + gl_Layer + gl_ViewportIndex + gl_PrimitiveID;
    if (gl_HelperInvocation) gl_FragDepth = gl_ClipDistance[1] * gl_CullDistance[0] + gl_SamplePosition.x;
}
