//! Writes how a Vulkan program meets the resources of its script.

use shakedown_generate as generate;
use shakedown_generate::Interface;
use shakedown_syntax::VulkanVersion;
use shakedown_test_files::{
    Descriptor, DescriptorKind, DeviceNeed, Pipeline, Specialization, Subgroups,
};

use super::script::{scalar, stage};
use super::textures::sampling;

pub(super) fn pipeline(interface: &Interface) -> Pipeline {
    let specialization = |it: &generate::Specialization| Specialization {
        stage: stage(it.stage),
        id: it.id,
        value: scalar(it.value),
    };
    Pipeline {
        version: match interface.vulkan_minor {
            0 => VulkanVersion::V1_0,
            1 => VulkanVersion::V1_1,
            2 => VulkanVersion::V1_2,
            _ => VulkanVersion::V1_3,
        },
        needs: interface.needs.iter().copied().map(need).collect(),
        descriptors: interface.descriptors.iter().map(descriptor).collect(),
        push_constants: interface.push_constants,
        specializations: interface.specializations.iter().map(specialization).collect(),
        subgroups: interface.subgroup_size.map(|it| Subgroups { size: Some(it), is_full: true }),
        samplers: interface.textures.iter().map(sampling).collect(),
        ..Pipeline::default()
    }
}

fn need(need: generate::DeviceNeed) -> DeviceNeed {
    match need {
        generate::DeviceNeed::Feature(name) => DeviceNeed::Feature(name.into()),
        generate::DeviceNeed::Extension(name) => DeviceNeed::Extension(name.into()),
    }
}

fn descriptor(descriptor: &generate::Descriptor) -> Descriptor {
    let generate::Slot { set, binding } = descriptor.slot;
    let mut sampler = None;
    let kind = match descriptor.kind {
        generate::DescriptorKind::UniformBuffer => DescriptorKind::UniformBuffer,
        generate::DescriptorKind::StorageBuffer => DescriptorKind::StorageBuffer,
        generate::DescriptorKind::StorageImage => DescriptorKind::StorageImage,
        generate::DescriptorKind::SampledImage => DescriptorKind::SampledImage,
        generate::DescriptorKind::Sampler => DescriptorKind::Sampler,
        generate::DescriptorKind::CombinedImageSampler { sampler: index } => {
            sampler = Some(index);
            DescriptorKind::CombinedImageSampler
        }
    };
    Descriptor { set, binding, kind, elements: descriptor.elements.clone(), sampler }
}
