//! The table of builtin constants.

use crate::features::Feature::{self, *};
use crate::limits::*;

macro_rules! constants {
    ($($feature:ident: $($name:ident [$($value:expr),+]),+;)*) => {
        /// The components of a builtin `int` or `ivec3` constant, and what provides it.
        pub(crate) fn constant(name: &str) -> Option<(&'static [i32], Feature)> {
            match name.strip_prefix("gl_")? {
                $($(stringify!($name) => Some((const { &[$($value as i32),+] }, $feature)),)+)*
                _ => None,
            }
        }
    };
}

// Each value is at least what GLSL 4.60 and GLSL ES 3.20 demand.
constants! {
    Always: MaxVertexAttribs[16], MaxVertexTextureImageUnits[16], MaxCombinedTextureImageUnits[96],
        MaxTextureImageUnits[16], MaxDrawBuffers[MAX_DRAW_BUFFERS];
    Desktop: MaxVertexUniformComponents[1024], MaxFragmentUniformComponents[1024], MaxVaryingFloats[60];
    FixedFunction: MaxLights[MAX_LIGHTS], MaxClipPlanes[MAX_DISTANCES], MaxTextureUnits[MAX_TEXTURE_UNITS],
        MaxTextureCoords[MAX_TEXTURE_COORDS];
    VectorLimits: MaxVertexUniformVectors[256], MaxFragmentUniformVectors[256], MaxVaryingVectors[15];
    InterfaceVectorLimits: MaxVertexOutputVectors[16], MaxFragmentInputVectors[15];
    ClipLimits: MaxClipDistances[MAX_DISTANCES], MaxVaryingComponents[60];
    TexelOffsetLimits: MinProgramTexelOffset[*TEXEL_OFFSETS.start()],
        MaxProgramTexelOffset[*TEXEL_OFFSETS.end()];
    InterfaceLimits: MaxVertexOutputComponents[64], MaxFragmentInputComponents[128],
        MaxGeometryVaryingComponents[64];
    GeometryStage: MaxGeometryInputComponents[64], MaxGeometryOutputComponents[128],
        MaxGeometryTextureImageUnits[16], MaxGeometryOutputVertices[MAX_GEOMETRY_VERTICES],
        MaxGeometryTotalOutputComponents[1024], MaxGeometryUniformComponents[1024];
    TessellationStages: MaxTessPatchComponents[120], MaxPatchVertices[MAX_PATCH_VERTICES],
        MaxTessGenLevel[64],
        MaxTessControlInputComponents[128], MaxTessControlOutputComponents[128],
        MaxTessControlTextureImageUnits[16], MaxTessControlUniformComponents[1024],
        MaxTessControlTotalOutputComponents[4096], MaxTessEvaluationInputComponents[128],
        MaxTessEvaluationOutputComponents[128], MaxTessEvaluationTextureImageUnits[16],
        MaxTessEvaluationUniformComponents[1024];
    Viewports: MaxViewports[16];
    CounterLimits: MaxVertexAtomicCounters[0], MaxVertexAtomicCounterBuffers[0],
        MaxFragmentAtomicCounters[8], MaxFragmentAtomicCounterBuffers[1], MaxCombinedAtomicCounters[8],
        MaxCombinedAtomicCounterBuffers[1], MaxAtomicCounterBindings[MAX_COUNTER_BINDINGS],
        MaxAtomicCounterBufferSize[MAX_COUNTER_BUFFER_BYTES];
    StageResourceLimits: MaxGeometryAtomicCounters[0], MaxGeometryAtomicCounterBuffers[0],
        MaxGeometryImageUniforms[0], MaxTessControlAtomicCounters[0],
        MaxTessControlAtomicCounterBuffers[0], MaxTessControlImageUniforms[0],
        MaxTessEvaluationAtomicCounters[0], MaxTessEvaluationAtomicCounterBuffers[0],
        MaxTessEvaluationImageUniforms[0];
    Images: MaxImageUnits[8], MaxVertexImageUniforms[0], MaxFragmentImageUniforms[8],
        MaxCombinedImageUniforms[48];
    DesktopImageLimits: MaxImageSamples[0], MaxCombinedImageUnitsAndFragmentOutputs[8];
    OutputResourceLimits: MaxCombinedShaderOutputResources[16];
    ComputeStage: MaxComputeImageUniforms[8], MaxComputeUniformComponents[1024],
        MaxComputeTextureImageUnits[16], MaxComputeAtomicCounters[8], MaxComputeAtomicCounterBuffers[8],
        MaxComputeWorkGroupCount[65535, 65535, 65535],
        MaxComputeWorkGroupSize[MAX_LOCAL_SIZE[0], MAX_LOCAL_SIZE[1], MAX_LOCAL_SIZE[2]];
    EnhancedLayouts: MaxTransformFeedbackBuffers[MAX_XFB_BUFFERS],
        MaxTransformFeedbackInterleavedComponents[MAX_XFB_STRIDE / 4];
    CullDistance: MaxCullDistances[MAX_DISTANCES], MaxCombinedClipAndCullDistances[MAX_DISTANCES];
    SampleLimits: MaxSamples[4];
}
