//! Builds a compute pipeline, and runs it once.

use std::collections::BTreeMap;
use std::slice;

use ash::prelude::VkResult;
use ash::vk::DescriptorType as Kind;
use ash::{Device, vk};
use shakedown_test_files::Stop;
use shakedown_verdict::Step;

use super::Vulkan;
use super::errors::AbortOnError;
use super::module::{require, within};
use super::resources::{Buffer, Objects, StorageImage, WHOLE_IMAGE};
use crate::{Fault, Memory};

/// All that a module declares. It is in descriptor set 0, and no two share a binding.
/// An array of blocks has one binding, and takes the script's buffers from that number on.
pub struct Bindings {
    /// The contents of each element of each uniform block.
    pub uniform_blocks: BTreeMap<u32, Vec<Vec<u8>>>,
    /// The least size of each element of each storage block.
    pub storage_blocks: BTreeMap<u32, Vec<u32>>,
    pub images: Vec<u32>,
}

/// What is bound for one dispatch.
#[derive(Default)]
struct Bound {
    buffers: Vec<(u32, Kind, Vec<Buffer>)>,
    images: Vec<(u32, StorageImage)>,
}

impl Vulkan {
    /// Whether the device has all that a dispatch needs.
    pub fn check(
        &self,
        module: &[u32],
        bindings: &Bindings,
        groups: [u32; 3],
        memory: &Memory,
    ) -> Result<(), Stop> {
        self.check_pipeline(module, bindings)?;
        let most = self.properties.limits.max_compute_work_group_count;
        require(within(groups, most), "so many work groups")?;
        bindings.images.iter().try_for_each(|unit| match memory.images.get(unit) {
            Some(image) => require(self.supports(image), "an image of this format and size"),
            None => Err(Stop::Unsupported(format!("an image with no texture on its unit {unit}"))),
        })
    }

    /// Whether the device has all that a pipeline needs.
    pub fn check_pipeline(&self, module: &[u32], bindings: &Bindings) -> Result<(), Stop> {
        self.check_module(module)?;
        self.check_limits(bindings)
    }

    /// Makes a pipeline of a valid module, and runs nothing. The arguments must have passed
    /// [`check_pipeline`](Self::check_pipeline).
    ///
    /// If the driver's compiler reports an error, this prints it and aborts the process.
    pub fn create_pipeline(&self, module: &[u32], bindings: &Bindings) -> Result<(), Fault> {
        let other = |error| fault(error, Fault::Other);
        let mut objects = Objects::new(self);
        let (_, layout) = lay_out(&mut objects, bindings).map_err(other)?;
        let _listener = AbortOnError::new(&self.instance).map_err(other)?;
        let pipeline = compile(&mut objects, module, layout);
        pipeline.map(drop).map_err(|error| fault(error, Fault::NoPipeline))
    }

    /// Runs the entry point `main` of a valid module on `memory`, and waits for it. The arguments
    /// must have passed [`check`](Self::check). `step` hears of each step before it begins.
    pub fn dispatch(
        &self,
        module: &[u32],
        bindings: &Bindings,
        groups: [u32; 3],
        memory: &mut Memory,
        step: &mut dyn FnMut(&Step),
    ) -> Result<(), Fault> {
        let other = |error| fault(error, Fault::Other);
        let mut objects = Objects::new(self);
        step(&Step::VulkanPipeline);
        let (set_layout, layout) = lay_out(&mut objects, bindings).map_err(other)?;
        let pipeline = compile(&mut objects, module, layout);
        let pipeline = pipeline.map_err(|error| fault(error, Fault::NoPipeline))?;
        step(&Step::VulkanResources);
        let bound = bind(&mut objects, bindings, memory).map_err(other)?;
        let set = describe(&mut objects, bindings, &bound, set_layout).map_err(other)?;
        step(&Step::VulkanRun);
        submit(&mut objects, &bound, (pipeline, layout, set), groups).map_err(other)?;
        // SAFETY: `objects` keeps each buffer mapped, and the device is done with it.
        let read =
            |from: &Buffer, to: &mut Vec<u8>| to.copy_from_slice(unsafe { from.bytes.as_ref() });
        for (first, _, buffers) in bound.buffers.iter().filter(|it| it.1 == Kind::STORAGE_BUFFER) {
            for (binding, buffer) in (*first..).zip(buffers) {
                memory.buffers.entry(binding).and_modify(|bytes| read(buffer, bytes));
            }
        }
        for (unit, image) in &bound.images {
            memory.images.entry(*unit).and_modify(|it| read(&image.staging, &mut it.bytes));
        }
        Ok(())
    }

    fn check_limits(
        &self,
        Bindings { uniform_blocks, storage_blocks, images }: &Bindings,
    ) -> Result<(), Stop> {
        let limits = &self.properties.limits;
        let uniform_blocks = || uniform_blocks.values().flatten();
        let storage_blocks = || storage_blocks.values().flatten();
        let counts =
            [uniform_blocks().count(), storage_blocks().count(), images.len()].map(|it| it as u32);
        let most = [
            limits.max_per_stage_descriptor_uniform_buffers,
            limits.max_per_stage_descriptor_storage_buffers,
            limits.max_per_stage_descriptor_storage_images,
        ];
        require(within(counts, most), "so many blocks or images")?;
        let fits = |block: &Vec<u8>| block.len() <= limits.max_uniform_buffer_range as usize;
        require(uniform_blocks().all(fits), "so large a uniform block")?;
        let fits = |&size: &u32| size <= limits.max_storage_buffer_range;
        require(storage_blocks().all(fits), "so large a storage block")
    }
}

/// `otherwise` is for the errors that say nothing of the device's state.
fn fault(error: vk::Result, otherwise: fn(String) -> Fault) -> Fault {
    let kind = match error {
        vk::Result::ERROR_DEVICE_LOST => Fault::Lost,
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_OUT_OF_POOL_MEMORY
        | vk::Result::ERROR_FRAGMENTED_POOL
        | vk::Result::ERROR_MEMORY_MAP_FAILED
        | vk::Result::ERROR_TOO_MANY_OBJECTS => Fault::OutOfMemory,
        _ => otherwise,
    };
    kind(format!("VK_{error:?}"))
}

fn bind(objects: &mut Objects, bindings: &Bindings, memory: &Memory) -> VkResult<Bound> {
    let mut bound = Bound::default();
    for (&binding, elements) in &bindings.uniform_blocks {
        let buffers = elements.iter().map(|bytes| objects.buffer(bytes));
        bound.buffers.push((binding, Kind::UNIFORM_BUFFER, buffers.collect::<Result<_, _>>()?));
    }
    for (&first, sizes) in &bindings.storage_blocks {
        // A script need not make a buffer for a block that is never used.
        let buffers = (first..).zip(sizes).map(|(at, &size)| match memory.buffers.get(&at) {
            Some(bytes) => objects.buffer(bytes),
            None => objects.buffer(&vec![0; size as usize]),
        });
        bound.buffers.push((first, Kind::STORAGE_BUFFER, buffers.collect::<Result<_, _>>()?));
    }
    for unit in &bindings.images {
        bound.images.push((*unit, objects.image(&memory.images[unit])?));
    }
    Ok(bound)
}

impl Bindings {
    /// Each binding with its kind and its number of descriptors.
    fn entries(&self) -> impl Iterator<Item = (u32, Kind, usize)> {
        let uniform =
            self.uniform_blocks.iter().map(|it| (*it.0, Kind::UNIFORM_BUFFER, it.1.len()));
        let storage =
            self.storage_blocks.iter().map(|it| (*it.0, Kind::STORAGE_BUFFER, it.1.len()));
        uniform.chain(storage).chain(self.images.iter().map(|&it| (it, Kind::STORAGE_IMAGE, 1)))
    }
}

/// The layouts of a descriptor set for `bindings`, and of a pipeline that uses it.
fn lay_out(
    objects: &mut Objects,
    bindings: &Bindings,
) -> VkResult<(vk::DescriptorSetLayout, vk::PipelineLayout)> {
    let device = &objects.vulkan.device;
    let entry = |(binding, kind, count)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(kind)
            .descriptor_count(count as u32)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let entries: Vec<_> = bindings.entries().map(entry).collect();
    // SAFETY: each object is new, and each `info` borrows what it points to.
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let set_layout = device.create_descriptor_set_layout(&info, None)?;
        let set_layouts = [objects.own(set_layout, Device::destroy_descriptor_set_layout)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = device.create_pipeline_layout(&info, None)?;
        Ok((set_layout, objects.own(layout, Device::destroy_pipeline_layout)))
    }
}

/// A descriptor set that holds `bound`.
fn describe(
    objects: &mut Objects,
    bindings: &Bindings,
    bound: &Bound,
    layout: vk::DescriptorSetLayout,
) -> VkResult<vk::DescriptorSet> {
    let device = &objects.vulkan.device;
    let descriptor_count = bindings.entries().map(|entry| entry.2 as u32).sum::<u32>().max(1);
    let sizes = [Kind::UNIFORM_BUFFER, Kind::STORAGE_BUFFER, Kind::STORAGE_IMAGE]
        .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
    // SAFETY: the pool is new and has room, and each `info` borrows what it points to.
    let set = unsafe {
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = device.create_descriptor_pool(&info, None)?;
        objects.own(pool, Device::destroy_descriptor_pool);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
        device.allocate_descriptor_sets(&info.set_layouts(&[layout]))?[0]
    };
    let write = |binding, kind, write: vk::WriteDescriptorSet| {
        let write = write.dst_set(set).dst_binding(binding).descriptor_type(kind);
        // SAFETY: the set has this binding with this kind, and what it is given is alive.
        unsafe { device.update_descriptor_sets(&[write], &[]) }
    };
    for (binding, kind, buffers) in &bound.buffers {
        let whole = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
        let info: Vec<_> = buffers.iter().map(|buffer| whole.buffer(buffer.handle)).collect();
        write(*binding, *kind, vk::WriteDescriptorSet::default().buffer_info(&info));
    }
    for (binding, image) in &bound.images {
        let info = vk::DescriptorImageInfo::default().image_view(image.view);
        let info = [info.image_layout(vk::ImageLayout::GENERAL)];
        write(*binding, Kind::STORAGE_IMAGE, vk::WriteDescriptorSet::default().image_info(&info));
    }
    Ok(set)
}

fn compile(
    objects: &mut Objects,
    words: &[u32],
    layout: vk::PipelineLayout,
) -> VkResult<vk::Pipeline> {
    let device = &objects.vulkan.device;
    let info = vk::ShaderModuleCreateInfo::default().code(words);
    // SAFETY: `info` borrows the words, and the module is new.
    let module = unsafe {
        objects.own(device.create_shader_module(&info, None)?, Device::destroy_shader_module)
    };
    let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
    let stage = stage.module(module).name(c"main");
    let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
    // SAFETY: the module and the layout are alive, and the pipeline is new.
    unsafe {
        let made = device.create_compute_pipelines(vk::PipelineCache::null(), &info, None);
        Ok(objects.own(made.map_err(|(_, error)| error)?[0], Device::destroy_pipeline))
    }
}

/// Copies the images in, dispatches, copies them out, and waits.
fn submit(
    objects: &mut Objects,
    bound: &Bound,
    (pipeline, layout, set): (vk::Pipeline, vk::PipelineLayout, vk::DescriptorSet),
    [x, y, z]: [u32; 3],
) -> VkResult<()> {
    let Vulkan { device, queue_family, .. } = objects.vulkan;
    let (general, compute) = (vk::ImageLayout::GENERAL, vk::PipelineBindPoint::COMPUTE);
    let info = vk::CommandPoolCreateInfo::default().queue_family_index(*queue_family);
    // SAFETY: the pool is new, and frees the buffer with itself.
    let commands = unsafe {
        let pool = device.create_command_pool(&info, None)?;
        objects.own(pool, Device::destroy_command_pool);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
        device.allocate_command_buffers(&info.command_buffer_count(1))?[0]
    };
    let images = || bound.images.iter().map(|(_, image)| image);
    let to_general: Vec<_> = images().map(to_general_layout).collect();
    let barrier = |images: &[vk::ImageMemoryBarrier]| {
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(ANY_ACCESS | vk::AccessFlags::HOST_READ)];
        let (from, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        let to = from | vk::PipelineStageFlags::HOST;
        // SAFETY: it is called only while `commands` is being recorded.
        unsafe { device.cmd_pipeline_barrier(commands, from, to, flags, &memory, &[], images) }
    };
    // SAFETY: all that the commands name is alive until the queue is idle, and each staging buffer
    // has the size of its image. Only this thread uses the queue, since `Vulkan` is not `Sync`.
    unsafe {
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        barrier(&to_general);
        for image @ StorageImage { handle, staging, .. } in images() {
            let whole = [whole_copy(image)];
            device.cmd_copy_buffer_to_image(commands, staging.handle, *handle, general, &whole);
        }
        barrier(&[]);
        device.cmd_bind_pipeline(commands, compute, pipeline);
        device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[set], &[]);
        device.cmd_dispatch(commands, x, y, z);
        barrier(&[]);
        for image @ StorageImage { handle, staging, .. } in images() {
            let whole = [whole_copy(image)];
            device.cmd_copy_image_to_buffer(commands, *handle, general, staging.handle, &whole);
        }
        barrier(&[]);
        device.end_command_buffer(commands)?;
        let queue = device.get_device_queue(*queue_family, 0);
        let work = vk::SubmitInfo::default().command_buffers(slice::from_ref(&commands));
        objects.are_submitted = true;
        device.queue_submit(queue, &[work], vk::Fence::null())?;
        device.queue_wait_idle(queue)
    }
}

const ANY_ACCESS: vk::AccessFlags = vk::AccessFlags::from_raw(
    vk::AccessFlags::MEMORY_READ.as_raw() | vk::AccessFlags::MEMORY_WRITE.as_raw(),
);

fn to_general_layout(image: &StorageImage) -> vk::ImageMemoryBarrier<'static> {
    vk::ImageMemoryBarrier::default()
        .image(image.handle)
        .subresource_range(WHOLE_IMAGE)
        .new_layout(vk::ImageLayout::GENERAL)
        .dst_access_mask(ANY_ACCESS)
}

fn whole_copy(image: &StorageImage) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    let copy = vk::BufferImageCopy::default().image_subresource(layers.layer_count(1));
    copy.image_extent(image.extent)
}
