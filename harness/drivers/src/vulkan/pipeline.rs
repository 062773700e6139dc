//! The layout and the stages of a pipeline, and compute pipelines.

use std::ffi::CString;

use ash::prelude::VkResult;
use ash::{Device, vk};
use shakedown_test_files::{Descriptor, DescriptorKind, Module, Stage, Subgroups};

use super::objects::Objects;
use super::{STAGES, VulkanProgram};

/// As in Amber, every stage sees every descriptor and the push constants.
pub(super) const ALL_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;
const WORD: usize = size_of::<u32>();

/// What all the pipelines of a program share.
pub(super) struct Parts {
    /// One for each set up to the last that is bound.
    pub(super) sets: Vec<vk::DescriptorSetLayout>,
    pub(super) layout: vk::PipelineLayout,
    stages: Vec<StageParts>,
}

struct StageParts {
    stage: vk::ShaderStageFlags,
    module: vk::ShaderModule,
    entry_point: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    values: Vec<u8>,
    subgroups: Option<Subgroups>,
}

pub(super) fn descriptor_type(kind: DescriptorKind) -> vk::DescriptorType {
    match kind {
        DescriptorKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        DescriptorKind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        DescriptorKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        DescriptorKind::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
        DescriptorKind::CombinedImageSampler => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        DescriptorKind::InputAttachment => vk::DescriptorType::INPUT_ATTACHMENT,
        DescriptorKind::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        DescriptorKind::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        DescriptorKind::Sampler => vk::DescriptorType::SAMPLER,
    }
}

impl Objects<'_> {
    /// For a program that is within the device's limits.
    pub(super) fn parts(&mut self, program: &VulkanProgram) -> VkResult<Parts> {
        let descriptors = &program.pipeline.descriptors;
        let set_count = descriptors.iter().map(|it| it.set + 1).max().unwrap_or(0);
        let sets = (0..set_count).map(|set| self.set_layout(descriptors, set));
        let sets = sets.collect::<VkResult<Vec<_>>>()?;
        let range = vk::PushConstantRange::default().stage_flags(ALL_STAGES);
        let range = Some(range.size(program.push_constant_size())).filter(|it| it.size > 0);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(range.as_slice());
        // SAFETY: `info` borrows what it points to.
        let layout = unsafe {
            self.make(|it| it.create_pipeline_layout(&info, None), Device::destroy_pipeline_layout)?
        };
        let stages = program.stages.iter().map(|it| self.stage(program, it.0));
        Ok(Parts { sets, layout, stages: stages.collect::<VkResult<_>>()? })
    }

    fn set_layout(&mut self, all: &[Descriptor], set: u32) -> VkResult<vk::DescriptorSetLayout> {
        let entry = |descriptor: &Descriptor| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(descriptor.binding)
                .descriptor_type(descriptor_type(descriptor.kind))
                .descriptor_count(descriptor.elements.len() as u32)
                .stage_flags(match descriptor.kind {
                    DescriptorKind::InputAttachment => vk::ShaderStageFlags::FRAGMENT,
                    _ => ALL_STAGES,
                })
        };
        let entries: Vec<_> = all.iter().filter(|it| it.set == set).map(entry).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let destroy = Device::destroy_descriptor_set_layout;
        // SAFETY: `info` borrows what it points to.
        unsafe { self.make(|it| it.create_descriptor_set_layout(&info, None), destroy) }
    }

    fn stage(&mut self, program: &VulkanProgram, module: &Module) -> VkResult<StageParts> {
        let (mut constants, mut values) = (Vec::new(), Vec::new());
        for given in program.pipeline.specializations_of(module.stage) {
            let entry = vk::SpecializationMapEntry::default().constant_id(given.id);
            constants.push(entry.offset(values.len() as u32).size(WORD));
            values.extend((given.value.to_bits() as u32).to_ne_bytes());
        }
        let info = vk::ShaderModuleCreateInfo::default().code(&module.words);
        Ok(StageParts {
            stage: STAGES.iter().find(|it| it.0 == module.stage).map(|it| it.1).unwrap_or_default(),
            // SAFETY: `info` borrows the words.
            module: unsafe {
                self.make(|it| it.create_shader_module(&info, None), Device::destroy_shader_module)?
            },
            entry_point: CString::new(&*module.entry_point).unwrap_or_default(),
            constants,
            values,
            subgroups: program.subgroups.filter(|_| module.stage == Stage::Compute),
        })
    }

    /// Makes a pipeline with what `create` gives for the stages of `parts`.
    ///
    /// # Safety
    /// `create` must give one new pipeline of the device that it is given.
    pub(super) unsafe fn pipeline(
        &mut self,
        parts: &Parts,
        create: impl FnOnce(&Device, &[vk::PipelineShaderStageCreateInfo]) -> Created,
    ) -> VkResult<vk::Pipeline> {
        let mut extras: Vec<_> = parts.stages.iter().map(StageParts::extras).collect();
        let stages = parts.stages.iter().zip(&mut extras).map(|(stage, (specialization, size))| {
            let mut info = vk::PipelineShaderStageCreateInfo::default()
                .stage(stage.stage)
                .module(stage.module)
                .name(&stage.entry_point);
            if !stage.constants.is_empty() {
                info = info.specialization_info(specialization);
            }
            if stage.subgroups.is_some_and(|it| it.is_full) {
                info = info.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
            }
            size.iter_mut().fold(info, |info, size| info.push_next(size))
        });
        let stages: Vec<_> = stages.collect();
        let make =
            |it: &Device| create(it, &stages).map(|made| made[0]).map_err(|(_, error)| error);
        // SAFETY: as the caller promises.
        unsafe { self.make(make, Device::destroy_pipeline) }
    }

    pub(super) fn compute_pipeline(&mut self, parts: &Parts) -> VkResult<vk::Pipeline> {
        // SAFETY: the module and the layout are alive.
        unsafe {
            self.pipeline(parts, |device, stages| {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]);
                let info = [info.layout(parts.layout)];
                device.create_compute_pipelines(vk::PipelineCache::null(), &info, None)
            })
        }
    }
}

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;
type RequiredSize<'a> = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'a>;

impl StageParts {
    fn extras(&self) -> (vk::SpecializationInfo<'_>, Option<RequiredSize<'_>>) {
        let size = self.subgroups.and_then(|it| it.size);
        (
            vk::SpecializationInfo::default().map_entries(&self.constants).data(&self.values),
            size.map(|size| RequiredSize::default().required_subgroup_size(size)),
        )
    }
}
