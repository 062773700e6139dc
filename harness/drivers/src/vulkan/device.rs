//! Logical devices, one for each set of features that recent cases have needed.

use std::ffi::CString;
use std::ops::Deref;
use std::rc::Rc;

use ash::prelude::VkResult;
use ash::{khr, vk};

use super::Vulkan;
use super::features::Enabled;

/// A software driver starts threads for each.
const MAX_DEVICES: usize = 6;

pub(super) struct Device {
    calls: ash::Device,
    /// If the addresses of buffers come from the extension, and not from Vulkan 1.2.
    addresses: Option<khr::buffer_device_address::Device>,
    enabled: Enabled,
}

impl Vulkan {
    /// One with no other features. So it has no robustness, which applications run without, and
    /// which would hide a wrong address.
    pub(super) fn device(&self, enabled: Enabled) -> VkResult<Rc<Device>> {
        let mut devices = self.devices.borrow_mut();
        let device = match devices.iter().position(|device| device.enabled == enabled) {
            Some(index) => devices.remove(index),
            None => {
                if devices.len() == MAX_DEVICES {
                    devices.remove(0);
                }
                Rc::new(self.create_device(enabled)?)
            }
        };
        devices.push(Rc::clone(&device));
        Ok(device)
    }

    fn create_device(&self, enabled: Enabled) -> VkResult<Device> {
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue.family);
        let queues = [queue.queue_priorities(&[1.0])];
        let names: Vec<_> = enabled.extensions.iter().flat_map(|it| CString::new(&**it)).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&pointers);
        let mut chain = self.offer.chain(&enabled);
        let head = chain.head();
        match self.offer.minor {
            // SAFETY: a chain starts with this structure.
            0 => info.p_enabled_features = unsafe { &raw const (*head).features },
            _ => info.p_next = head.cast(),
        }
        // SAFETY: the queue family, the features and the extensions are the device's own, and all
        // that `info` points to is alive.
        let calls = unsafe { self.instance.create_device(self.physical, &info, None) }?;
        let addresses = (names.iter().any(|name| **name == *khr::buffer_device_address::NAME))
            .then(|| khr::buffer_device_address::Device::new(&self.instance, &calls));
        Ok(Device { calls, addresses, enabled })
    }
}

impl Device {
    pub(super) fn has_addresses(&self) -> bool {
        self.enabled.features.contains("bufferDeviceAddress")
    }

    /// # Safety
    /// It must [have addresses](Self::has_addresses), and `buffer` must be its own and have memory.
    pub(super) unsafe fn address_of(&self, buffer: vk::Buffer) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
        // SAFETY: as the caller promises.
        unsafe {
            match &self.addresses {
                Some(extension) => extension.get_buffer_device_address(&info),
                None => self.calls.get_buffer_device_address(&info),
            }
        }
    }
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.calls
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: whatever owns objects of the device holds the device too.
        unsafe { self.calls.destroy_device(None) }
    }
}
