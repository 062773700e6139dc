//! What a module must declare, and which version it must have, for each capability.

use smallvec::SmallVec;
use spirv::Capability;

use crate::Cause;

/// The `N` of SPIR-V 1.`N`.
pub(crate) type Minor = u8;

const NEVER: Minor = Minor::MAX;

macro_rules! extensions {
    ($($extension:ident $name:literal $(from $first:literal)? $(core $core:literal)?:
        $($capability:ident)*;)*) => {
        /// An extension of SPIR-V.
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Extension {
            $($extension,)*
        }

        /// By extension: its name, the first version that can have it, and the first that has
        /// taken it in.
        const EXTENSIONS: &[(&str, Minor, Minor)] =
            &[$(($name, [$($first,)? 0][0], [$($core,)? NEVER][0]),)*];

        fn extension_of(capability: Capability) -> Option<Extension> {
            match capability {
                $($(Capability::$capability => Some(Extension::$extension),)*)*
                _ => None,
            }
        }
    };
}

extensions! {
    SubgroupVote "SPV_KHR_subgroup_vote": SubgroupVoteKHR;
    CounterOperations "SPV_KHR_shader_atomic_counter_ops": AtomicStorageOps;
    DrawParameters "SPV_KHR_shader_draw_parameters" core 3: DrawParameters;
    Multiview "SPV_KHR_multiview" core 3: MultiView;
    DeviceGroup "SPV_KHR_device_group" core 3: DeviceGroup;
    StorageBuffer "SPV_KHR_storage_buffer_storage_class" core 3:;
    Storage16 "SPV_KHR_16bit_storage" core 3: StorageBuffer16BitAccess
        UniformAndStorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16;
    Storage8 "SPV_KHR_8bit_storage" core 5:
        StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8;
    DescriptorIndexing "SPV_EXT_descriptor_indexing" core 5:
        ShaderNonUniform RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing
        UniformTexelBufferArrayDynamicIndexing StorageTexelBufferArrayDynamicIndexing
        UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing
        StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing
        InputAttachmentArrayNonUniformIndexing UniformTexelBufferArrayNonUniformIndexing
        StorageTexelBufferArrayNonUniformIndexing;
    Addresses "SPV_KHR_physical_storage_buffer" core 5: PhysicalStorageBufferAddresses;
    MemoryModel "SPV_KHR_vulkan_memory_model" from 3 core 5:
        VulkanMemoryModel VulkanMemoryModelDeviceScope;
    Demote "SPV_EXT_demote_to_helper_invocation" core 6: DemoteToHelperInvocation;
    HelperQuery "SPV_EXT_demote_to_helper_invocation":;
    Terminate "SPV_KHR_terminate_invocation" core 6:;
    NonSemantic "SPV_KHR_non_semantic_info" core 6:;
    DotProduct "SPV_KHR_integer_dot_product" core 6:
        DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked;
    ViewportAndLayer "SPV_EXT_shader_viewport_index_layer": ShaderViewportIndexLayerEXT;
    SharedBlocks "SPV_KHR_workgroup_memory_explicit_layout" from 4:
        WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout8BitAccessKHR
        WorkgroupMemoryExplicitLayout16BitAccessKHR;
    RayTracing "SPV_KHR_ray_tracing" from 4: RayTracingKHR;
    RayQuery "SPV_KHR_ray_query": RayQueryKHR;
    CullMask "SPV_KHR_ray_cull_mask": RayCullMaskKHR;
    PositionFetch "SPV_KHR_ray_tracing_position_fetch":
        RayTracingPositionFetchKHR RayQueryPositionFetchKHR;
    Micromap "SPV_EXT_opacity_micromap" from 4: RayTracingOpacityMicromapEXT;
    Mesh "SPV_EXT_mesh_shader" from 4: MeshShadingEXT;
    CooperativeMatrix "SPV_KHR_cooperative_matrix": CooperativeMatrixKHR;
    Rotate "SPV_KHR_subgroup_rotate" from 3: GroupNonUniformRotateKHR;
    QuadControl "SPV_KHR_quad_control" from 3: QuadControlKHR;
    UniformControlFlow "SPV_KHR_subgroup_uniform_control_flow" from 3:;
    Reconvergence "SPV_KHR_maximal_reconvergence":;
    FloatAdd "SPV_EXT_shader_atomic_float_add": AtomicFloat32AddEXT AtomicFloat64AddEXT;
    HalfAdd "SPV_EXT_shader_atomic_float16_add": AtomicFloat16AddEXT;
    FloatMinMax "SPV_EXT_shader_atomic_float_min_max":
        AtomicFloat16MinMaxEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT;
    HalfInterpolation "SPV_AMD_gpu_shader_half_float":;
    Image64 "SPV_EXT_shader_image_int64": Int64ImageEXT;
    Barycentrics "SPV_KHR_fragment_shader_barycentric": FragmentBarycentricKHR;
    ShadingRate "SPV_KHR_fragment_shading_rate": FragmentShadingRateKHR;
    Density "SPV_EXT_fragment_invocation_density": FragmentDensityEXT;
    StencilExport "SPV_EXT_shader_stencil_export": StencilExportEXT;
    PostDepthCoverage "SPV_KHR_post_depth_coverage": SampleMaskPostDepthCoverage;
    Interlock "SPV_EXT_fragment_shader_interlock": FragmentShaderPixelInterlockEXT
        FragmentShaderSampleInterlockEXT FragmentShaderShadingRateInterlockEXT;
    ComputeDerivatives "SPV_KHR_compute_shader_derivatives":
        ComputeDerivativeGroupQuadsKHR ComputeDerivativeGroupLinearKHR;
    Clock "SPV_KHR_shader_clock": ShaderClockKHR;
    ExpectAssume "SPV_KHR_expect_assume": ExpectAssumeKHR;
}

/// The first version that has a capability which no extension brings.
fn first_version(capability: Capability) -> Minor {
    let subgroups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
    if subgroups.contains(&(capability as u32)) { 3 } else { 0 }
}

/// The capabilities and extensions of a module, in order of first use.
pub(crate) struct Features {
    pub(crate) minor: Minor,
    pub(super) capabilities: SmallVec<[Capability; 8]>,
    pub(super) extensions: SmallVec<[&'static str; 2]>,
    /// The latest version that something needs, if that is later than the module's, and its name.
    too_new: Option<(Minor, String)>,
}

impl Features {
    pub(super) fn new(minor: Minor) -> Self {
        Self { minor, capabilities: SmallVec::new(), extensions: SmallVec::new(), too_new: None }
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub(super) fn require(&mut self, capability: Capability) {
        if self.has(capability) {
            return;
        }
        self.capabilities.push(capability);
        match extension_of(capability) {
            Some(extension) => self.extend(extension),
            None => self.require_version(first_version(capability), || format!("{capability:?}")),
        }
    }

    pub(crate) fn extend(&mut self, extension: Extension) {
        let (name, first, core) = EXTENSIONS[extension as usize];
        self.require_version(first, || name.into());
        if self.minor < core && !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    pub(crate) fn require_version(&mut self, first: Minor, name: impl FnOnce() -> String) {
        if first > self.too_new.as_ref().map_or(self.minor, |pair| pair.0) {
            self.too_new = Some((first, name()));
        }
    }

    /// Why the module's version is too old, if it is.
    pub(crate) fn shortfall(&mut self) -> Option<(Cause, String)> {
        let (first, name) = self.too_new.take()?;
        Some((if first <= 3 { Cause::NeedsVulkan1_1 } else { Cause::NeedsVulkan1_2 }, name))
    }
}
