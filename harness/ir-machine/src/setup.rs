//! Puts the pipeline of a Vulkan case in the interpreter's terms.

use shakedown_ir::interp::Setup;
use shakedown_ir::{Stage, Storage};
use shakedown_test_files::{DescriptorKind, Pipeline};

/// The id and the bits of each value that `pipeline` gives to a constant of `stage`.
pub fn specializations(pipeline: &Pipeline, stage: Stage) -> Vec<(u32, u32)> {
    pipeline.specializations_of(stage.into()).map(|it| (it.id, it.value.to_bits() as u32)).collect()
}

pub(crate) fn setup(pipeline: &Pipeline, stage: Stage) -> Setup {
    let mut setup = Setup {
        push_constants: pipeline.push_constants,
        specializations: specializations(pipeline, stage),
        subgroup_size: pipeline.subgroup_size(),
        ..Setup::default()
    };
    for descriptor in &pipeline.descriptors {
        let (key, elements) = ((descriptor.set, descriptor.binding), &descriptor.elements);
        match descriptor.kind {
            DescriptorKind::UniformBuffer => {
                setup.buffer_kinds.insert(key, Storage::UniformBlock);
                setup.buffers.insert(key, elements.clone())
            }
            DescriptorKind::StorageBuffer => {
                setup.buffer_kinds.insert(key, Storage::BufferBlock);
                setup.buffers.insert(key, elements.clone())
            }
            DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer => {
                setup.handles.insert(key, elements.clone())
            }
            DescriptorKind::SampledImage
            | DescriptorKind::CombinedImageSampler
            | DescriptorKind::Sampler
            | DescriptorKind::InputAttachment
            | DescriptorKind::UniformTexelBuffer => {
                setup.handles.insert(key, (0..).map_while(|at| descriptor.handle(at)).collect())
            }
        };
    }
    setup
}
