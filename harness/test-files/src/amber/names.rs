//! Amber's words for things, which the reader and the printer share.

use crate::{CompareFunction, Comparison, DescriptorKind, ScalarType, Stage, Topology, Wrap};

/// Things with their words. Of several words for one thing, the first is printed.
pub(super) type Table<T> = &'static [(T, &'static str)];

pub(super) fn meaning<T: Copy>(table: Table<T>, word: &str) -> Option<T> {
    table.iter().find(|row| row.1 == word).map(|row| row.0)
}

pub(super) fn word<T: PartialEq>(table: Table<T>, thing: T) -> Option<&'static str> {
    table.iter().find(|row| row.0 == thing).map(|row| row.1)
}

/// What is printed before the number of a buffer, and before the unit of a texture. The reader
/// takes the numbers from such names again.
pub(super) const BUFFER: &str = "buffer";
pub(super) const IMAGE: &str = "image";

pub(super) const STAGES: Table<Stage> = &[
    (Stage::Vertex, "vertex"),
    (Stage::TessControl, "tessellation_control"),
    (Stage::TessEvaluation, "tessellation_evaluation"),
    (Stage::Geometry, "geometry"),
    (Stage::Fragment, "fragment"),
    (Stage::Compute, "compute"),
    (Stage::RayGeneration, "ray_generation"),
    (Stage::AnyHit, "any_hit"),
    (Stage::ClosestHit, "closest_hit"),
    (Stage::Miss, "miss"),
    (Stage::Intersection, "intersection"),
    (Stage::Callable, "callable"),
];

pub(super) const SCALAR_TYPES: Table<ScalarType> = &[
    (ScalarType::INT8, "int8"),
    (ScalarType::INT16, "int16"),
    (ScalarType::INT, "int32"),
    (ScalarType::INT64, "int64"),
    (ScalarType::UINT8, "uint8"),
    (ScalarType::UINT16, "uint16"),
    (ScalarType::UINT, "uint32"),
    (ScalarType::UINT64, "uint64"),
    (ScalarType::FLOAT16, "float16"),
    (ScalarType::FLOAT, "float"),
    (ScalarType::DOUBLE, "double"),
];

pub(super) fn type_name(kind: ScalarType) -> &'static str {
    word(SCALAR_TYPES, kind).expect("the table has every type")
}

/// What `BIND BUFFER` takes after `AS`.
pub(super) const USES: Table<DescriptorKind> = &[
    (DescriptorKind::UniformBuffer, "uniform"),
    (DescriptorKind::UniformBuffer, "uniform_dynamic"),
    (DescriptorKind::StorageBuffer, "storage"),
    (DescriptorKind::StorageBuffer, "storage_dynamic"),
    (DescriptorKind::StorageImage, "storage_image"),
    (DescriptorKind::SampledImage, "sampled_image"),
    (DescriptorKind::CombinedImageSampler, "combined_image_sampler"),
    (DescriptorKind::UniformTexelBuffer, "uniform_texel_buffer"),
    (DescriptorKind::StorageTexelBuffer, "storage_texel_buffer"),
];

pub(super) const COMPARISONS: Table<Comparison> = &[
    (Comparison::Equal, "EQ"),
    (Comparison::NotEqual, "NE"),
    (Comparison::Less, "LT"),
    (Comparison::LessOrEqual, "LE"),
    (Comparison::Greater, "GT"),
    (Comparison::GreaterOrEqual, "GE"),
];

pub(super) const TOPOLOGIES: Table<Topology> = &[
    (Topology::Points, "POINT_LIST"),
    (Topology::Lines, "LINE_LIST"),
    (Topology::LineStrip, "LINE_STRIP"),
    (Topology::Triangles, "TRIANGLE_LIST"),
    (Topology::TriangleStrip, "TRIANGLE_STRIP"),
    (Topology::TriangleFan, "TRIANGLE_FAN"),
    (Topology::LinesAdjacency, "LINE_LIST_WITH_ADJACENCY"),
    (Topology::LineStripAdjacency, "LINE_STRIP_WITH_ADJACENCY"),
    (Topology::TrianglesAdjacency, "TRIANGLE_LIST_WITH_ADJACENCY"),
    (Topology::TriangleStripAdjacency, "TRIANGLE_STRIP_WITH_ADJACENCY"),
];

pub(super) const COMPARE_FUNCTIONS: Table<CompareFunction> = &[
    (CompareFunction::Never, "never"),
    (CompareFunction::Less, "less"),
    (CompareFunction::Equal, "equal"),
    (CompareFunction::LessOrEqual, "less_or_equal"),
    (CompareFunction::Greater, "greater"),
    (CompareFunction::NotEqual, "not_equal"),
    (CompareFunction::GreaterOrEqual, "greater_or_equal"),
    (CompareFunction::Always, "always"),
];

/// Whether a filter is linear.
pub(super) const FILTERS: Table<bool> = &[(false, "nearest"), (true, "linear")];

pub(super) const ADDRESS_MODES: [&str; 3] = ["ADDRESS_MODE_U", "ADDRESS_MODE_V", "ADDRESS_MODE_W"];

pub(super) const WRAPS: Table<Wrap> = &[
    (Wrap::Repeat, "repeat"),
    (Wrap::MirroredRepeat, "mirrored_repeat"),
    (Wrap::ClampToEdge, "clamp_to_edge"),
    (Wrap::ClampToBorder, "clamp_to_border"),
    (Wrap::MirrorClampToEdge, "mirror_clamp_to_edge"),
];

/// A colour, and whether it is for integers.
pub(super) const BORDERS: Table<([f32; 4], bool)> = &[
    (([0.0; 4], false), "float_transparent_black"),
    (([0.0; 4], true), "int_transparent_black"),
    (([0.0, 0.0, 0.0, 1.0], false), "float_opaque_black"),
    (([0.0, 0.0, 0.0, 1.0], true), "int_opaque_black"),
    (([1.0; 4], false), "float_opaque_white"),
    (([1.0; 4], true), "int_opaque_white"),
];

/// What `REQUIRED_SIZE` needs, and what `FULLY_POPULATED` does.
pub(super) const SIZE_CONTROL: &str = "SubgroupSizeControl.subgroupSizeControl";
pub(super) const FULL_SUBGROUPS: &str = "SubgroupSizeControl.computeFullSubgroups";

const FEATURES: &str = "\
    alphaToOne depthBiasClamp depthBounds depthClamp drawIndirectFirstInstance dualSrcBlend \
    fillModeNonSolid fragmentStoresAndAtomics fullDrawIndexUint32 geometryShader imageCubeArray \
    independentBlend inheritedQueries largePoints logicOp multiDrawIndirect multiViewport \
    occlusionQueryPrecise pipelineStatisticsQuery robustBufferAccess sampleRateShading \
    samplerAnisotropy shaderClipDistance shaderCullDistance shaderFloat64 \
    shaderImageGatherExtended shaderInt16 shaderInt64 shaderResourceMinLod \
    shaderResourceResidency shaderSampledImageArrayDynamicIndexing \
    shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing \
    shaderStorageImageExtendedFormats shaderStorageImageMultisample \
    shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat \
    shaderTessellationAndGeometryPointSize shaderUniformBufferArrayDynamicIndexing sparseBinding \
    sparseResidency16Samples sparseResidency2Samples sparseResidency4Samples \
    sparseResidency8Samples sparseResidencyAliased sparseResidencyBuffer sparseResidencyImage2D \
    sparseResidencyImage3D tessellationShader textureCompressionASTC_LDR textureCompressionBC \
    textureCompressionETC2 variableMultisampleRate vertexPipelineStoresAndAtomics wideLines \
    AccelerationStructureFeaturesKHR.accelerationStructure \
    BufferDeviceAddressFeatures.bufferDeviceAddress \
    CooperativeMatrixFeaturesKHR.cooperativeMatrix DepthClampZeroOneFeatures.depthClampZeroOne \
    Float16Int8Features.shaderFloat16 Float16Int8Features.shaderInt8 \
    IndexTypeUint8Features.indexTypeUint8 RayTracingPipelineFeaturesKHR.rayTracingPipeline \
    ShaderLongVectorFeaturesEXT.longVector \
    ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes \
    Storage16BitFeatures.storageBuffer16BitAccess Storage16BitFeatures.storageInputOutput16 \
    Storage16BitFeatures.storagePushConstant16 \
    Storage16BitFeatures.uniformAndStorageBuffer16BitAccess \
    Storage8BitFeatures.storageBuffer8BitAccess Storage8BitFeatures.storagePushConstant8 \
    Storage8BitFeatures.uniformAndStorageBuffer8BitAccess \
    SubgroupSizeControl.computeFullSubgroups SubgroupSizeControl.subgroupSizeControl \
    SubgroupSupportedOperations.arithmetic SubgroupSupportedOperations.ballot \
    SubgroupSupportedOperations.basic SubgroupSupportedOperations.clustered \
    SubgroupSupportedOperations.quad SubgroupSupportedOperations.shuffle \
    SubgroupSupportedOperations.shuffleRelative SubgroupSupportedOperations.vote \
    SubgroupSupportedStages.compute SubgroupSupportedStages.fragment \
    SubgroupSupportedStages.geometry SubgroupSupportedStages.tessellationControl \
    SubgroupSupportedStages.tessellationEvaluation SubgroupSupportedStages.vertex \
    VariablePointerFeatures.variablePointers \
    VariablePointerFeatures.variablePointersStorageBuffer \
    VulkanMemoryModelFeatures.vulkanMemoryModel \
    VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope \
    ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory";

/// Whether Amber's `DEVICE_FEATURE` takes this name.
pub(super) fn is_feature(name: &str) -> bool {
    FEATURES.split(' ').any(|feature| feature == name)
}
