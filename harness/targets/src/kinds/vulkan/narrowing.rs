//! Keeps generated programs to what a device has.

use shakedown_drivers::Vulkan;
use shakedown_generate::{CaseKind, Feature, Language};
use shakedown_oracles::Choices;

/// All that the programs with a feature may need.
#[rustfmt::skip]
const NEEDS: &[(Feature, &str)] = &[
    (Feature::Doubles, "shaderFloat64"),
    (Feature::GeometryStage, "geometryShader"),
    (Feature::CubeTextures, "imageCubeArray"),
    (Feature::GatherOffsets, "shaderImageGatherExtended"),
    (Feature::VertexStores, "vertexPipelineStoresAndAtomics"),
    (Feature::FragmentStores, "fragmentStoresAndAtomics"),
    (Feature::Int8, "shaderInt8"),
    (Feature::Int16, "shaderInt16"),
    (Feature::Int64, "shaderInt64"),
    (Feature::Float16, "shaderFloat16"),
    (Feature::Storage8, "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess \
        storagePushConstant8"),
    (Feature::Storage16, "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess \
        storagePushConstant16"),
    (Feature::DotProducts, "shaderIntegerDotProduct"),
    (Feature::ScalarLayout, "scalarBlockLayout"),
    (Feature::Std430Uniforms, "uniformBufferStandardLayout"),
    (Feature::NullInitializers, "shaderZeroInitializeWorkgroupMemory"),
    (Feature::Demote, "shaderDemoteToHelperInvocation"),
    (Feature::TerminateInvocation, "shaderTerminateInvocation"),
    (Feature::Varyings16, "storageInputOutput16"),
    (Feature::BufferReferences, "bufferDeviceAddress"),
    (Feature::DescriptorArrays, "runtimeDescriptorArray shaderStorageBufferArrayDynamicIndexing \
        shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing"),
    (Feature::NonUniformIndexing, "shaderStorageBufferArrayNonUniformIndexing \
        shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing"),
    (Feature::Int64Atomics, "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    (Feature::FloatAtomics, "shaderBufferFloat32Atomics shaderSharedFloat32Atomics \
        shaderBufferFloat32AtomicAdd shaderSharedFloat32AtomicAdd \
        shaderBufferFloat32AtomicMinMax shaderSharedFloat32AtomicMinMax"),
    (Feature::MemoryScopes, "vulkanMemoryModel vulkanMemoryModelDeviceScope"),
    (Feature::Subgroups, "SubgroupSupportedOperations.basic"),
    (Feature::SubgroupVote, "SubgroupSupportedOperations.vote"),
    (Feature::SubgroupArithmetic, "SubgroupSupportedOperations.arithmetic"),
    (Feature::SubgroupBallot, "SubgroupSupportedOperations.ballot"),
    (Feature::SubgroupShuffle, "SubgroupSupportedOperations.shuffle"),
    (Feature::SubgroupShuffleRelative, "SubgroupSupportedOperations.shuffleRelative"),
    (Feature::SubgroupClustered, "SubgroupSupportedOperations.clustered"),
    (Feature::SubgroupQuad, "SubgroupSupportedOperations.quad"),
    (Feature::SubgroupRotate, "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    (Feature::SubgroupExtendedTypes, "shaderSubgroupExtendedTypes"),
    (Feature::SubgroupUniformControlFlow, "shaderSubgroupUniformControlFlow"),
    (Feature::MaximalReconvergence, "shaderMaximalReconvergence"),
];

/// The same choices without the features that `vulkan` lacks, and with a size of subgroup that it
/// can give. Other profiles than Vulkan's own stay as they are.
pub(super) fn narrow(choices: &Choices, vulkan: &Vulkan) -> Choices {
    let Choices { mut config, bytes } = choices.clone();
    if config.language != Language::Vulkan {
        return Choices { config, bytes };
    }
    let lacking = NEEDS.iter().filter(|it| !it.1.split(' ').all(|name| vulkan.has(name)));
    config = lacking.fold(config, |config, it| config.without(it.0));
    // The generator starts at the other end.
    let (sizes, draw) = (vulkan.subgroup_sizes(), bytes.last().copied().unwrap_or(0));
    config.subgroup_size = sizes.get(usize::from(draw) % sizes.len().max(1)).copied();
    let has_subgroups = match config.kind {
        CaseKind::Drawing => vulkan.has("SubgroupSupportedStages.fragment"),
        _ => config.subgroup_size.is_some() && vulkan.has("computeFullSubgroups"),
    };
    if !has_subgroups {
        config = config.without(Feature::Subgroups);
    }
    Choices { config, bytes }
}
