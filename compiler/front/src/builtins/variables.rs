//! The tables of builtin variables and constants.

use shakedown_syntax::Stage::{self, Compute, Fragment, Vertex};
use shakedown_syntax::{Profile, Version};

use crate::features::Feature::{self, *};
use crate::limits::MAX_LOCAL_SIZE;
use crate::tree::Precision::{self, High, Medium};
use crate::tree::Storage::{self, In, Out};
use crate::tree::{Basic, BuiltinVariable, Scalar, TypeId};

const UVEC3: TypeId = Basic::vector(Scalar::Uint, 3).id();
const VEC2: TypeId = Basic::vector(Scalar::Float, 2).id();
const VEC4: TypeId = Basic::vector(Scalar::Float, 4).id();
const DRAW_BUFFERS: u32 = 8;

/// How a builtin input or output is declared.
pub(crate) struct Declaration {
    pub(crate) stage: Stage,
    pub(crate) storage: Storage,
    /// The type, or that of an element if it has a `length`.
    pub(crate) ty: TypeId,
    pub(crate) length: Option<u32>,
    /// Its precision in GLSL ES, if the type has one.
    pub(crate) precision: Precision,
    pub(crate) feature: Feature,
}

/// The declaration of a builtin input or output.
pub(crate) fn variable(builtin: BuiltinVariable) -> Declaration {
    use BuiltinVariable as Gl;
    let (stage, storage, ty, length, precision, feature) = match builtin {
        Gl::NumWorkGroups | Gl::WorkGroupId | Gl::LocalInvocationId | Gl::GlobalInvocationId => {
            (Compute, In, UVEC3, None, High, ComputeStage)
        }
        Gl::LocalInvocationIndex => (Compute, In, TypeId::UINT, None, High, ComputeStage),
        Gl::VertexId => (Vertex, In, TypeId::INT, None, High, VertexId),
        Gl::InstanceId => (Vertex, In, TypeId::INT, None, High, InstanceId),
        Gl::Position => (Vertex, Out, VEC4, None, High, Always),
        Gl::PointSize => (Vertex, Out, TypeId::FLOAT, None, High, Always),
        Gl::FragCoord => (Fragment, In, VEC4, None, High, Always),
        Gl::FrontFacing => (Fragment, In, TypeId::BOOL, None, High, Always),
        Gl::PointCoord => (Fragment, In, VEC2, None, Medium, Always),
        Gl::FragColor => (Fragment, Out, VEC4, None, Medium, FragColor),
        Gl::FragData => (Fragment, Out, VEC4, Some(DRAW_BUFFERS), Medium, FragColor),
        Gl::FragDepth => (Fragment, Out, TypeId::FLOAT, None, High, FragDepth),
    };
    Declaration { stage, storage, ty, length, precision, feature }
}

/// Whether `name`, which no table has, may be a builtin variable that is not supported yet.
pub(crate) fn is_pending_variable(name: &str, stage: Stage, version: Version) -> bool {
    let is_in_every_stage = matches!(name, "gl_DepthRange" | "gl_NumSamples");
    let is_complete = stage == Compute && version.profile != Profile::Compatibility;
    is_in_every_stage || (name.starts_with("gl_") && !is_complete)
}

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
        MaxTextureImageUnits[16], MaxDrawBuffers[DRAW_BUFFERS];
    Desktop: MaxVertexUniformComponents[1024], MaxFragmentUniformComponents[1024], MaxVaryingFloats[60];
    FixedFunction: MaxLights[8], MaxClipPlanes[8], MaxTextureUnits[2], MaxTextureCoords[8];
    VectorLimits: MaxVertexUniformVectors[256], MaxFragmentUniformVectors[256], MaxVaryingVectors[15];
    InterfaceVectorLimits: MaxVertexOutputVectors[16], MaxFragmentInputVectors[15];
    ClipLimits: MaxClipDistances[8], MaxVaryingComponents[60];
    TexelOffsetLimits: MinProgramTexelOffset[-8], MaxProgramTexelOffset[7];
    InterfaceLimits: MaxVertexOutputComponents[64], MaxFragmentInputComponents[128],
        MaxGeometryVaryingComponents[64];
    GeometryLimits: MaxGeometryInputComponents[64], MaxGeometryOutputComponents[128],
        MaxGeometryTextureImageUnits[16], MaxGeometryOutputVertices[256],
        MaxGeometryTotalOutputComponents[1024], MaxGeometryUniformComponents[1024];
    TessellationLimits: MaxTessPatchComponents[120], MaxPatchVertices[32], MaxTessGenLevel[64],
        MaxTessControlInputComponents[128], MaxTessControlOutputComponents[128],
        MaxTessControlTextureImageUnits[16], MaxTessControlUniformComponents[1024],
        MaxTessControlTotalOutputComponents[4096], MaxTessEvaluationInputComponents[128],
        MaxTessEvaluationOutputComponents[128], MaxTessEvaluationTextureImageUnits[16],
        MaxTessEvaluationUniformComponents[1024];
    ViewportLimits: MaxViewports[16];
    CounterLimits: MaxVertexAtomicCounters[0], MaxVertexAtomicCounterBuffers[0],
        MaxFragmentAtomicCounters[8], MaxFragmentAtomicCounterBuffers[1], MaxCombinedAtomicCounters[8],
        MaxCombinedAtomicCounterBuffers[1], MaxAtomicCounterBindings[crate::limits::MAX_COUNTER_BINDINGS],
        MaxAtomicCounterBufferSize[crate::limits::MAX_COUNTER_BUFFER_BYTES];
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
    FeedbackLimits: MaxTransformFeedbackBuffers[4], MaxTransformFeedbackInterleavedComponents[64];
    CullLimits: MaxCullDistances[8], MaxCombinedClipAndCullDistances[8];
    SampleLimits: MaxSamples[4];
}
