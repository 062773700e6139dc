//! The descriptor sets of one run. Only what a shader uses is written, so a script need not make
//! the rest.

use std::collections::BTreeMap;

use ash::prelude::VkResult;
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Use};
use shakedown_test_files::{Descriptor, DescriptorKind as Kind, DrawState, Sampling, Stop};

use super::images::{Image, Picture};
use super::module::Resource;
use super::objects::Objects;
use super::pipeline::{Parts, descriptor_type};
use super::unsampled::TexelBuffer;
use super::{VulkanMachine, VulkanProgram, bad_script, fit, require, sampler};

/// Some devices state no limit on the index of an input attachment.
const MAX_INPUTS: u32 = 64;

impl VulkanProgram<'_> {
    /// Each comes once for each variable that uses it.
    fn used(&self) -> impl Iterator<Item = (&Resource, &Descriptor)> {
        let resources = self.stages.iter().flat_map(|it| &it.1.resources);
        resources.filter_map(|it| Some((it, self.pipeline.descriptor(it.set, it.binding)?)))
    }

    /// That of one element, if it has one.
    fn sampling(&self, descriptor: &Descriptor, element: u32) -> Option<&Sampling> {
        let index = if descriptor.kind == Kind::Sampler { element } else { descriptor.sampler? };
        self.pipeline.samplers.get(index as usize)
    }
}

impl VulkanMachine<'_> {
    /// Checks all that the shaders use, and returns what the image on each unit is used for.
    /// `size` is that of the framebuffer.
    pub(super) fn gather(
        &mut self,
        state: &DrawState,
        size: [u32; 2],
    ) -> Result<BTreeMap<u32, Use>, Stop> {
        let (program, vulkan) = (self.program, self.objects.vulkan);
        let mut uses = BTreeMap::<_, Use>::new();
        for (resource, descriptor) in program.used() {
            for &element in &descriptor.elements {
                let sampling = program.sampling(descriptor, element);
                if let Kind::Sampler | Kind::CombinedImageSampler = descriptor.kind {
                    let sampling =
                        sampling.ok_or_else(|| bad_script("a sampler is missing".into()))?;
                    require(sampler::border(sampling).is_some(), "a border of this colour")?;
                }
                let wanted = match descriptor.kind {
                    Kind::StorageImage | Kind::StorageTexelBuffer => Use::STORAGE,
                    Kind::InputAttachment => Use::INPUT_ATTACHMENT,
                    Kind::SampledImage | Kind::CombinedImageSampler | Kind::UniformTexelBuffer => {
                        Use::SAMPLED
                    }
                    kind => {
                        self.check_buffer(kind, element)?;
                        continue;
                    }
                };
                let usage = uses.entry(element).or_default();
                *usage |= wanted;
                if usage.contains(Use::INPUT_ATTACHMENT) && *usage != Use::INPUT_ATTACHMENT {
                    return Err(Stop::Unsupported("an input attachment with another use".into()));
                }
                // A sampler that is bound apart may meet any image.
                let all = &program.pipeline.samplers;
                let is_linear =
                    sampling.map_or(all.iter().any(sampler::is_linear), sampler::is_linear);
                let texture = &self.picture(element, state)?.texture;
                resource.image.iter().try_for_each(|it| fit::check_image(it, texture))?;
                if let Some(texture) =
                    state.texture(element).filter(|_| wanted == Use::INPUT_ATTACHMENT)
                {
                    if state.is_overwritten(element, texture) {
                        return Err(Stop::Unsupported(
                            "an input attachment that is written to".into(),
                        ));
                    }
                    self.pictures.insert(element, Picture::tiled(texture, size)?);
                }
                let picture = &self.pictures[&element];
                if descriptor.kind.is_texel_buffer() {
                    vulkan.check_texel_buffer(picture, *usage)?;
                    continue;
                }
                let format = &picture.texture.format;
                let is_linear = is_linear && picture.texture.target.is_sampled();
                let more = match is_linear && wanted == Use::SAMPLED && format.kind().is_floating()
                {
                    true => Can::SAMPLED_IMAGE_FILTER_LINEAR,
                    false => Can::empty(),
                };
                vulkan.check_image(picture, *usage, more)?;
            }
        }
        Ok(uses)
    }

    /// The unit of each input attachment that is used, by its index.
    pub(super) fn input_attachments(&self) -> Result<Vec<Option<u32>>, Stop> {
        let most = self.objects.vulkan.properties.limits.max_per_stage_descriptor_input_attachments;
        let mut units = Vec::new();
        for (resource, descriptor) in
            self.program.used().filter(|it| it.1.kind == Kind::InputAttachment)
        {
            for (index, &unit) in (resource.attachment_index as usize..).zip(&descriptor.elements) {
                require(index < most.min(MAX_INPUTS) as usize, "so many input attachments")?;
                units.resize(units.len().max(index + 1), None);
                if *units[index].get_or_insert(unit) != unit {
                    return Err(bad_script(format!("two images are the input attachment {index}")));
                }
            }
        }
        Ok(units)
    }

    fn check_buffer(&self, kind: Kind, number: u32) -> Result<(), Stop> {
        let limits = &self.objects.vulkan.properties.limits;
        let (most, what) = match kind {
            Kind::UniformBuffer => (limits.max_uniform_buffer_range, "so large a uniform block"),
            Kind::StorageBuffer => (limits.max_storage_buffer_range, "so large a storage block"),
            _ => return Ok(()),
        };
        let missing =
            || bad_script(format!("a shader uses the buffer {number}, which is not made"));
        let size = self.buffers.get(&number).ok_or_else(missing)?.len();
        require(size <= most as usize, what)
    }

    /// What the texture on `unit` holds by now.
    fn picture(&mut self, unit: u32, state: &DrawState) -> Result<&Picture, Stop> {
        let missing = || Stop::Unsupported(format!("an image with no texture on its unit {unit}"));
        let texture = state.texture(unit).ok_or_else(missing)?;
        let is_storage =
            |it: &Descriptor| it.kind.is_storage_texture() && it.elements.contains(&unit);
        if state.overwritten_units.contains(&unit) {
            if !self.program.pipeline.descriptors.iter().any(is_storage) {
                return Err(Stop::Unsupported("sampling a texture that has been drawn to".into()));
            }
        } else if self.pictures.get(&unit).is_none_or(|it| it.texture != *texture) {
            self.pictures.insert(unit, Picture::new(texture)?);
        }
        self.pictures.get(&unit).ok_or_else(missing)
    }

    /// New sets, with the buffers and the pictures that have been [gathered](Self::gather).
    pub(super) fn describe(
        &mut self,
        objects: &mut Objects,
        parts: &Parts,
        images: &BTreeMap<u32, Image>,
        texel_buffers: &BTreeMap<u32, TexelBuffer>,
    ) -> VkResult<Vec<vk::DescriptorSet>> {
        let program = self.program;
        let sets = allocate_sets(objects, parts, &program.pipeline.descriptors)?;
        for (_, descriptor) in program.used() {
            let (mut buffers, mut texels, mut views) = (Vec::new(), Vec::new(), Vec::new());
            for &element in &descriptor.elements {
                if let Kind::UniformBuffer | Kind::StorageBuffer = descriptor.kind {
                    let whole = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
                    buffers.push(whole.buffer(self.twin(element)?.handle));
                    continue;
                }
                if descriptor.kind.is_texel_buffer() {
                    texels.push(texel_buffers[&element].view);
                    continue;
                }
                let mut info = vk::DescriptorImageInfo::default();
                if let Some(sampling) = program.sampling(descriptor, element) {
                    info = info.sampler(objects.sampler(sampling)?);
                }
                if descriptor.kind != Kind::Sampler {
                    info = info
                        .image_view(images[&element].view)
                        .image_layout(images[&element].layout);
                }
                views.push(info);
            }
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[descriptor.set as usize])
                .dst_binding(descriptor.binding)
                .descriptor_type(descriptor_type(descriptor.kind));
            let write = if descriptor.kind.is_texel_buffer() {
                write.texel_buffer_view(&texels)
            } else if views.is_empty() {
                write.buffer_info(&buffers)
            } else {
                write.image_info(&views)
            };
            // SAFETY: the set has this binding with this kind, and what it is given is alive.
            unsafe { objects.device.update_descriptor_sets(&[write], &[]) }
        }
        Ok(sets)
    }
}

fn allocate_sets(
    objects: &mut Objects,
    parts: &Parts,
    descriptors: &[Descriptor],
) -> VkResult<Vec<vk::DescriptorSet>> {
    if parts.sets.is_empty() {
        return Ok(Vec::new());
    }
    let size = |it: &Descriptor| vk::DescriptorPoolSize {
        ty: descriptor_type(it.kind),
        descriptor_count: it.elements.len().max(1) as u32,
    };
    let sizes: Vec<_> = descriptors.iter().map(size).collect();
    let info = vk::DescriptorPoolCreateInfo::default()
        .max_sets(parts.sets.len() as u32)
        .pool_sizes(&sizes);
    // SAFETY: the pool is new and has room, and each `info` borrows what it points to.
    unsafe {
        let destroy = ash::Device::destroy_descriptor_pool;
        let pool = objects.make(|it| it.create_descriptor_pool(&info, None), destroy)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
        objects.device.allocate_descriptor_sets(&info.set_layouts(&parts.sets))
    }
}
