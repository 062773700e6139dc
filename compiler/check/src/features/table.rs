//! The one table of what depends on the language version or an extension.

use shakedown_syntax::{Extension, ExtensionSet, NEVER};

/// The versions and extensions that provide a feature.
pub(super) struct Gate {
    pub(super) desktop: u16,
    pub(super) es: u16,
    pub(super) extensions: ExtensionSet,
    pub(super) description: &'static str,
}

macro_rules! features {
    ($($variant:ident $desktop:expr, $es:expr, [$($extension:ident),*] $description:literal;)*) => {
        /// Something that only some versions have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($variant,)*
        }

        pub(super) const GATES: &[Gate] = &[$(Gate {
            desktop: $desktop,
            es: $es,
            extensions: ExtensionSet::of(&[$(Extension::$extension),*]),
            description: $description,
        },)*];
    };
}

// The first desktop version, the first ES version, the extensions, and the words for messages.
features! {
    Always 110, 100, [] "the base language";
    Desktop 110, NEVER, [] "this part of desktop GLSL";
    OpenGl 110, 100, [] "this part of OpenGL's GLSL";
    Vulkan NEVER, NEVER, [] "this part of Vulkan's GLSL";
    Precisions NEVER, 100, [] "a precision that has a meaning";

    ComputeStage 430, 310, [ArbComputeShader] "a compute shader";
    GeometryStage 150, 320, [OesGeometryShader] "a geometry shader";
    TessellationStages 400, 320, [ArbTessellationShader, OesTessellationShader] "a tessellation shader";
    FloatSuffix 120, 300, [] "the suffix `f`";
    Integers 130, 300, [] "an unsigned integer";
    Doubles 400, NEVER, [ArbGpuShaderFp64, ExtShaderExplicitArithmeticTypes, ExtShaderExplicitArithmeticTypesFloat64] "double precision";
    IntegerOperators 130, 300, [] "a remainder, shift or bitwise operator";
    ConversionToFloat 120, NEVER, [] "an implicit conversion";
    ConversionToUint 400, NEVER, [ArbGpuShader5] "an implicit conversion to `uint`";
    BestOverload 400, NEVER, [ArbGpuShader5, ArbGpuShaderFp64] "choosing among inexact overloads";
    ReturnConversion 420, NEVER, [ArbShadingLanguage420pack] "converting a returned value";
    MatrixFromMatrix 120, 100, [] "constructing a matrix from a matrix";
    ScalarSwizzle 420, NEVER, [ArbShadingLanguage420pack] "a swizzle of a scalar";
    VectorLength 420, 310, [ArbShadingLanguage420pack] "`length()` of a vector or matrix";
    ArrayValues 120, 300, [] "using an array as a whole";
    NestedArrayValues 110, 300, [] "using a struct with an array as a whole";
    ImplicitLength 430, NEVER, [ArbShaderStorageBufferObject] "`length()` of an array with no size";
    ArrayTypes 120, 100, [] "an array size after the type";
    ArrayOutParameters 120, 100, [] "an array as an `out` or `inout` parameter";
    ArraysOfArrays 430, 310, [ArbArraysOfArrays] "an array of arrays";
    ImplicitArraySize 110, NEVER, [] "an array with neither size nor initialiser";
    InitializerList 420, NEVER, [ArbShadingLanguage420pack] "an initialiser list";
    UniformInitializer 120, NEVER, [] "an initialiser on a uniform";
    RunTimeGlobalInitializer 110, NEVER, [] "a global initialiser that is not constant";
    RunTimeConst 420, NEVER, [ArbShadingLanguage420pack] "a `const` initialiser that is not constant";
    ConstantBuiltinCalls 120, 100, [] "a builtin call in a constant expression";
    SequenceIsNeverConstant 120, 300, [] "the rule that `,` gives no constant";
    OneNameSpace 120, 100, [] "one name space for functions and variables";
    OverloadsKeepBuiltins 130, 100, [] "overloading a builtin without hiding it";
    RepeatedPrototype 110, 300, [] "a second prototype of a function";
    LoopBodySharesScope 130, 100, [] "a loop body in braces in the scope of its header";
    AnyQualifierOrder 420, 310, [ArbShadingLanguage420pack] "this order of qualifiers";
    RepeatedLayout 420, 310, [ArbShadingLanguage420pack] "a second `layout`";
    RepeatedLayoutValue 420, 300, [ArbShadingLanguage420pack, ArbEnhancedLayouts] "a second value for a layout qualifier";
    LayoutExpression 440, NEVER, [ArbEnhancedLayouts] "a layout value that is not a literal";
    Binding 420, 310, [ArbShadingLanguage420pack, ArbShaderStorageBufferObject, ArbShaderAtomicCounters] "`binding`";
    MemberPlacement 440, NEVER, [ArbEnhancedLayouts] "`offset` or `align` in a block";
    UniformBlocks 140, 300, [ArbUniformBufferObject] "a uniform block";
    BlockInstanceName 150, 300, [] "an instance name on a block";
    BufferBlocks 430, 310, [ArbShaderStorageBufferObject] "a buffer block";
    UniformBlockIndexing 400, 320, [ArbGpuShader5, OesGpuShader5] "a variable index into uniform blocks";
    ResourceIndexing 110, NEVER, [] "a variable index into buffer blocks, images or fragment outputs";
    InOut 130, 300, [ArbExplicitAttribLocation, ArbSeparateShaderObjects, ArbFragmentCoordConventions, ArbConservativeDepth] "`in` or `out` on a global";
    InOutBlocks 150, 320, [OesShaderIoBlocks] "an input or output block";
    MemberLocation 440, 320, [ArbEnhancedLayouts, OesShaderIoBlocks] "`location` on a member";
    EnhancedLayouts 440, NEVER, [ArbEnhancedLayouts] "`component` or a transform feedback layout";
    Streams 400, NEVER, [ArbGpuShader5] "a vertex stream";
    Invocations 400, 320, [ArbGpuShader5, OesGeometryShader] "a second geometry invocation";
    FragCoordLayout 150, NEVER, [ArbFragmentCoordConventions] "a layout on `gl_FragCoord`";
    DepthLayouts 420, NEVER, [ArbConservativeDepth] "a layout on `gl_FragDepth`";
    DepthRedeclaration 420, 320, [ArbConservativeDepth] "redeclaring `gl_FragDepth`";
    ColorRedeclaration 130, NEVER, [] "redeclaring a builtin color";
    OutputListing NEVER, NEVER, [ArbSeparateShaderObjects] "redeclaring a builtin output";
    AdvancedBlending NEVER, 320, [] "advanced blending";
    InvariantInputs 120, 100, [] "an `invariant` input";
    InvariantColors 130, 100, [] "an `invariant` fragment output";
    SmoothIntegerOutputs 110, 320, [OesGeometryShader, OesTessellationShader] "an integer output that is not `flat`";
    VertexInputArrays 150, NEVER, [] "an array as a vertex input";
    VertexInputDoubles 410, NEVER, [ArbVertexAttrib64bit] "a double-precision vertex input";
    VaryingStructs 150, 300, [] "a struct between stages";
    NestedVaryings 110, NEVER, [] "an array or struct inside another between stages";
    AttributeLocation 330, 300, [ArbExplicitAttribLocation] "`location` on a vertex input or fragment output";
    VaryingLocation 410, 310, [ArbSeparateShaderObjects] "`location` between stages";
    UniformLocation 430, 310, [ArbExplicitUniformLocation] "`location` on a uniform";
    OutputIndex 330, NEVER, [ArbExplicitAttribLocation] "`index`";

    SamplerIndexing 400, 320, [ArbGpuShader5, OesGpuShader5] "a variable index into samplers";
    CounterIndexing 110, 320, [OesGpuShader5] "a variable index into atomic counters";
    DroppingRestrict 420, 310, [] "passing a `restrict` image to a parameter without that";
    Counters 420, 310, [ArbShaderAtomicCounters] "an atomic counter";
    CounterBarrier 430, 310, [ArbShaderStorageBufferObject, ArbComputeShader] "`memoryBarrierAtomicCounter`";
    Noise 110, NEVER, [] "a noise function";
    NamedLookups 110, 100, [] "a look-up with its sampler in its name";
    NamedLevelAnywhere 130, NEVER, [ArbShaderTextureLod] "a level of detail outside vertex shaders";
    NamedGradients NEVER, NEVER, [ArbShaderTextureLod] "a look-up that ends in `GradARB`";
    NamedRectangles NEVER, NEVER, [ArbTextureRectangle] "a look-up with `2DRect` in its name";
    ArrayShadowOffset 130, NEVER, [] "`textureOffset` on a `sampler2DArrayShadow`";
    QueryLod 400, NEVER, [] "`textureQueryLod`";
    ArbQueryLod NEVER, NEVER, [ArbTextureQueryLod] "`textureQueryLOD`";
    QueryLevels 430, NEVER, [ArbTextureQueryLevels] "`textureQueryLevels`";
    QuerySamples 450, NEVER, [ArbShaderTextureImageSamples] "asking for the number of samples";
    Gather 400, 310, [ArbTextureGather, ArbGpuShader5] "a gather";
    FullGather 400, 310, [ArbGpuShader5] "a gather with a component, a comparison or a rectangle";
    GatherOffsets 400, 320, [ArbGpuShader5, OesGpuShader5] "a gather offset that is not constant";
    Derivatives 110, 300, [OesStandardDerivatives] "a derivative";
    DerivativeControl 450, NEVER, [ArbDerivativeControl] "a fine or coarse derivative";
    InterpolateAt 400, 320, [ArbGpuShader5] "interpolating an input again";
    InterpolatedSwizzle 440, NEVER, [] "interpolating a swizzle";
    InterpolatedMember 110, NEVER, [] "interpolating a member that is selected with `.`";
    StreamFunctions 400, NEVER, [ArbGpuShader5] "a function on a vertex stream";
    SubroutineLayout 430, NEVER, [ArbExplicitUniformLocation] "`index` or `location` on a subroutine";
    Functions460 460, NEVER, [] "a builtin function of GLSL 4.60";
    MatrixFunctions 120, 300, [] "`outerProduct` or `transpose`";
    Inverse 140, 300, [] "`inverse`";
    Determinant 150, 300, [] "`determinant`";
    Functions130 130, 300, [] "a builtin function of GLSL 1.30";
    BitEncoding 330, 300, [ArbShaderBitEncoding, ArbGpuShader5] "reading the bits of a float";
    Fma 400, 320, [ArbGpuShader5, OesGpuShader5] "`fma`";
    BitFunctions 400, 310, [ArbGpuShader5] "a function on bit fields, carries or exponents";
    PackUnorm2x16 400, 300, [ArbGpuShader5, ArbShadingLanguagePacking] "unsigned 16-bit packing";
    PackSigned2x16 420, 300, [ArbShadingLanguagePacking] "signed or half-float packing";
    Pack4x8 400, 310, [ArbGpuShader5, ArbShadingLanguagePacking] "8-bit packing";
    IntegerMix 450, 310, [] "`mix` of integers or booleans";
    Atomics 430, 310, [ArbShaderStorageBufferObject, ArbComputeShader] "an atomic memory function";
    Images 420, 310, [ArbShaderImageLoadStore] "an image";
    ImageSize 430, 310, [ArbShaderImageSize] "`imageSize`";
    ImageAtomics 420, 320, [ArbShaderImageLoadStore, OesShaderImageAtomic] "an image atomic";
    FloatImageExchange 450, 320, [OesShaderImageAtomic] "`imageAtomicExchange` on floats";

    VertexId 130, 300, [] "`gl_VertexID`";
    InstanceId 140, 300, [ArbDrawInstanced] "`gl_InstanceID`";
    InstanceIdArb NEVER, NEVER, [ArbDrawInstanced] "`gl_InstanceIDARB`";
    DrawParameters 460, NEVER, [] "a parameter of the draw call";
    ClipDistance 130, NEVER, [] "`gl_ClipDistance`";
    CullDistance 450, NEVER, [ArbCullDistance] "`gl_CullDistance`";
    BoundingBox NEVER, 320, [] "`gl_BoundingBox`";
    FragmentLayer 430, 320, [OesGeometryShader] "`gl_Layer` in a fragment shader";
    FragmentViewport 430, NEVER, [] "`gl_ViewportIndex` in a fragment shader";
    SampleShading 400, 320, [ArbSampleShading] "a variable about samples";
    SampleCount 400, 320, [ArbSampleShading] "`gl_NumSamples`";
    SampleMaskIn 400, 320, [ArbGpuShader5] "`gl_SampleMaskIn`";
    HelperInvocation 450, 310, [] "`gl_HelperInvocation`";
    FragDepth 110, 300, [] "`gl_FragDepth`";
    FragColor 110, 100, [ArbCompatibility] "`gl_FragColor` or `gl_FragData`";
    FixedFunction 110, NEVER, [ArbCompatibility] "the fixed-function pipeline";
    VectorLimits 410, 100, [] "a limit counted in vectors";
    InterfaceVectorLimits NEVER, 300, [] "an interface limit counted in vectors";
    TexelOffsetLimits 130, 300, [] "a texel offset limit";
    InterfaceLimits 150, NEVER, [] "an interface limit counted in components";
    Viewports 410, NEVER, [ArbViewportArray] "a second viewport";
    CounterLimits 420, 310, [ArbShaderAtomicCounters] "an atomic counter limit";
    StageResourceLimits 420, 320, [ArbShaderImageLoadStore, ArbShaderAtomicCounters, OesGeometryShader, OesTessellationShader] "a geometry or tessellation resource limit";
    ImageLimits 420, 310, [ArbShaderImageLoadStore] "an image limit";
    DesktopImageLimits 420, NEVER, [ArbShaderImageLoadStore] "an image limit of desktop GLSL";
    OutputResourceLimits 430, 310, [] "`gl_MaxCombinedShaderOutputResources`";
    SampleLimits 450, 320, [] "`gl_MaxSamples`";

    ExplicitTypes NEVER, NEVER, [ExtShaderExplicitArithmeticTypes, ExtShaderExplicitArithmeticTypesInt8, ExtShaderExplicitArithmeticTypesInt16, ExtShaderExplicitArithmeticTypesInt32, ExtShaderExplicitArithmeticTypesInt64, ExtShaderExplicitArithmeticTypesFloat16, ExtShaderExplicitArithmeticTypesFloat32, ExtShaderExplicitArithmeticTypesFloat64] "a type with its width in its name";
    Int8 NEVER, NEVER, [ExtShaderExplicitArithmeticTypes, ExtShaderExplicitArithmeticTypesInt8] "computing with 8-bit integers";
    Int16 NEVER, NEVER, [ExtShaderExplicitArithmeticTypes, ExtShaderExplicitArithmeticTypesInt16, AmdGpuShaderInt16] "computing with 16-bit integers";
    Int64 NEVER, NEVER, [ExtShaderExplicitArithmeticTypes, ExtShaderExplicitArithmeticTypesInt64, ArbGpuShaderInt64] "a 64-bit integer";
    Float16 NEVER, NEVER, [ExtShaderExplicitArithmeticTypes, ExtShaderExplicitArithmeticTypesFloat16, AmdGpuShaderHalfFloat] "computing with `float16_t`";
    NonUniform NEVER, NEVER, [ExtNonuniformQualifier] "`nonuniformEXT`";
    DescriptorArrays NEVER, NEVER, [ExtNonuniformQualifier] "a variable index into descriptors with no size";
    ScalarLayout NEVER, NEVER, [ExtScalarBlockLayout] "`scalar`";
    UniformStd430 NEVER, NEVER, [ExtScalarBlockLayout] "`std430` on a uniform block";
    BufferReferences NEVER, NEVER, [ExtBufferReference, ExtBufferReference2, ExtBufferReferenceUvec2] "a buffer reference";
    ReferenceArithmetic NEVER, NEVER, [ExtBufferReference2] "arithmetic on a buffer reference";
    ReferenceUvec2 NEVER, NEVER, [ExtBufferReferenceUvec2] "converting between a buffer reference and `uvec2`";
    SharedBlocks NEVER, NEVER, [ExtSharedMemoryBlock] "a `shared` block";
    NullInitializer NEVER, NEVER, [ExtNullInitializer] "an empty initialiser";
    MemoryScopes NEVER, NEVER, [KhrMemoryScopeSemantics] "a memory scope";
    UnformattedLoads NEVER, NEVER, [ExtShaderImageLoadFormatted] "an image that has no format and is not `writeonly`";
    ImageInt64 NEVER, NEVER, [ExtShaderImageInt64] "an image of 64-bit integers";
    AtomicInt64 NEVER, NEVER, [ExtShaderAtomicInt64] "an atomic function on 64-bit integers";
    AtomicFloat NEVER, NEVER, [ExtShaderAtomicFloat] "an atomic function on floats";
    AtomicFloat2 NEVER, NEVER, [ExtShaderAtomicFloat2] "this atomic function on floats";
    Samplerless NEVER, NEVER, [ExtSamplerlessTextureFunctions] "a texture function with no sampler";
    SparseTextures NEVER, NEVER, [ArbSparseTexture2] "a sparse look-up";
    Residency NEVER, NEVER, [ArbSparseTexture2, ArbSparseTextureClamp] "a residency code";
    TextureClamp NEVER, NEVER, [ArbSparseTextureClamp] "a look-up with a least level";
    ShadowLod NEVER, NEVER, [ExtTextureShadowLod] "a level or bias on this shadow sampler";
    ControlFlowAttributes NEVER, NEVER, [ExtControlFlowAttributes, ExtControlFlowAttributes2] "a control-flow attribute";
    ControlFlowAttributes2 NEVER, NEVER, [ExtControlFlowAttributes2] "this loop attribute";
    MaximalReconvergence NEVER, NEVER, [ExtMaximalReconvergence] "`maximally_reconverges`";
    SubgroupUniformControlFlow NEVER, NEVER, [ExtSubgroupUniformControlFlow] "`subgroup_uniform_control_flow`";
    Demote NEVER, NEVER, [ExtDemoteToHelperInvocation] "demotion to a helper invocation";
    TerminateInvocation NEVER, NEVER, [ExtTerminateInvocation] "`terminateInvocation`";
    SubgroupBasic NEVER, NEVER, [KhrShaderSubgroupBasic, KhrShaderSubgroupVote, KhrShaderSubgroupArithmetic, KhrShaderSubgroupBallot, KhrShaderSubgroupShuffle, KhrShaderSubgroupShuffleRelative, KhrShaderSubgroupClustered, KhrShaderSubgroupQuad, KhrShaderSubgroupRotate] "a subgroup";
    SubgroupVote NEVER, NEVER, [KhrShaderSubgroupVote] "a subgroup vote";
    SubgroupArithmetic NEVER, NEVER, [KhrShaderSubgroupArithmetic] "subgroup arithmetic";
    SubgroupBallot NEVER, NEVER, [KhrShaderSubgroupBallot] "a subgroup ballot";
    SubgroupShuffle NEVER, NEVER, [KhrShaderSubgroupShuffle] "a subgroup shuffle";
    SubgroupShuffleRelative NEVER, NEVER, [KhrShaderSubgroupShuffleRelative] "a relative subgroup shuffle";
    SubgroupClustered NEVER, NEVER, [KhrShaderSubgroupClustered] "a clustered subgroup operation";
    SubgroupQuad NEVER, NEVER, [KhrShaderSubgroupQuad] "a quad operation";
    SubgroupRotate NEVER, NEVER, [KhrShaderSubgroupRotate] "a subgroup rotation";
    SubgroupInt8 NEVER, NEVER, [ExtShaderSubgroupExtendedTypesInt8] "a subgroup operation on 8-bit integers";
    SubgroupInt16 NEVER, NEVER, [ExtShaderSubgroupExtendedTypesInt16] "a subgroup operation on 16-bit integers";
    SubgroupInt64 NEVER, NEVER, [ExtShaderSubgroupExtendedTypesInt64] "a subgroup operation on 64-bit integers";
    SubgroupFloat16 NEVER, NEVER, [ExtShaderSubgroupExtendedTypesFloat16] "a subgroup operation on `float16_t`";
    QuadControl NEVER, NEVER, [ExtShaderQuadControl] "control of quads";
    GroupVoteArb NEVER, NEVER, [ArbShaderGroupVote] "a vote that ends in `ARB`";
    CooperativeMatrices NEVER, NEVER, [KhrCooperativeMatrix] "a cooperative matrix";
    IntegerDotProduct NEVER, NEVER, [ExtIntegerDotProduct] "an integer dot product";
    ShaderClock NEVER, NEVER, [ArbShaderClock] "the shader clock";
    RealtimeClock NEVER, NEVER, [ExtShaderRealtimeClock] "the real-time clock";
    DebugPrintf NEVER, NEVER, [ExtDebugPrintf] "`debugPrintfEXT`";
    ExpectAssume NEVER, NEVER, [ExtExpectAssume] "an expectation or assumption";
    Interlock NEVER, NEVER, [ArbFragmentShaderInterlock] "a fragment interlock";
    PostDepthCoverage NEVER, NEVER, [ArbPostDepthCoverage, ExtPostDepthCoverage] "`post_depth_coverage`";
    ComputeDerivatives NEVER, NEVER, [KhrComputeShaderDerivatives] "a derivative in a work group";
    StencilExport NEVER, NEVER, [ArbShaderStencilExport] "`gl_FragStencilRefARB`";
    VertexLayer NEVER, NEVER, [ArbShaderViewportLayerArray] "choosing a layer or viewport before the geometry stage";
    DrawParametersArb NEVER, NEVER, [ArbShaderDrawParameters] "a parameter of the draw call that ends in `ARB`";
    Multiview NEVER, NEVER, [ExtMultiview] "`gl_ViewIndex`";
    DeviceGroup NEVER, NEVER, [ExtDeviceGroup] "`gl_DeviceIndex`";
    Barycentrics NEVER, NEVER, [ExtFragmentShaderBarycentric] "a barycentric input";
    ShadingRate NEVER, NEVER, [ExtFragmentShadingRate] "a shading rate";
    InvocationDensity NEVER, NEVER, [ExtFragmentInvocationDensity] "a fragment density";
    MeshStages NEVER, NEVER, [ExtMeshShader] "a mesh or task shader";
    RayTracing NEVER, NEVER, [ExtRayTracing] "ray tracing";
    RayQuery NEVER, NEVER, [ExtRayQuery] "a ray query";
    Rays NEVER, NEVER, [ExtRayTracing, ExtRayQuery] "a ray";
    PrimitiveCulling NEVER, NEVER, [ExtRayFlagsPrimitiveCulling] "culling a kind of primitive";
    RayCullMask NEVER, NEVER, [ExtRayCullMask] "`gl_CullMaskEXT`";
    PositionFetch NEVER, NEVER, [ExtRayTracingPositionFetch] "the positions of a hit triangle";
}
