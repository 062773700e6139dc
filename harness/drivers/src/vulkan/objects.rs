//! The owner of a device's objects, and its buffers.

use std::ptr::NonNull;
use std::rc::Rc;

use ash::prelude::VkResult;
use ash::vk;

use super::Vulkan;
use super::device::Device;

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);
type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Owns objects, and destroys them in reverse order. No work is left on the queue by then.
pub(super) struct Objects<'a> {
    pub(super) vulkan: &'a Vulkan,
    pub(super) device: Rc<Device>,
    destructors: Vec<Destructor>,
}

/// A buffer that stays mapped for as long as its [`Objects`] live.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub(super) handle: vk::Buffer,
    pub(super) bytes: NonNull<[u8]>,
}

impl<'a> Objects<'a> {
    pub(super) fn new(vulkan: &'a Vulkan, device: Rc<Device>) -> Self {
        Self { vulkan, device, destructors: Vec::new() }
    }

    /// An owner of objects that live for less long.
    pub(super) fn temporary(&self) -> Self {
        Self::new(self.vulkan, Rc::clone(&self.device))
    }

    /// Makes an object, and owns it.
    ///
    /// # Safety
    /// `make` must give a new object of the device that it is given, which `destroy` is for.
    pub(super) unsafe fn make<T: Copy + 'static>(
        &mut self,
        make: impl FnOnce(&ash::Device) -> VkResult<T>,
        destroy: Destroy<T>,
    ) -> VkResult<T> {
        let object = make(&self.device)?;
        // SAFETY: this runs once, with the device idle, after what was made from the object.
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        Ok(object)
    }

    pub(super) fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let Vulkan { instance, physical, .. } = self.vulkan;
        // SAFETY: the device is the instance's own.
        let memory = unsafe { instance.get_physical_device_memory_properties(*physical) };
        let fits = |index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[*index as usize].property_flags.contains(flags)
        };
        let index = (0..memory.memory_type_count).find(fits);
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index.ok_or(vk::Result::ERROR_FEATURE_NOT_PRESENT)?);
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if self.device.has_addresses() {
            info = info.push_next(&mut addressed);
        }
        // SAFETY: the type is one of the device's.
        unsafe { self.make(|it| it.allocate_memory(&info, None), ash::Device::free_memory) }
    }

    /// A copy of `contents`, for any use that needs no format.
    pub(super) fn buffer(&mut self, contents: &[u8]) -> VkResult<Buffer> {
        use vk::BufferUsageFlags as Use;
        self.buffer_for(contents, Use::STORAGE_BUFFER | Use::UNIFORM_BUFFER | Use::VERTEX_BUFFER)
    }

    pub(super) fn buffer_for(
        &mut self,
        contents: &[u8],
        mut usage: vk::BufferUsageFlags,
    ) -> VkResult<Buffer> {
        use vk::{BufferUsageFlags as Use, MemoryPropertyFlags as Memory};
        usage |= Use::TRANSFER_SRC | Use::TRANSFER_DST;
        if self.device.has_addresses() {
            usage |= Use::SHADER_DEVICE_ADDRESS;
        }
        let info = vk::BufferCreateInfo::default().size(contents.len().max(1) as u64).usage(usage);
        // SAFETY: the size is not zero.
        let handle =
            unsafe { self.make(|it| it.create_buffer(&info, None), ash::Device::destroy_buffer) }?;
        // SAFETY: the buffer is alive.
        let needs = unsafe { self.device.get_buffer_memory_requirements(handle) };
        let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        // SAFETY: the memory is new, visible to the host, and as the buffer needs it.
        let mapped = unsafe {
            self.device.bind_buffer_memory(handle, memory, 0)?;
            self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?
        };
        let start = NonNull::new(mapped.cast::<u8>()).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
        // SAFETY: the mapping is new, and no smaller than the contents.
        unsafe { start.as_ptr().copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(Buffer { handle, bytes: NonNull::slice_from_raw_parts(start, contents.len()) })
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
    }
}
