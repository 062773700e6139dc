//! What each capability and extension of SPIR-V needs of a device, after the appendix on SPIR-V of
//! Vulkan's specification.

use spirv::Capability;

/// The name of an extension, the minor version of Vulkan that has all of it, the extensions of
/// SPIR-V that it allows, and what must be enabled with it on Vulkan 1.1.
type Row = (&'static str, u32, &'static str, &'static [&'static str]);

/// No version that is asked for has it.
const NEVER: u32 = u32::MAX;

#[rustfmt::skip]
pub(super) const EXTENSIONS: &[Row] = &[
    ("VK_KHR_16bit_storage", 1, "SPV_KHR_16bit_storage", &[]),
    ("VK_KHR_device_group", 1, "SPV_KHR_device_group", &[]),
    ("VK_KHR_get_physical_device_properties2", 1, "", &[]),
    ("VK_KHR_multiview", 1, "SPV_KHR_multiview", &[]),
    ("VK_KHR_relaxed_block_layout", 1, "", &[]),
    ("VK_KHR_shader_draw_parameters", 1, "SPV_KHR_shader_draw_parameters", &[]),
    ("VK_KHR_storage_buffer_storage_class", 1, "SPV_KHR_storage_buffer_storage_class", &[]),
    ("VK_KHR_variable_pointers", 1, "SPV_KHR_variable_pointers", &[]),
    ("VK_EXT_descriptor_indexing", 2, "SPV_EXT_descriptor_indexing", &[]),
    ("VK_EXT_scalar_block_layout", 2, "", &[]),
    ("VK_KHR_8bit_storage", 2, "SPV_KHR_8bit_storage", &[]),
    ("VK_KHR_buffer_device_address", 2, "SPV_KHR_physical_storage_buffer", &[]),
    ("VK_KHR_create_renderpass2", 2, "", &[]),
    ("VK_KHR_depth_stencil_resolve", 2, "", &["VK_KHR_create_renderpass2"]),
    ("VK_KHR_shader_atomic_int64", 2, "", &[]),
    ("VK_KHR_shader_float16_int8", 2, "", &[]),
    ("VK_KHR_shader_float_controls", 2, "SPV_KHR_float_controls", &[]),
    ("VK_KHR_shader_subgroup_extended_types", 2, "", &[]),
    ("VK_KHR_spirv_1_4", 2, "", &["VK_KHR_shader_float_controls"]),
    ("VK_KHR_uniform_buffer_standard_layout", 2, "", &[]),
    ("VK_KHR_vulkan_memory_model", 2, "SPV_KHR_vulkan_memory_model", &[]),
    ("VK_EXT_shader_demote_to_helper_invocation", 3, "SPV_EXT_demote_to_helper_invocation", &[]),
    ("VK_EXT_subgroup_size_control", 3, "", &[]),
    ("VK_KHR_dynamic_rendering", 3, "", &["VK_KHR_depth_stencil_resolve"]),
    ("VK_KHR_maintenance4", 3, "", &[]),
    ("VK_KHR_shader_integer_dot_product", 3, "SPV_KHR_integer_dot_product", &[]),
    ("VK_KHR_shader_non_semantic_info", 3, "SPV_KHR_non_semantic_info", &[]),
    ("VK_KHR_shader_terminate_invocation", 3, "SPV_KHR_terminate_invocation", &[]),
    ("VK_KHR_zero_initialize_workgroup_memory", 3, "", &[]),
    ("VK_AMD_gpu_shader_half_float", NEVER, "SPV_AMD_gpu_shader_half_float", &[]),
    ("VK_AMD_gpu_shader_int16", NEVER, "SPV_AMD_gpu_shader_int16", &[]),
    ("VK_AMD_shader_trinary_minmax", NEVER, "SPV_AMD_shader_trinary_minmax", &[]),
    ("VK_EXT_shader_atomic_float", NEVER, "SPV_EXT_shader_atomic_float_add", &[]),
    ("VK_EXT_shader_atomic_float2", NEVER,
        "SPV_EXT_shader_atomic_float_min_max SPV_EXT_shader_atomic_float16_add",
        &["VK_EXT_shader_atomic_float"]),
    ("VK_EXT_shader_image_atomic_int64", NEVER, "SPV_EXT_shader_image_int64", &[]),
    ("VK_EXT_shader_subgroup_ballot", NEVER, "SPV_KHR_shader_ballot", &[]),
    ("VK_EXT_shader_subgroup_vote", NEVER, "SPV_KHR_subgroup_vote", &[]),
    ("VK_EXT_shader_viewport_index_layer", NEVER, "SPV_EXT_shader_viewport_index_layer", &[]),
    ("VK_GOOGLE_decorate_string", NEVER, "SPV_GOOGLE_decorate_string", &[]),
    ("VK_GOOGLE_hlsl_functionality1", NEVER, "SPV_GOOGLE_hlsl_functionality1", &[]),
    ("VK_GOOGLE_user_type", NEVER, "SPV_GOOGLE_user_type", &[]),
    ("VK_KHR_maintenance5", NEVER, "", &["VK_KHR_dynamic_rendering"]),
    ("VK_KHR_shader_clock", NEVER, "SPV_KHR_shader_clock", &[]),
    ("VK_KHR_shader_expect_assume", NEVER, "SPV_KHR_expect_assume", &[]),
    ("VK_KHR_shader_maximal_reconvergence", NEVER, "SPV_KHR_maximal_reconvergence", &[]),
    ("VK_KHR_shader_quad_control", NEVER, "SPV_KHR_quad_control",
        &["VK_KHR_vulkan_memory_model", "VK_KHR_shader_maximal_reconvergence"]),
    ("VK_KHR_shader_subgroup_rotate", NEVER, "SPV_KHR_subgroup_rotate", &[]),
    ("VK_KHR_shader_subgroup_uniform_control_flow", NEVER,
        "SPV_KHR_subgroup_uniform_control_flow", &[]),
    ("VK_KHR_workgroup_memory_explicit_layout", NEVER,
        "SPV_KHR_workgroup_memory_explicit_layout", &[]),
];

/// Extensions that Vulkan 1.2 has made features of, which must then be enabled with them.
pub(super) const COMPANIONS: [(&str, &str); 3] = [
    ("VK_KHR_sampler_mirror_clamp_to_edge", "samplerMirrorClampToEdge"),
    ("VK_EXT_shader_viewport_index_layer", "shaderOutputViewportIndex"),
    ("VK_EXT_shader_viewport_index_layer", "shaderOutputLayer"),
];

/// The extension of Vulkan that allows one of SPIR-V.
pub(in crate::vulkan) fn of_extension(name: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|row| row.2.split_whitespace().any(|it| it == name)).map(|row| row.0)
}

/// Empty if a capability needs nothing, or if that depends on the instructions that use it.
#[rustfmt::skip]
pub(in crate::vulkan) fn of_capability(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        Matrix | Shader | Sampled1D | Image1D | SampledBuffer | ImageBuffer | InputAttachment
        | ImageQuery | DerivativeControl | StorageImageExtendedFormats => "",
        Int64Atomics | AtomicFloat16AddEXT | AtomicFloat32AddEXT | AtomicFloat64AddEXT
        | AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT
        | ShaderClockKHR => "",
        Geometry => "geometryShader",
        Tessellation => "tessellationShader",
        TessellationPointSize | GeometryPointSize => "shaderTessellationAndGeometryPointSize",
        Float16 => "shaderFloat16",
        Float64 => "shaderFloat64",
        Int8 => "shaderInt8",
        Int16 => "shaderInt16",
        Int64 => "shaderInt64",
        Int64ImageEXT => "shaderImageInt64Atomics",
        ImageGatherExtended => "shaderImageGatherExtended",
        StorageImageMultisample | ImageMSArray => "shaderStorageImageMultisample",
        StorageImageReadWithoutFormat => "shaderStorageImageReadWithoutFormat",
        StorageImageWriteWithoutFormat => "shaderStorageImageWriteWithoutFormat",
        ImageCubeArray | SampledCubeArray => "imageCubeArray",
        SparseResidency => "shaderResourceResidency",
        MinLod => "shaderResourceMinLod",
        ClipDistance => "shaderClipDistance",
        CullDistance => "shaderCullDistance",
        SampleRateShading | InterpolationFunction => "sampleRateShading",
        MultiViewport => "multiViewport",
        MultiView => "multiview",
        ShaderLayer => "shaderOutputLayer",
        ShaderViewportIndex => "shaderOutputViewportIndex",
        ShaderViewportIndexLayerEXT => "VK_EXT_shader_viewport_index_layer",
        DrawParameters => "shaderDrawParameters",
        DeviceGroup => "VK_KHR_device_group",
        UniformBufferArrayDynamicIndexing => "shaderUniformBufferArrayDynamicIndexing",
        StorageBufferArrayDynamicIndexing => "shaderStorageBufferArrayDynamicIndexing",
        SampledImageArrayDynamicIndexing => "shaderSampledImageArrayDynamicIndexing",
        StorageImageArrayDynamicIndexing => "shaderStorageImageArrayDynamicIndexing",
        UniformBufferArrayNonUniformIndexing => "shaderUniformBufferArrayNonUniformIndexing",
        StorageBufferArrayNonUniformIndexing => "shaderStorageBufferArrayNonUniformIndexing",
        SampledImageArrayNonUniformIndexing => "shaderSampledImageArrayNonUniformIndexing",
        StorageImageArrayNonUniformIndexing => "shaderStorageImageArrayNonUniformIndexing",
        ShaderNonUniform => "VK_EXT_descriptor_indexing",
        RuntimeDescriptorArray => "runtimeDescriptorArray",
        VariablePointersStorageBuffer => "variablePointersStorageBuffer",
        VariablePointers => "variablePointers variablePointersStorageBuffer",
        PhysicalStorageBufferAddresses => "bufferDeviceAddress",
        StorageBuffer8BitAccess => "storageBuffer8BitAccess",
        UniformAndStorageBuffer8BitAccess =>
            "uniformAndStorageBuffer8BitAccess storageBuffer8BitAccess",
        StoragePushConstant8 => "storagePushConstant8",
        StorageBuffer16BitAccess => "storageBuffer16BitAccess",
        UniformAndStorageBuffer16BitAccess =>
            "uniformAndStorageBuffer16BitAccess storageBuffer16BitAccess",
        StoragePushConstant16 => "storagePushConstant16",
        StorageInputOutput16 => "storageInputOutput16",
        WorkgroupMemoryExplicitLayoutKHR => "workgroupMemoryExplicitLayout",
        WorkgroupMemoryExplicitLayout8BitAccessKHR =>
            "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayout8BitAccess",
        WorkgroupMemoryExplicitLayout16BitAccessKHR =>
            "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayout16BitAccess",
        VulkanMemoryModel => "vulkanMemoryModel",
        VulkanMemoryModelDeviceScope => "vulkanMemoryModelDeviceScope",
        GroupNonUniform => "SubgroupSupportedOperations.basic",
        GroupNonUniformVote => "SubgroupSupportedOperations.vote",
        GroupNonUniformArithmetic => "SubgroupSupportedOperations.arithmetic",
        GroupNonUniformBallot => "SubgroupSupportedOperations.ballot",
        GroupNonUniformShuffle => "SubgroupSupportedOperations.shuffle",
        GroupNonUniformShuffleRelative => "SubgroupSupportedOperations.shuffleRelative",
        GroupNonUniformClustered => "SubgroupSupportedOperations.clustered",
        GroupNonUniformQuad => "SubgroupSupportedOperations.quad",
        GroupNonUniformRotateKHR => "shaderSubgroupRotate",
        QuadControlKHR => "shaderQuadControl",
        SubgroupBallotKHR => "VK_EXT_shader_subgroup_ballot",
        SubgroupVoteKHR => "VK_EXT_shader_subgroup_vote",
        DemoteToHelperInvocation => "shaderDemoteToHelperInvocation",
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked =>
            "shaderIntegerDotProduct",
        ExpectAssumeKHR => "shaderExpectAssume",
        _ => return None,
    })
}
