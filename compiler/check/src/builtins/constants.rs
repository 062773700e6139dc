//! The tables of builtin constants.

use shakedown_ir::limits::*;
use shakedown_language::XFB_BUFFERS;
use shakedown_syntax::Stage;
use shakedown_typed_tree::{BuiltinConstant, Literal};

use crate::features::Feature::{self, *};
use crate::limits::*;

const STAGES: u32 = Stage::OPENGL.len() as u32;

/// As many samples as one word of `gl_SampleMask` covers.
const MAX_SAMPLES: u32 = 32;

macro_rules! constants {
    ($($feature:ident: $($($name:ident)|+ [$($value:expr),+]),+;)*) => {
        /// The components of an `int` or `ivec3` limit, and what provides it. `None` for
        /// `gl_WorkGroupSize`, whose value comes from the shader.
        pub(crate) fn limit(constant: BuiltinConstant) -> Option<(&'static [i32], Feature)> {
            match constant {
                $($($(BuiltinConstant::$name)|+ => {
                    Some((const { &[$($value as i32),+] }, $feature))
                })+)*
                BuiltinConstant::WorkGroupSize => None,
            }
        }
    };
}

// Each value is at least what GLSL 4.60 and GLSL ES 3.20 demand. Nothing limits a sum over stages
// or over vertices, so those constants are products.
constants! {
    Always:
        MaxVertexAttribs [MAX_VERTEX_ATTRIBS],
        MaxDrawBuffers [MAX_DRAW_BUFFERS],
        MaxVertexTextureImageUnits | MaxTextureImageUnits [MAX_SAMPLERS],
        MaxCombinedTextureImageUnits [MAX_BINDINGS];
    Desktop:
        MaxVertexUniformComponents | MaxFragmentUniformComponents [MAX_UNIFORM_COMPONENTS],
        MaxVaryingFloats [MAX_VARYING_COMPONENTS];
    FixedFunction:
        MaxLights [MAX_LIGHTS],
        MaxClipPlanes [MAX_CLIP_AND_CULL_DISTANCES],
        MaxTextureUnits [MAX_TEXTURE_UNITS],
        MaxTextureCoords [MAX_TEXTURE_COORDS];
    VectorLimits:
        MaxVertexUniformVectors | MaxFragmentUniformVectors [MAX_UNIFORM_COMPONENTS / 4],
        MaxVaryingVectors [MAX_VARYING_LOCATIONS];
    InterfaceVectorLimits: MaxVertexOutputVectors | MaxFragmentInputVectors [MAX_VARYING_LOCATIONS];
    ClipDistance:
        MaxClipDistances [MAX_CLIP_AND_CULL_DISTANCES],
        MaxVaryingComponents [MAX_VARYING_COMPONENTS];
    CullDistance: MaxCullDistances | MaxCombinedClipAndCullDistances [MAX_CLIP_AND_CULL_DISTANCES];
    TexelOffsetLimits:
        MinProgramTexelOffset [*TEXEL_OFFSETS.start()],
        MaxProgramTexelOffset [*TEXEL_OFFSETS.end()];
    InterfaceLimits:
        MaxVertexOutputComponents | MaxFragmentInputComponents | MaxGeometryVaryingComponents
            [MAX_VARYING_COMPONENTS];
    GeometryStage:
        MaxGeometryInputComponents | MaxGeometryOutputComponents [MAX_VARYING_COMPONENTS],
        MaxGeometryTextureImageUnits [MAX_SAMPLERS],
        MaxGeometryOutputVertices [MAX_GEOMETRY_VERTICES],
        MaxGeometryTotalOutputComponents [MAX_GEOMETRY_VERTICES * MAX_VARYING_COMPONENTS],
        MaxGeometryUniformComponents [MAX_UNIFORM_COMPONENTS];
    TessellationStages:
        MaxTessPatchComponents [MAX_PATCH_COMPONENTS],
        MaxPatchVertices [MAX_PATCH_VERTICES],
        MaxTessGenLevel [64],
        MaxTessControlInputComponents | MaxTessControlOutputComponents
            | MaxTessEvaluationInputComponents | MaxTessEvaluationOutputComponents
            [MAX_VARYING_COMPONENTS],
        MaxTessControlTextureImageUnits | MaxTessEvaluationTextureImageUnits [MAX_SAMPLERS],
        MaxTessControlUniformComponents | MaxTessEvaluationUniformComponents
            [MAX_UNIFORM_COMPONENTS],
        MaxTessControlTotalOutputComponents
            [MAX_PATCH_VERTICES * MAX_VARYING_COMPONENTS + MAX_PATCH_COMPONENTS];
    Viewports: MaxViewports [16];
    CounterLimits:
        MaxVertexAtomicCounters | MaxFragmentAtomicCounters [MAX_ATOMIC_COUNTERS],
        MaxVertexAtomicCounterBuffers | MaxFragmentAtomicCounterBuffers | MaxAtomicCounterBindings
            [MAX_COUNTER_BINDINGS],
        MaxCombinedAtomicCounters [STAGES * MAX_ATOMIC_COUNTERS],
        MaxCombinedAtomicCounterBuffers [STAGES * MAX_COUNTER_BINDINGS],
        MaxAtomicCounterBufferSize [MAX_COUNTER_BUFFER_BYTES];
    StageResourceLimits:
        MaxGeometryAtomicCounters | MaxTessControlAtomicCounters | MaxTessEvaluationAtomicCounters
            [MAX_ATOMIC_COUNTERS],
        MaxGeometryAtomicCounterBuffers | MaxTessControlAtomicCounterBuffers
            | MaxTessEvaluationAtomicCounterBuffers [MAX_COUNTER_BINDINGS],
        MaxGeometryImageUniforms | MaxTessControlImageUniforms | MaxTessEvaluationImageUniforms
            [MAX_IMAGES];
    ImageLimits:
        MaxImageUnits [MAX_BINDINGS],
        MaxVertexImageUniforms | MaxFragmentImageUniforms [MAX_IMAGES],
        MaxCombinedImageUniforms [STAGES * MAX_IMAGES];
    DesktopImageLimits:
        MaxImageSamples [MAX_SAMPLES],
        MaxCombinedImageUnitsAndFragmentOutputs [STAGES * MAX_IMAGES + MAX_DRAW_BUFFERS];
    OutputResourceLimits: MaxCombinedShaderOutputResources [STAGES * MAX_IMAGES + MAX_DRAW_BUFFERS];
    ComputeStage:
        MaxComputeImageUniforms [MAX_IMAGES],
        MaxComputeUniformComponents [MAX_UNIFORM_COMPONENTS],
        MaxComputeTextureImageUnits [MAX_SAMPLERS],
        MaxComputeAtomicCounters [MAX_ATOMIC_COUNTERS],
        MaxComputeAtomicCounterBuffers [MAX_COUNTER_BINDINGS],
        MaxComputeWorkGroupCount [65535, 65535, 65535],
        MaxComputeWorkGroupSize [MAX_LOCAL_SIZE[0], MAX_LOCAL_SIZE[1], MAX_LOCAL_SIZE[2]];
    EnhancedLayouts:
        MaxTransformFeedbackBuffers [XFB_BUFFERS],
        MaxTransformFeedbackInterleavedComponents [MAX_XFB_COMPONENTS];
    SampleLimits: MaxSamples [MAX_SAMPLES];
}

macro_rules! enumerants {
    ($($feature:ident $kind:ident: $($name:ident $value:literal),+;)*) => {
        /// The value of a constant that an extension fixes, and what provides it.
        pub(crate) fn enumerant(name: &str) -> Option<(Literal, Feature)> {
            match name {
                $($(stringify!($name) => Some((Literal::$kind($value), $feature)),)+)*
                _ => None,
            }
        }
    };
}

enumerants! {
    MemoryScopes Int:
        gl_ScopeDevice 1, gl_ScopeWorkgroup 2, gl_ScopeSubgroup 3, gl_ScopeInvocation 4,
        gl_ScopeQueueFamily 5, gl_ScopeShaderCallEXT 6,
        gl_SemanticsRelaxed 0, gl_SemanticsAcquire 0x2, gl_SemanticsRelease 0x4,
        gl_SemanticsAcquireRelease 0x8, gl_SemanticsMakeAvailable 0x2000,
        gl_SemanticsMakeVisible 0x4000, gl_SemanticsVolatile 0x8000,
        gl_StorageSemanticsNone 0, gl_StorageSemanticsBuffer 0x40, gl_StorageSemanticsShared 0x100,
        gl_StorageSemanticsImage 0x800, gl_StorageSemanticsOutput 0x1000;
    CooperativeMatrices Int:
        gl_MatrixUseA 0, gl_MatrixUseB 1, gl_MatrixUseAccumulator 2,
        gl_CooperativeMatrixLayoutRowMajor 0, gl_CooperativeMatrixLayoutColumnMajor 1,
        gl_MatrixOperandsSaturatingAccumulation 0x10;
    ShadingRate Int:
        gl_ShadingRateFlag2VerticalPixelsEXT 1, gl_ShadingRateFlag4VerticalPixelsEXT 2,
        gl_ShadingRateFlag2HorizontalPixelsEXT 4, gl_ShadingRateFlag4HorizontalPixelsEXT 8;
    Rays Uint:
        gl_RayFlagsNoneEXT 0, gl_RayFlagsOpaqueEXT 1, gl_RayFlagsNoOpaqueEXT 2,
        gl_RayFlagsTerminateOnFirstHitEXT 4, gl_RayFlagsSkipClosestHitShaderEXT 8,
        gl_RayFlagsCullBackFacingTrianglesEXT 16, gl_RayFlagsCullFrontFacingTrianglesEXT 32,
        gl_RayFlagsCullOpaqueEXT 64, gl_RayFlagsCullNoOpaqueEXT 128,
        gl_HitKindFrontFacingTriangleEXT 0xFE, gl_HitKindBackFacingTriangleEXT 0xFF;
    PrimitiveCulling Uint: gl_RayFlagsSkipTrianglesEXT 256, gl_RayFlagsSkipAABBEXT 512;
    RayQuery Uint:
        gl_RayQueryCommittedIntersectionNoneEXT 0, gl_RayQueryCommittedIntersectionTriangleEXT 1,
        gl_RayQueryCommittedIntersectionGeneratedEXT 2,
        gl_RayQueryCandidateIntersectionTriangleEXT 0, gl_RayQueryCandidateIntersectionAABBEXT 1;
}
