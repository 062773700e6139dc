//! The one table of what depends on the language version or on an extension.
//!
//! Keywords, and so the names of types, are gated by the parser.

use shakedown_syntax::{Extension, ExtensionSet, NEVER, Profile, Version};

/// The versions and extensions that provide a feature.
struct Gate {
    desktop: u16,
    es: u16,
    extensions: ExtensionSet,
    description: &'static str,
}

macro_rules! features {
    ($($variant:ident $desktop:expr, $es:expr, [$($extension:ident),*] $description:literal;)*) => {
        /// Something that only some versions have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($variant,)*
        }

        const GATES: &[Gate] = &[$(Gate {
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

    ComputeStage 430, 310, [ArbComputeShader] "a compute shader";
    FloatSuffix 120, 300, [] "the suffix `f`";
    Integers 130, 300, [] "an unsigned integer";
    Doubles 400, NEVER, [ArbGpuShaderFp64] "double precision";
    IntegerOperators 130, 300, [] "a remainder, shift or bitwise operator";
    ConversionToFloat 120, NEVER, [] "an implicit conversion";
    ConversionToUint 400, NEVER, [ArbGpuShader5] "an implicit conversion to `uint`";
    BestOverload 400, NEVER, [ArbGpuShader5, ArbGpuShaderFp64] "choosing among inexact overloads";
    ReturnConversion 420, NEVER, [ArbShadingLanguage420pack] "converting a returned value";
    MatrixFromMatrix 120, 100, [] "constructing a matrix from a matrix";
    ScalarSwizzle 420, NEVER, [ArbShadingLanguage420pack] "a swizzle of a scalar";
    VectorLength 420, 310, [ArbShadingLanguage420pack] "`length()` of a vector or matrix";
    ArrayValues 120, 300, [] "using an array as a whole";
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
    LoopBodySharesScope 130, 100, [] "a loop body in the scope of its header";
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
    InOut 130, 300, [ArbExplicitAttribLocation, ArbSeparateShaderObjects] "`in` or `out` on a global";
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
    InstanceId 140, 300, [] "`gl_InstanceID`";
    FragDepth 110, 300, [] "`gl_FragDepth`";
    FragColor 110, 100, [] "`gl_FragColor` or `gl_FragData`";
    FixedFunction 110, NEVER, [] "a fixed-function limit";
    VectorLimits 410, 100, [] "a limit counted in vectors";
    InterfaceVectorLimits NEVER, 300, [] "an interface limit counted in vectors";
    ClipLimits 130, NEVER, [] "a limit of GLSL 1.30";
    TexelOffsetLimits 130, 300, [] "a texel offset limit";
    InterfaceLimits 150, NEVER, [] "an interface limit counted in components";
    GeometryLimits 150, 320, [] "a geometry limit";
    TessellationLimits 400, 320, [] "a tessellation limit";
    ViewportLimits 410, NEVER, [] "`gl_MaxViewports`";
    CounterLimits 420, 310, [] "an atomic counter limit";
    StageResourceLimits 420, 320, [ArbShaderImageLoadStore] "a geometry or tessellation resource limit";
    DesktopImageLimits 420, NEVER, [ArbShaderImageLoadStore] "an image limit of desktop GLSL";
    OutputResourceLimits 430, 310, [] "`gl_MaxCombinedShaderOutputResources`";
    FeedbackLimits 440, NEVER, [ArbEnhancedLayouts] "a transform feedback limit";
    CullLimits 450, NEVER, [] "a cull distance limit";
    SampleLimits 450, 320, [] "`gl_MaxSamples`";
}

/// Features that later versions dropped, with the first core and ES versions that lack them.
const REMOVED: &[(Feature, u16, u16)] =
    &[(Feature::FragColor, 420, 300), (Feature::FixedFunction, 140, NEVER)];

impl Feature {
    fn gate(self) -> &'static Gate {
        &GATES[self as usize]
    }

    fn is_removed_from(self, version: Version) -> bool {
        version.profile != Profile::Compatibility
            && REMOVED.iter().any(|&(gone, core, es)| gone == self && version.at_least(core, es))
    }

    /// Whether `version` has this feature without any extension.
    pub(crate) fn is_in(self, version: Version) -> bool {
        version.at_least(self.gate().desktop, self.gate().es) && !self.is_removed_from(version)
    }

    /// The extensions that provide it.
    pub(crate) fn extensions(self) -> ExtensionSet {
        self.gate().extensions
    }

    /// What it is, as the subject of a sentence.
    pub(crate) fn description(self) -> &'static str {
        self.gate().description
    }

    /// Why a shader of `version` lacks it, as the rest of a sentence.
    pub(crate) fn requirement(self, version: Version) -> String {
        let gate = self.gate();
        let number = if version.is_es() { gate.es } else { gate.desktop };
        if number == NEVER || self.is_removed_from(version) {
            return format!("is not available in {version}");
        }
        let mut text = format!("needs {}", Version { number, ..version });
        for extension in gate.extensions.iter().filter(|each| each.is_available_in(version)) {
            text += " or ";
            text += extension.name();
        }
        text
    }
}
