//! The pictures that no copy can fill: texel buffers and multisampled images.

use ash::Device;
use ash::prelude::VkResult;
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Use};
use shakedown_test_files::{Rect, Stop};

use super::canvas::framebuffer;
use super::images::{Picture, layout_for};
use super::objects::{Buffer, Objects};
use super::{Vulkan, require};

/// A copy of a [`Picture`] on the device, as a texel buffer.
pub(super) struct TexelBuffer {
    pub(super) buffer: Buffer,
    pub(super) view: vk::BufferView,
}

/// A render pass that fills a multisampled image, and leaves it as a colour attachment.
pub(super) struct Filling {
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    extent: vk::Extent2D,
    /// The bits of each texel, row by row.
    texels: Vec<[u32; 4]>,
}

impl Vulkan {
    /// Skips a picture that the device cannot have as a texel buffer for this use.
    pub(super) fn check_texel_buffer(&self, picture: &Picture, usage: Use) -> Result<(), Stop> {
        let uses =
            [(Use::SAMPLED, Can::UNIFORM_TEXEL_BUFFER), (Use::STORAGE, Can::STORAGE_TEXEL_BUFFER)];
        let has = self.format_properties(picture.format).buffer_features;
        let fits = uses.into_iter().all(|(it, needed)| !usage.contains(it) || has.contains(needed))
            && picture.texture.width <= self.properties.limits.max_texel_buffer_elements;
        require(fits, "a texel buffer of this format and size")
    }
}

impl Objects<'_> {
    /// Of a picture that has been [checked](Vulkan::check_texel_buffer).
    pub(super) fn texel_buffer(&mut self, picture: &Picture, usage: Use) -> VkResult<TexelBuffer> {
        use vk::BufferUsageFlags as Flags;
        let flag = |it: Use, flag: Flags| if usage.contains(it) { flag } else { Flags::empty() };
        let flags = flag(Use::SAMPLED, Flags::UNIFORM_TEXEL_BUFFER)
            | flag(Use::STORAGE, Flags::STORAGE_TEXEL_BUFFER);
        let buffer = self.buffer_for(&picture.bytes, flags)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(buffer.handle)
            .format(picture.format)
            .range(picture.span([0; 3], picture.texture.width).end as u64);
        // SAFETY: the buffer has these texels, and the device supports their format.
        let view = unsafe {
            self.make(|it| it.create_buffer_view(&info, None), Device::destroy_buffer_view)
        }?;
        Ok(TexelBuffer { buffer, view })
    }

    /// `view` is that of the picture's image.
    pub(super) fn filling(&mut self, picture: &Picture, view: vk::ImageView) -> VkResult<Filling> {
        let attachment = [vk::AttachmentDescription::default()
            .format(picture.format)
            .samples(picture.samples())
            .load_op(vk::AttachmentLoadOp::DONT_CARE)
            .store_op(vk::AttachmentStoreOp::STORE)
            .final_layout(layout_for(Use::COLOR_ATTACHMENT))];
        let color = [vk::AttachmentReference::default().layout(layout_for(Use::COLOR_ATTACHMENT))];
        let subpass = [vk::SubpassDescription::default().color_attachments(&color)];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachment).subpasses(&subpass);
        // SAFETY: `info` borrows what it points to.
        let pass = unsafe {
            self.make(|it| it.create_render_pass(&info, None), Device::destroy_render_pass)
        }?;
        let extent = vk::Extent2D { width: picture.texture.width, height: picture.texture.height };
        let texels = picture.texture.texels(0).map(|texel| texel.map(|it| it.to_bits() as u32));
        let framebuffer = framebuffer(self, pass, &[view], extent)?;
        Ok(Filling { pass, framebuffer, extent, texels: texels.collect() })
    }
}

impl Filling {
    /// It clears one texel after the other.
    ///
    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub(super) unsafe fn record(&self, device: &Device, commands: vk::CommandBuffer) {
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass)
            .framebuffer(self.framebuffer)
            .render_area(self.extent.into());
        let positions = Rect::whole([self.extent.width, self.extent.height]).positions();
        // SAFETY: as the caller promises, and each texel lies in the framebuffer.
        unsafe {
            device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            for ([x, y], &uint32) in positions.zip(&self.texels) {
                let value = vk::ClearAttachment::default()
                    .aspect_mask(vk::ImageAspectFlags::COLOR)
                    .clear_value(vk::ClearValue { color: vk::ClearColorValue { uint32 } });
                let offset = vk::Offset2D { x: x.cast_signed(), y: y.cast_signed() };
                let rect = vk::Rect2D { offset, extent: vk::Extent2D { width: 1, height: 1 } };
                let rect = vk::ClearRect::default().rect(rect).layer_count(1);
                device.cmd_clear_attachments(commands, &[value], &[rect]);
            }
            device.cmd_end_render_pass(commands);
        }
    }
}
