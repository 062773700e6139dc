//! The table of known extensions, and the directives that enable them.

mod set;
mod unimplemented;

use std::fmt;

pub use set::ExtensionSet;
use shakedown_language::keywords;
pub(crate) use unimplemented::is_unimplemented;

use crate::{NEVER, Span, Version};

macro_rules! extensions {
    ($($variant:ident $name:literal $desktop:expr, $es:expr;)*) => {
        /// An extension that the compiler knows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Extension {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Extension {
            /// Every known extension.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name in `#extension`, which is also the name of its macro.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The extension of this name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The first desktop and ES versions that may enable it.
            const fn first_numbers(self) -> (u16, u16) {
                match self {
                    $(Self::$variant => ($desktop, $es),)*
                }
            }
        }
    };
}

// Variant, name, and the first desktop and ES versions that may enable it.
extensions! {
    ArbArraysOfArrays "GL_ARB_arrays_of_arrays" 110, NEVER;
    ArbCompatibility "GL_ARB_compatibility" 110, NEVER;
    ArbComputeShader "GL_ARB_compute_shader" 110, NEVER;
    ArbConservativeDepth "GL_ARB_conservative_depth" 110, NEVER;
    ArbCullDistance "GL_ARB_cull_distance" 110, NEVER;
    ArbDerivativeControl "GL_ARB_derivative_control" 110, NEVER;
    ArbDrawBuffers "GL_ARB_draw_buffers" 110, NEVER;
    ArbDrawInstanced "GL_ARB_draw_instanced" 110, NEVER;
    ArbEnhancedLayouts "GL_ARB_enhanced_layouts" 110, NEVER;
    ArbExplicitAttribLocation "GL_ARB_explicit_attrib_location" 110, NEVER;
    ArbExplicitUniformLocation "GL_ARB_explicit_uniform_location" 110, NEVER;
    ArbFragmentCoordConventions "GL_ARB_fragment_coord_conventions" 110, NEVER;
    ArbGpuShader5 "GL_ARB_gpu_shader5" 110, NEVER;
    ArbGpuShaderFp64 "GL_ARB_gpu_shader_fp64" 110, NEVER;
    ArbSampleShading "GL_ARB_sample_shading" 110, NEVER;
    ArbSeparateShaderObjects "GL_ARB_separate_shader_objects" 110, NEVER;
    ArbShaderAtomicCounters "GL_ARB_shader_atomic_counters" 110, NEVER;
    ArbShaderBitEncoding "GL_ARB_shader_bit_encoding" 110, NEVER;
    ArbShaderImageLoadStore "GL_ARB_shader_image_load_store" 110, NEVER;
    ArbShaderImageSize "GL_ARB_shader_image_size" 110, NEVER;
    ArbShaderStorageBufferObject "GL_ARB_shader_storage_buffer_object" 110, NEVER;
    ArbShaderSubroutine "GL_ARB_shader_subroutine" 110, NEVER;
    ArbShaderTextureLod "GL_ARB_shader_texture_lod" 110, NEVER;
    ArbShadingLanguage420pack "GL_ARB_shading_language_420pack" 110, NEVER;
    ArbShadingLanguagePacking "GL_ARB_shading_language_packing" 110, NEVER;
    ArbTessellationShader "GL_ARB_tessellation_shader" 110, NEVER;
    ArbTextureCubeMapArray "GL_ARB_texture_cube_map_array" 110, NEVER;
    ArbTextureGather "GL_ARB_texture_gather" 110, NEVER;
    ArbTextureMultisample "GL_ARB_texture_multisample" 110, NEVER;
    ArbTextureQueryLevels "GL_ARB_texture_query_levels" 110, NEVER;
    ArbTextureQueryLod "GL_ARB_texture_query_lod" 110, NEVER;
    ArbTextureRectangle "GL_ARB_texture_rectangle" 110, NEVER;
    ArbUniformBufferObject "GL_ARB_uniform_buffer_object" 110, NEVER;
    ArbVertexAttrib64bit "GL_ARB_vertex_attrib_64bit" 110, NEVER;
    OesGeometryShader "GL_OES_geometry_shader" NEVER, 310;
    OesGpuShader5 "GL_OES_gpu_shader5" NEVER, 310;
    OesShaderImageAtomic "GL_OES_shader_image_atomic" NEVER, 310;
    OesShaderIoBlocks "GL_OES_shader_io_blocks" NEVER, 310;
    OesStandardDerivatives "GL_OES_standard_derivatives" NEVER, 100;
    OesTessellationShader "GL_OES_tessellation_shader" NEVER, 310;
    GoogleIncludeDirective "GL_GOOGLE_include_directive" 110, 100;
    GoogleCppStyleLineDirective "GL_GOOGLE_cpp_style_line_directive" 110, 100;
    ArbShadingLanguageInclude "GL_ARB_shading_language_include" 110, NEVER;

    // From here on, only for Vulkan.
    ArbGpuShaderInt64 "GL_ARB_gpu_shader_int64" 400, NEVER;
    ArbShaderDrawParameters "GL_ARB_shader_draw_parameters" 140, NEVER;
    ArbSparseTexture2 "GL_ARB_sparse_texture2" 140, NEVER;
    ArbSparseTextureClamp "GL_ARB_sparse_texture_clamp" 140, NEVER;
    ArbShaderClock "GL_ARB_shader_clock" 140, NEVER;
    ArbShaderViewportLayerArray "GL_ARB_shader_viewport_layer_array" 140, NEVER;
    ArbViewportArray "GL_ARB_viewport_array" 140, NEVER;
    ArbFragmentShaderInterlock "GL_ARB_fragment_shader_interlock" 140, NEVER;
    ArbPostDepthCoverage "GL_ARB_post_depth_coverage" 140, NEVER;
    ArbShaderStencilExport "GL_ARB_shader_stencil_export" 140, NEVER;
    ArbShaderGroupVote "GL_ARB_shader_group_vote" 140, NEVER;
    ArbShaderTextureImageSamples "GL_ARB_shader_texture_image_samples" 140, NEVER;
    AmdGpuShaderHalfFloat "GL_AMD_gpu_shader_half_float" 140, NEVER;
    AmdGpuShaderInt16 "GL_AMD_gpu_shader_int16" 140, NEVER;
    ExtShaderImageLoadFormatted "GL_EXT_shader_image_load_formatted" 140, NEVER;
    ExtShaderExplicitArithmeticTypes "GL_EXT_shader_explicit_arithmetic_types" 140, 310;
    ExtShaderExplicitArithmeticTypesInt8 "GL_EXT_shader_explicit_arithmetic_types_int8" 140, 310;
    ExtShaderExplicitArithmeticTypesInt16 "GL_EXT_shader_explicit_arithmetic_types_int16" 140, 310;
    ExtShaderExplicitArithmeticTypesInt32 "GL_EXT_shader_explicit_arithmetic_types_int32" 140, 310;
    ExtShaderExplicitArithmeticTypesInt64 "GL_EXT_shader_explicit_arithmetic_types_int64" 140, 310;
    ExtShaderExplicitArithmeticTypesFloat16 "GL_EXT_shader_explicit_arithmetic_types_float16" 140, 310;
    ExtShaderExplicitArithmeticTypesFloat32 "GL_EXT_shader_explicit_arithmetic_types_float32" 140, 310;
    ExtShaderExplicitArithmeticTypesFloat64 "GL_EXT_shader_explicit_arithmetic_types_float64" 140, 310;
    KhrShaderSubgroupBasic "GL_KHR_shader_subgroup_basic" 140, 310;
    KhrShaderSubgroupVote "GL_KHR_shader_subgroup_vote" 140, 310;
    KhrShaderSubgroupArithmetic "GL_KHR_shader_subgroup_arithmetic" 140, 310;
    KhrShaderSubgroupBallot "GL_KHR_shader_subgroup_ballot" 140, 310;
    KhrShaderSubgroupShuffle "GL_KHR_shader_subgroup_shuffle" 140, 310;
    KhrShaderSubgroupShuffleRelative "GL_KHR_shader_subgroup_shuffle_relative" 140, 310;
    KhrShaderSubgroupClustered "GL_KHR_shader_subgroup_clustered" 140, 310;
    KhrShaderSubgroupQuad "GL_KHR_shader_subgroup_quad" 140, 310;
    KhrShaderSubgroupRotate "GL_KHR_shader_subgroup_rotate" 140, 310;
    ExtShaderSubgroupExtendedTypesInt8 "GL_EXT_shader_subgroup_extended_types_int8" 140, 310;
    ExtShaderSubgroupExtendedTypesInt16 "GL_EXT_shader_subgroup_extended_types_int16" 140, 310;
    ExtShaderSubgroupExtendedTypesInt64 "GL_EXT_shader_subgroup_extended_types_int64" 140, 310;
    ExtShaderSubgroupExtendedTypesFloat16 "GL_EXT_shader_subgroup_extended_types_float16" 140, 310;
    ExtShader16bitStorage "GL_EXT_shader_16bit_storage" 140, 310;
    ExtShader8bitStorage "GL_EXT_shader_8bit_storage" 140, 310;
    ExtControlFlowAttributes "GL_EXT_control_flow_attributes" 140, 310;
    ExtControlFlowAttributes2 "GL_EXT_control_flow_attributes2" 140, 310;
    ExtNonuniformQualifier "GL_EXT_nonuniform_qualifier" 140, 310;
    ExtScalarBlockLayout "GL_EXT_scalar_block_layout" 140, 310;
    ExtBufferReference "GL_EXT_buffer_reference" 140, 310;
    ExtBufferReference2 "GL_EXT_buffer_reference2" 140, 310;
    ExtBufferReferenceUvec2 "GL_EXT_buffer_reference_uvec2" 140, 310;
    KhrMemoryScopeSemantics "GL_KHR_memory_scope_semantics" 140, 310;
    ExtSamplerlessTextureFunctions "GL_EXT_samplerless_texture_functions" 140, 310;
    KhrCooperativeMatrix "GL_KHR_cooperative_matrix" 140, 310;
    ExtIntegerDotProduct "GL_EXT_integer_dot_product" 140, 310;
    ExtShaderAtomicInt64 "GL_EXT_shader_atomic_int64" 140, 310;
    ExtShaderImageInt64 "GL_EXT_shader_image_int64" 140, 310;
    ExtShaderAtomicFloat "GL_EXT_shader_atomic_float" 140, 310;
    ExtShaderAtomicFloat2 "GL_EXT_shader_atomic_float2" 140, 310;
    ExtNullInitializer "GL_EXT_null_initializer" 140, 310;
    ExtSharedMemoryBlock "GL_EXT_shared_memory_block" 140, 310;
    ExtDemoteToHelperInvocation "GL_EXT_demote_to_helper_invocation" 140, 310;
    ExtTerminateInvocation "GL_EXT_terminate_invocation" 140, 310;
    ExtMaximalReconvergence "GL_EXT_maximal_reconvergence" 140, 310;
    ExtSubgroupUniformControlFlow "GL_EXT_subgroup_uniform_control_flow" 140, 310;
    ExtShaderQuadControl "GL_EXT_shader_quad_control" 140, 310;
    ExtMultiview "GL_EXT_multiview" 140, 310;
    ExtDeviceGroup "GL_EXT_device_group" 140, 310;
    ExtFragmentShaderBarycentric "GL_EXT_fragment_shader_barycentric" 140, 310;
    ExtFragmentShadingRate "GL_EXT_fragment_shading_rate" 140, 310;
    ExtFragmentInvocationDensity "GL_EXT_fragment_invocation_density" 140, 310;
    ExtShaderRealtimeClock "GL_EXT_shader_realtime_clock" 140, 310;
    ExtDebugPrintf "GL_EXT_debug_printf" 140, 310;
    ExtExpectAssume "GL_EXT_expect_assume" 140, 310;
    ExtPostDepthCoverage "GL_EXT_post_depth_coverage" 140, 310;
    KhrComputeShaderDerivatives "GL_KHR_compute_shader_derivatives" 140, 310;
    ExtTextureShadowLod "GL_EXT_texture_shadow_lod" 140, 310;
    ExtMeshShader "GL_EXT_mesh_shader" 450, 320;
    ExtRayTracing "GL_EXT_ray_tracing" 460, NEVER;
    ExtRayQuery "GL_EXT_ray_query" 460, NEVER;
    ExtRayFlagsPrimitiveCulling "GL_EXT_ray_flags_primitive_culling" 460, NEVER;
    ExtRayCullMask "GL_EXT_ray_cull_mask" 460, NEVER;
    ExtRayTracingPositionFetch "GL_EXT_ray_tracing_position_fetch" 460, NEVER;
    ExtGeometryShader "GL_EXT_geometry_shader" NEVER, 310;
    ExtTessellationShader "GL_EXT_tessellation_shader" NEVER, 310;
    ExtShaderIoBlocks "GL_EXT_shader_io_blocks" NEVER, 310;
    ExtGpuShader5 "GL_EXT_gpu_shader5" NEVER, 310;
}

impl Extension {
    /// Whether the compiler has it only for Vulkan.
    pub const fn needs_vulkan(self) -> bool {
        self as usize >= Self::ArbGpuShaderInt64 as usize
    }

    /// Whether a shader of `version` may enable this extension.
    pub const fn is_available_in(self, version: Version) -> bool {
        let (desktop, es) = self.first_numbers();
        version.at_least(desktop, es)
    }

    /// The first version of the same language as `version` that may enable it.
    pub(crate) fn first_version(self, version: Version) -> Option<Version> {
        let (desktop, es) = self.first_numbers();
        let number = if version.is_es() { es } else { desktop };
        (number != NEVER).then_some(Version { number, ..version })
    }

    /// The extensions that enabling this one enables: itself, and any that it brings along.
    pub(crate) fn with_implied(self) -> ExtensionSet {
        use Extension::*;
        let implied = match self {
            // These four are the same as their twins, which the other tables name alone.
            ExtGeometryShader => OesGeometryShader,
            ExtTessellationShader => OesTessellationShader,
            ExtShaderIoBlocks => OesShaderIoBlocks,
            ExtGpuShader5 => OesGpuShader5,
            OesGeometryShader | OesTessellationShader => OesShaderIoBlocks,
            GoogleIncludeDirective | ArbShadingLanguageInclude => GoogleCppStyleLineDirective,
            KhrShaderSubgroupVote
            | KhrShaderSubgroupArithmetic
            | KhrShaderSubgroupBallot
            | KhrShaderSubgroupShuffle
            | KhrShaderSubgroupShuffleRelative
            | KhrShaderSubgroupClustered
            | KhrShaderSubgroupQuad
            | KhrShaderSubgroupRotate => KhrShaderSubgroupBasic,
            ExtBufferReference2 | ExtBufferReferenceUvec2 => ExtBufferReference,
            ExtShaderSubgroupExtendedTypesInt8 => ExtShaderExplicitArithmeticTypesInt8,
            ExtShaderSubgroupExtendedTypesInt16 => ExtShaderExplicitArithmeticTypesInt16,
            ExtShaderSubgroupExtendedTypesInt64 => ExtShaderExplicitArithmeticTypesInt64,
            ExtShaderSubgroupExtendedTypesFloat16 => ExtShaderExplicitArithmeticTypesFloat16,
            _ => return ExtensionSet::of(&[self]),
        };
        ExtensionSet::of(&[self]).union(implied.with_implied())
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

keywords! {
    /// What an `#extension` directive asks for.
    Behavior {
        Require = "require",
        Enable = "enable",
        Warn = "warn",
        Disable = "disable",
    }
}

/// The extensions in force at some place in a shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExtensionState {
    /// Those whose features may be used, including the ones in `warned`.
    pub enabled: ExtensionSet,
    /// Those whose use deserves a warning.
    pub warned: ExtensionSet,
}

/// An `#extension` directive that names a supported extension, or `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExtensionDirective {
    /// The extension, or `None` for `all`.
    pub extension: Option<Extension>,
    /// What is asked.
    pub behavior: Behavior,
    /// The extensions in force after the directive.
    pub state: ExtensionState,
    /// The whole directive.
    pub span: Span,
}

impl fmt::Display for ExtensionDirective {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.extension.map_or("all", Extension::name);
        write!(formatter, "#extension {name} : {}", self.behavior.name())
    }
}
