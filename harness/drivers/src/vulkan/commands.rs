//! Records one dispatch or draw between the copies of its images, and waits for it.

use std::slice;

use ash::Device;
use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout};

use super::images::Image;
use super::objects::Objects;
use super::pipeline::ALL_STAGES;

const ANY_ACCESS: Access =
    Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw());

pub(super) enum Work {
    Dispatch([u32; 3]),
    Draw {
        pass: vk::RenderPass,
        framebuffer: vk::Framebuffer,
        extent: vk::Extent2D,
        vertex_buffers: Vec<vk::Buffer>,
        first: u32,
        count: u32,
        instances: u32,
    },
}

/// All of its objects are of one device, and fit each other.
pub(super) struct Run<'a> {
    pub(super) pipeline: vk::Pipeline,
    pub(super) layout: vk::PipelineLayout,
    pub(super) sets: Vec<vk::DescriptorSet>,
    pub(super) push_constants: Vec<u8>,
    pub(super) images: Vec<&'a Image>,
    pub(super) work: Work,
}

impl Run<'_> {
    /// The queue is idle when it returns, even with an error.
    pub(super) fn submit(&self, objects: &mut Objects) -> VkResult<()> {
        let family = objects.vulkan.queue.family;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: the pool frees the buffer with itself, and all that the commands name is alive until
        // the queue is idle. Only this thread uses the queue, since `Vulkan` is not `Sync`.
        unsafe {
            let pool = objects
                .make(|it| it.create_command_pool(&info, None), Device::destroy_command_pool)?;
            let device: &Device = &objects.device;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let commands = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            self.record(device, commands);
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(family, 0);
            let work = vk::SubmitInfo::default().command_buffers(slice::from_ref(&commands));
            let submitted = device.queue_submit(queue, &[work], vk::Fence::null());
            // If this fails too, the device is lost, and so idle.
            submitted.and_then(|()| device.queue_wait_idle(queue)).inspect_err(|_| {
                let _ = device.device_wait_idle();
            })
        }
    }

    /// # Safety
    /// `commands` must be recording.
    unsafe fn record(&self, device: &Device, commands: vk::CommandBuffer) {
        let barrier = |images: Vec<vk::ImageMemoryBarrier>| {
            let memory = [vk::MemoryBarrier::default()
                .src_access_mask(Access::MEMORY_WRITE)
                .dst_access_mask(ANY_ACCESS | Access::HOST_READ)];
            let (from, flags) =
                (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
            let to = from | vk::PipelineStageFlags::HOST;
            // SAFETY: as the caller promises.
            unsafe { device.cmd_pipeline_barrier(commands, from, to, flags, &memory, &[], &images) }
        };
        let all = || self.images.iter().copied();
        let copied = || all().filter(|image| image.filling.is_none());
        let written = || all().filter(|image| image.is_written);
        let (filled, read) = (Layout::TRANSFER_DST_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL);
        // SAFETY: likewise, and each staging buffer has all the levels of its image.
        unsafe {
            barrier(copied().map(|it| transition(it, Layout::UNDEFINED, filled)).collect());
            for Image { handle, staging, copies, .. } in copied() {
                device.cmd_copy_buffer_to_image(commands, staging.handle, *handle, filled, copies);
            }
            all().flat_map(|it| &it.filling).for_each(|filling| filling.record(device, commands));
            let before = |it: &Image| {
                it.filling.as_ref().map_or(filled, |_| Layout::COLOR_ATTACHMENT_OPTIMAL)
            };
            barrier(all().map(|it| transition(it, before(it), it.layout)).collect());
            self.record_work(device, commands);
            barrier(written().map(|it| transition(it, it.layout, read)).collect());
            for Image { handle, staging, copies, .. } in written() {
                device.cmd_copy_image_to_buffer(commands, *handle, read, staging.handle, copies);
            }
            barrier(Vec::new());
        }
    }

    /// # Safety
    /// `commands` must be recording.
    unsafe fn record_work(&self, device: &Device, commands: vk::CommandBuffer) {
        let point = match self.work {
            Work::Dispatch(_) => vk::PipelineBindPoint::COMPUTE,
            Work::Draw { .. } => vk::PipelineBindPoint::GRAPHICS,
        };
        // SAFETY: as the caller promises.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            if !self.sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets, &[]);
            }
            if !self.push_constants.is_empty() {
                device.cmd_push_constants(
                    commands,
                    self.layout,
                    ALL_STAGES,
                    0,
                    &self.push_constants,
                );
            }
            match self.work {
                Work::Dispatch([x, y, z]) => device.cmd_dispatch(commands, x, y, z),
                Work::Draw {
                    pass,
                    framebuffer,
                    extent,
                    ref vertex_buffers,
                    first,
                    count,
                    instances,
                } => {
                    let info = vk::RenderPassBeginInfo::default()
                        .render_pass(pass)
                        .framebuffer(framebuffer)
                        .render_area(extent.into());
                    device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
                    for (binding, &buffer) in (0..).zip(vertex_buffers) {
                        device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[0]);
                    }
                    device.cmd_draw(commands, count, instances, first, 0);
                    device.cmd_end_render_pass(commands);
                }
            }
        }
    }
}

fn transition(image: &Image, from: Layout, to: Layout) -> vk::ImageMemoryBarrier<'static> {
    vk::ImageMemoryBarrier::default()
        .image(image.handle)
        .subresource_range(image.whole)
        .old_layout(from)
        .new_layout(to)
        .src_access_mask(Access::MEMORY_WRITE)
        .dst_access_mask(ANY_ACCESS)
}
