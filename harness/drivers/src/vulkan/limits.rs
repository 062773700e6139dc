//! Skips a program that needs more than the device has.

use shakedown_test_files::{DescriptorKind as Kind, Stage, Stop};
use spirv::ExecutionMode;

use super::module::{Demands, Port};
use super::{Vulkan, VulkanProgram, require};

/// In one location.
const COMPONENTS: u32 = 4;
/// No device states a limit, but drivers make a table as long as the highest binding.
const MAX_BINDINGS: u32 = 1 << 16;

pub(super) fn within<const N: usize>(sizes: [u32; N], limits: [u32; N]) -> bool {
    sizes.into_iter().zip(limits).all(|(size, limit)| size <= limit)
}

fn components(ports: &[Port]) -> u32 {
    ports.iter().map(|port| port.locations.end).max().unwrap_or(0).saturating_mul(COMPONENTS)
}

impl Vulkan {
    pub(super) fn check_limits(&self, program: &VulkanProgram) -> Result<(), Stop> {
        let limits = &self.properties.limits;
        let descriptors = &program.pipeline.descriptors;
        let last_set = descriptors.iter().map(|it| it.set).max().unwrap_or(0);
        require(last_set < limits.max_bound_descriptor_sets, "so many descriptor sets")?;
        require(descriptors.iter().all(|it| it.binding < MAX_BINDINGS), "so high a binding")?;
        let count = |kinds: &[Kind]| {
            let of_kind = descriptors.iter().filter(|it| kinds.contains(&it.kind));
            of_kind.map(|it| it.elements.len() as u32).sum::<u32>()
        };
        let combined = Kind::CombinedImageSampler;
        let counts = [
            count(&[Kind::UniformBuffer]),
            count(&[Kind::StorageBuffer]),
            count(&[Kind::StorageImage, Kind::StorageTexelBuffer]),
            count(&[Kind::SampledImage, Kind::UniformTexelBuffer, combined]),
            count(&[Kind::Sampler, combined]),
        ];
        let most = [
            limits.max_per_stage_descriptor_uniform_buffers,
            limits.max_per_stage_descriptor_storage_buffers,
            limits.max_per_stage_descriptor_storage_images,
            limits.max_per_stage_descriptor_sampled_images,
            limits.max_per_stage_descriptor_samplers,
        ];
        let fits = within(counts, most)
            && counts[..4].iter().sum::<u32>() <= limits.max_per_stage_resources;
        require(fits, "so many blocks or images")?;
        let fits = program.push_constant_size() <= limits.max_push_constants_size;
        require(fits, "so many push constants")?;
        let fits = |bias: f32| bias.abs() <= limits.max_sampler_lod_bias;
        require(program.pipeline.samplers.iter().all(|it| fits(it.level_bias)), "so great a bias")?;
        program.stages.iter().try_for_each(|(module, demands)| match module.stage {
            Stage::Compute => self.check_compute(program, demands),
            stage => self.check_drawing(stage, demands),
        })
    }

    fn check_compute(&self, program: &VulkanProgram, demands: &Demands) -> Result<(), Stop> {
        let limits = &self.properties.limits;
        let fits = demands.shared_bytes <= limits.max_compute_shared_memory_size;
        require(fits, "so much shared memory")?;
        let size @ [x, y, z] = demands.local_size.unwrap_or([0; 3]);
        let invocations = x.saturating_mul(y).saturating_mul(z);
        let fits = within(size, limits.max_compute_work_group_size)
            && invocations <= limits.max_compute_work_group_invocations;
        require(fits, "so large a work group")?;
        let Some(subgroups) = program.subgroups else { return Ok(()) };
        let Some(size) = subgroups.size else {
            let fits = !subgroups.is_full || x.is_multiple_of(self.subgroups.subgroup_size);
            return require(fits, "full subgroups in a work group of this width");
        };
        require(self.subgroup_sizes().contains(&size), &format!("subgroups of {size}"))?;
        let most = self.size_control.max_compute_workgroup_subgroups;
        require(invocations <= size.saturating_mul(most), "so many subgroups in a work group")
    }

    fn check_drawing(&self, stage: Stage, demands: &Demands) -> Result<(), Stop> {
        require(self.draws(), "drawing")?;
        let limits = &self.properties.limits;
        let used @ [_, outputs] = [components(&demands.inputs), components(&demands.outputs)];
        let most = match stage {
            Stage::Vertex => [
                limits.max_vertex_input_attributes.saturating_mul(COMPONENTS),
                limits.max_vertex_output_components,
            ],
            Stage::Geometry => {
                [limits.max_geometry_input_components, limits.max_geometry_output_components]
            }
            _ => [
                limits.max_fragment_input_components,
                limits.max_fragment_output_attachments.saturating_mul(COMPONENTS),
            ],
        };
        require(within(used, most), &format!("so many locations in the {} stage", stage.name()))?;
        let [vertices, invocations] = [ExecutionMode::OutputVertices, ExecutionMode::Invocations]
            .map(|mode| demands.mode(mode).unwrap_or(0));
        let most = [
            limits.max_geometry_output_vertices,
            limits.max_geometry_shader_invocations,
            limits.max_geometry_total_output_components,
        ];
        let fits = within([vertices, invocations, vertices.saturating_mul(outputs)], most);
        require(fits, "so much output of a geometry shader")
    }
}
