#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_fragment_shading_rate : require
#extension GL_EXT_multiview : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_ARB_shader_clock : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_EXT_debug_printf : require
// for: 1.0 1.1 1.2 1.3
// has: OpDemoteToHelperInvocation
// has: OpIsHelperInvocationEXT
// has: OpDecorate %corners PerVertexKHR
// has: OpDecorate %gl_ViewIndex Flat
// has: OpDecorate %gl_ShadingRateEXT Flat
// has: OpCapability MinLod
// has: OpImageSparseSampleImplicitLod % % % Bias|MinLod
// has: OpImageSparseFetch
// has: OpImageSparseTexelsResident
// has: OpReadClockKHR % %3
// has: OpReadClockKHR % %1
// has: OpString "view=%d"
// has: NonSemantic.DebugPrintf
// has in 1.0: SPV_KHR_multiview
// lacks from 1.3: SPV_KHR_non_semantic_info
layout(binding = 0) uniform sampler2D tiles;
layout(location = 0) pervertexEXT in vec4 corners[];
layout(location = 0) out vec4 color;
void main() {
    int code = sparseTextureClampARB(tiles, gl_BaryCoordEXT.xy, 2.0, color, 0.5);
    if (!sparseTexelsResidentARB(code)) demote;
    if (helperInvocationEXT()) code = sparseTexelFetchARB(tiles, ivec2(gl_ShadingRateEXT), 0, color);
    color += corners[2] + vec4(clock2x32ARB(), clockRealtime2x32EXT());
    debugPrintfEXT("view=%d", gl_ViewIndex);
}
