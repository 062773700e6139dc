//! The objects of one dispatch, with its buffers and images.

use std::ptr::NonNull;

use ash::prelude::VkResult;
use ash::{Device, vk};

use super::Vulkan;
use crate::image::Image;

type Destroy<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>);

/// Owns objects, and destroys them in reverse order once the device is idle.
pub(super) struct Objects<'a> {
    pub(super) vulkan: &'a Vulkan,
    /// Whether the queue may be using them. A device that only compiles crashes if it is waited for.
    pub(super) are_submitted: bool,
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

/// A buffer that stays mapped for as long as its [`Objects`] live.
pub(super) struct Buffer {
    pub(super) handle: vk::Buffer,
    pub(super) bytes: NonNull<[u8]>,
}

pub(super) struct StorageImage {
    pub(super) handle: vk::Image,
    pub(super) view: vk::ImageView,
    pub(super) extent: vk::Extent3D,
    /// Its texels pass through this in both directions.
    pub(super) staging: Buffer,
}

pub(super) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

impl Vulkan {
    /// Whether the device can store to such an image.
    pub(super) fn supports(&self, image: &Image) -> bool {
        let Vulkan { instance, physical, properties, .. } = self;
        // SAFETY: the device is the instance's own.
        let format = unsafe {
            instance.get_physical_device_format_properties(*physical, image.format.vulkan)
        };
        format.optimal_tiling_features.contains(vk::FormatFeatureFlags::STORAGE_IMAGE)
            && image.size.iter().all(|&size| size <= properties.limits.max_image_dimension2_d)
    }
}

impl<'a> Objects<'a> {
    pub(super) fn new(vulkan: &'a Vulkan) -> Self {
        Self { vulkan, are_submitted: false, destructors: Vec::new() }
    }

    /// Takes over a new object.
    ///
    /// # Safety
    /// `object` must be of this device, and must be destroyed by nothing else.
    pub(super) unsafe fn own<T: Copy + 'a>(&mut self, object: T, destroy: Destroy<T>) -> T {
        let device = &self.vulkan.device;
        // SAFETY: this runs once, with the device idle, after what was made from the object.
        self.destructors.push(Box::new(move || unsafe { destroy(device, object, None) }));
        object
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let Vulkan { instance, device, physical, .. } = self.vulkan;
        // SAFETY: the device is the instance's own.
        let memory = unsafe { instance.get_physical_device_memory_properties(*physical) };
        let fits = |index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[*index as usize].property_flags.contains(flags)
        };
        let index = (0..memory.memory_type_count).find(fits);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index.ok_or(vk::Result::ERROR_FEATURE_NOT_PRESENT)?);
        // SAFETY: the type is one of the device's, and the memory is new.
        Ok(unsafe { self.own(device.allocate_memory(&info, None)?, Device::free_memory) })
    }

    /// A copy of `contents`, for any use.
    pub(super) fn buffer(&mut self, contents: &[u8]) -> VkResult<Buffer> {
        use vk::{BufferUsageFlags as Use, MemoryPropertyFlags as Memory};
        let device = &self.vulkan.device;
        let usage =
            Use::STORAGE_BUFFER | Use::UNIFORM_BUFFER | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(contents.len().max(4) as u64).usage(usage);
        // SAFETY: the size is not zero, and the buffer is new.
        let handle =
            unsafe { self.own(device.create_buffer(&info, None)?, Device::destroy_buffer) };
        // SAFETY: the buffer is alive.
        let needs = unsafe { device.get_buffer_memory_requirements(handle) };
        let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        // SAFETY: the memory is new, visible to the host, and as the buffer needs it.
        let mapped = unsafe {
            device.bind_buffer_memory(handle, memory, 0)?;
            device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?
        };
        let start = NonNull::new(mapped.cast::<u8>()).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
        // SAFETY: the mapping is new, and no smaller than the contents.
        unsafe { start.as_ptr().copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(Buffer { handle, bytes: NonNull::slice_from_raw_parts(start, contents.len()) })
    }

    /// An image that the device [supports](Vulkan::supports), with its texels still to be copied in.
    pub(super) fn image(&mut self, image: &Image) -> VkResult<StorageImage> {
        use vk::ImageUsageFlags as Use;
        let device = &self.vulkan.device;
        let extent = vk::Extent3D { width: image.size[0], height: image.size[1], depth: 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(image.format.vulkan)
            .extent(extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Use::STORAGE | Use::TRANSFER_SRC | Use::TRANSFER_DST);
        // SAFETY: the device supports the format and the size, and the image is new.
        let handle = unsafe { self.own(device.create_image(&info, None)?, Device::destroy_image) };
        // SAFETY: the image is alive.
        let needs = unsafe { device.get_image_memory_requirements(handle) };
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::empty())?;
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(image.format.vulkan)
            .subresource_range(WHOLE_IMAGE);
        // SAFETY: the memory is new and as the image needs it, and the view is new.
        let view = unsafe {
            device.bind_image_memory(handle, memory, 0)?;
            self.own(device.create_image_view(&info, None)?, Device::destroy_image_view)
        };
        Ok(StorageImage { handle, view, extent, staging: self.buffer(&image.bytes)? })
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        if self.are_submitted {
            // SAFETY: the device is alive. It fails only if it is lost, and then it is idle.
            let _ = unsafe { self.vulkan.device.device_wait_idle() };
        }
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
