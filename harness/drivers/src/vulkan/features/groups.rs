//! The structures in which Vulkan keeps the features that a shader can need, as `vk.xml` has them.

use ash::vk::{self, TaggedStructure};

use Source::{Core, Extension};

/// The most features of one structure.
pub(super) const MAX_MEMBERS: usize = 55;

/// What brings a structure.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// This minor version of Vulkan.
    Core(u32),
    Extension(&'static str),
}

/// A structure whose header is followed by nothing but features.
pub(super) struct Group {
    pub(super) tag: vk::StructureType,
    pub(super) source: Source,
    /// What Amber puts before the names of its members, if it knows them.
    pub(super) amber_prefix: Option<&'static str>,
    /// In their order.
    members: &'static str,
}

impl Group {
    pub(super) fn members(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.members.split(' ')
    }

    pub(super) fn has(&self, feature: &str) -> bool {
        self.members().any(|member| member == feature)
    }
}

const fn group<T: TaggedStructure>(
    source: Source,
    amber_prefix: Option<&'static str>,
    members: &'static str,
) -> Group {
    assert!(size_of::<T>() <= size_of::<vk::PhysicalDeviceFeatures2>());
    Group { tag: T::STRUCTURE_TYPE, source, amber_prefix, members }
}

/// A device may not be given a feature in two structures, so the first that it has is used.
#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    group::<vk::PhysicalDeviceFeatures2>(
        Core(0), Some(""),
        "robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader \
        tessellationShader sampleRateShading dualSrcBlend logicOp multiDrawIndirect \
        drawIndirectFirstInstance depthClamp depthBiasClamp fillModeNonSolid depthBounds \
        wideLines largePoints alphaToOne multiViewport samplerAnisotropy textureCompressionETC2 \
        textureCompressionASTC_LDR textureCompressionBC occlusionQueryPrecise \
        pipelineStatisticsQuery vertexPipelineStoresAndAtomics fragmentStoresAndAtomics \
        shaderTessellationAndGeometryPointSize shaderImageGatherExtended \
        shaderStorageImageExtendedFormats shaderStorageImageMultisample \
        shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat \
        shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing \
        shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing \
        shaderClipDistance shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 \
        shaderResourceResidency shaderResourceMinLod sparseBinding sparseResidencyBuffer \
        sparseResidencyImage2D sparseResidencyImage3D sparseResidency2Samples \
        sparseResidency4Samples sparseResidency8Samples sparseResidency16Samples \
        sparseResidencyAliased variableMultisampleRate inheritedQueries"),
    group::<vk::PhysicalDeviceVulkan11Features>(
        Core(2), None,
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 \
        storageInputOutput16 multiview multiviewGeometryShader multiviewTessellationShader \
        variablePointersStorageBuffer variablePointers protectedMemory samplerYcbcrConversion \
        shaderDrawParameters"),
    group::<vk::PhysicalDeviceVulkan12Features>(
        Core(2), None,
        "samplerMirrorClampToEdge drawIndirectCount storageBuffer8BitAccess \
        uniformAndStorageBuffer8BitAccess storagePushConstant8 shaderBufferInt64Atomics \
        shaderSharedInt64Atomics shaderFloat16 shaderInt8 descriptorIndexing \
        shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing \
        shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing \
        shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing \
        shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing \
        shaderUniformTexelBufferArrayNonUniformIndexing \
        shaderStorageTexelBufferArrayNonUniformIndexing \
        descriptorBindingUniformBufferUpdateAfterBind \
        descriptorBindingSampledImageUpdateAfterBind \
        descriptorBindingStorageImageUpdateAfterBind \
        descriptorBindingStorageBufferUpdateAfterBind \
        descriptorBindingUniformTexelBufferUpdateAfterBind \
        descriptorBindingStorageTexelBufferUpdateAfterBind \
        descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound \
        descriptorBindingVariableDescriptorCount runtimeDescriptorArray samplerFilterMinmax \
        scalarBlockLayout imagelessFramebuffer uniformBufferStandardLayout \
        shaderSubgroupExtendedTypes separateDepthStencilLayouts hostQueryReset timelineSemaphore \
        bufferDeviceAddress bufferDeviceAddressCaptureReplay bufferDeviceAddressMultiDevice \
        vulkanMemoryModel vulkanMemoryModelDeviceScope \
        vulkanMemoryModelAvailabilityVisibilityChains shaderOutputViewportIndex \
        shaderOutputLayer subgroupBroadcastDynamicId"),
    group::<vk::PhysicalDeviceVulkan13Features>(
        Core(3), None,
        "robustImageAccess inlineUniformBlock descriptorBindingInlineUniformBlockUpdateAfterBind \
        pipelineCreationCacheControl privateData shaderDemoteToHelperInvocation \
        shaderTerminateInvocation subgroupSizeControl computeFullSubgroups synchronization2 \
        textureCompressionASTC_HDR shaderZeroInitializeWorkgroupMemory dynamicRendering \
        shaderIntegerDotProduct maintenance4"),
    group::<vk::PhysicalDevice16BitStorageFeatures>(
        Extension("VK_KHR_16bit_storage"), Some("Storage16BitFeatures."),
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 \
        storageInputOutput16"),
    group::<vk::PhysicalDeviceVariablePointersFeatures>(
        Extension("VK_KHR_variable_pointers"), Some("VariablePointerFeatures."),
        "variablePointersStorageBuffer variablePointers"),
    group::<vk::PhysicalDevice8BitStorageFeatures>(
        Extension("VK_KHR_8bit_storage"), Some("Storage8BitFeatures."),
        "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    group::<vk::PhysicalDeviceShaderFloat16Int8Features>(
        Extension("VK_KHR_shader_float16_int8"), Some("Float16Int8Features."),
        "shaderFloat16 shaderInt8"),
    group::<vk::PhysicalDeviceShaderAtomicInt64Features>(
        Extension("VK_KHR_shader_atomic_int64"), None,
        "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    group::<vk::PhysicalDeviceDescriptorIndexingFeatures>(
        Extension("VK_EXT_descriptor_indexing"), None,
        "shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing \
        shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing \
        shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing \
        shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing \
        shaderUniformTexelBufferArrayNonUniformIndexing \
        shaderStorageTexelBufferArrayNonUniformIndexing \
        descriptorBindingUniformBufferUpdateAfterBind \
        descriptorBindingSampledImageUpdateAfterBind \
        descriptorBindingStorageImageUpdateAfterBind \
        descriptorBindingStorageBufferUpdateAfterBind \
        descriptorBindingUniformTexelBufferUpdateAfterBind \
        descriptorBindingStorageTexelBufferUpdateAfterBind \
        descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound \
        descriptorBindingVariableDescriptorCount runtimeDescriptorArray"),
    group::<vk::PhysicalDeviceScalarBlockLayoutFeatures>(
        Extension("VK_EXT_scalar_block_layout"), None,
        "scalarBlockLayout"),
    group::<vk::PhysicalDeviceUniformBufferStandardLayoutFeatures>(
        Extension("VK_KHR_uniform_buffer_standard_layout"), None,
        "uniformBufferStandardLayout"),
    group::<vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures>(
        Extension("VK_KHR_shader_subgroup_extended_types"), Some("ShaderSubgroupExtendedTypesFeatures."),
        "shaderSubgroupExtendedTypes"),
    group::<vk::PhysicalDeviceBufferDeviceAddressFeatures>(
        Extension("VK_KHR_buffer_device_address"), Some("BufferDeviceAddressFeatures."),
        "bufferDeviceAddress bufferDeviceAddressCaptureReplay bufferDeviceAddressMultiDevice"),
    group::<vk::PhysicalDeviceVulkanMemoryModelFeatures>(
        Extension("VK_KHR_vulkan_memory_model"), Some("VulkanMemoryModelFeatures."),
        "vulkanMemoryModel vulkanMemoryModelDeviceScope \
        vulkanMemoryModelAvailabilityVisibilityChains"),
    group::<vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures>(
        Extension("VK_EXT_shader_demote_to_helper_invocation"), None,
        "shaderDemoteToHelperInvocation"),
    group::<vk::PhysicalDeviceShaderTerminateInvocationFeatures>(
        Extension("VK_KHR_shader_terminate_invocation"), None,
        "shaderTerminateInvocation"),
    group::<vk::PhysicalDeviceSubgroupSizeControlFeatures>(
        Extension("VK_EXT_subgroup_size_control"), Some("SubgroupSizeControl."),
        "subgroupSizeControl computeFullSubgroups"),
    group::<vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures>(
        Extension("VK_KHR_zero_initialize_workgroup_memory"), Some("ZeroInitializeWorkgroupMemoryFeatures."),
        "shaderZeroInitializeWorkgroupMemory"),
    group::<vk::PhysicalDeviceShaderIntegerDotProductFeatures>(
        Extension("VK_KHR_shader_integer_dot_product"), None,
        "shaderIntegerDotProduct"),
    group::<vk::PhysicalDeviceMaintenance4Features>(
        Extension("VK_KHR_maintenance4"), None,
        "maintenance4"),
    group::<vk::PhysicalDeviceMaintenance5FeaturesKHR>(
        Extension("VK_KHR_maintenance5"), None,
        "maintenance5"),
    group::<vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR>(
        Extension("VK_KHR_shader_subgroup_rotate"), None,
        "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    group::<vk::PhysicalDeviceShaderExpectAssumeFeaturesKHR>(
        Extension("VK_KHR_shader_expect_assume"), None,
        "shaderExpectAssume"),
    group::<vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR>(
        Extension("VK_KHR_shader_maximal_reconvergence"), None,
        "shaderMaximalReconvergence"),
    group::<vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR>(
        Extension("VK_KHR_shader_subgroup_uniform_control_flow"), None,
        "shaderSubgroupUniformControlFlow"),
    group::<vk::PhysicalDeviceShaderQuadControlFeaturesKHR>(
        Extension("VK_KHR_shader_quad_control"), None,
        "shaderQuadControl"),
    group::<vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT>(
        Extension("VK_EXT_shader_atomic_float"), None,
        "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics \
        shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd \
        shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics \
        shaderImageFloat32AtomicAdd sparseImageFloat32Atomics sparseImageFloat32AtomicAdd"),
    group::<vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT>(
        Extension("VK_EXT_shader_atomic_float2"), None,
        "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax \
        shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax \
        shaderSharedFloat16Atomics shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax \
        shaderSharedFloat32AtomicMinMax shaderSharedFloat64AtomicMinMax \
        shaderImageFloat32AtomicMinMax sparseImageFloat32AtomicMinMax"),
    group::<vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT>(
        Extension("VK_EXT_shader_image_atomic_int64"), None,
        "shaderImageInt64Atomics sparseImageInt64Atomics"),
    group::<vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR>(
        Extension("VK_KHR_workgroup_memory_explicit_layout"), None,
        "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout \
        workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"),
    group::<vk::PhysicalDeviceShaderClockFeaturesKHR>(
        Extension("VK_KHR_shader_clock"), None,
        "shaderSubgroupClock shaderDeviceClock"),
];
