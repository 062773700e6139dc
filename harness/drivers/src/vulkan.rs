//! A Vulkan device with a compute queue, and what it supports.

mod dispatch;
mod module;
mod resources;

use std::cell::Cell;
use std::marker::PhantomData;

use ash::vk;

pub use dispatch::Bindings;

/// The newest version whose SPIR-V is taken.
const API_VERSION: u32 = vk::API_VERSION_1_3;

/// The first device that can run compute shaders. The loader's variables choose among several.
pub struct Vulkan {
    device: ash::Device,
    instance: ash::Instance,
    /// It keeps the library loaded.
    _entry: ash::Entry,
    physical: vk::PhysicalDevice,
    queue_family: u32,
    properties: vk::PhysicalDeviceProperties,
    features: vk::PhysicalDeviceFeatures,
    /// Two threads must not use the queue at once.
    _not_sync: PhantomData<Cell<()>>,
}

impl Vulkan {
    /// Opens the device with all its features. An error says what is missing.
    pub fn open() -> Result<Self, String> {
        // SAFETY: the system's loader has the interface that the crate declares for it.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|error| format!("cannot load Vulkan: {error}"))?;
        let application = vk::ApplicationInfo::default().api_version(API_VERSION);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` borrows all that it points to.
        let instance = unsafe { entry.create_instance(&info, None) }
            .map_err(|error| format!("Vulkan has no driver that works: {error:?}"))?;
        // SAFETY: after an error there is no device, and the instance is not used again.
        let destroy = |_: &String| unsafe { instance.destroy_instance(None) };
        Self::on_first_device(entry.clone(), &instance).inspect_err(destroy)
    }

    fn on_first_device(entry: ash::Entry, instance: &ash::Instance) -> Result<Self, String> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let compute_queue = |physical| {
            // SAFETY: the device is the instance's own.
            let queues = unsafe { instance.get_physical_device_queue_family_properties(physical) };
            let family =
                queues.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
            Some((physical, family? as u32))
        };
        let (physical, queue_family) =
            devices.into_iter().find_map(compute_queue).ok_or("Vulkan has no compute device")?;
        // SAFETY: the device is the instance's own.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        // SAFETY: likewise.
        let features = unsafe { instance.get_physical_device_features(physical) };
        // Applications run without it, and it would hide a wrong address.
        let features = features.robust_buffer_access(false);
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
        // SAFETY: the queue family and the features are the device's own.
        let device = unsafe { instance.create_device(physical, &info, None) }
            .map_err(|error| format!("cannot open the Vulkan device: {error:?}"))?;
        let instance = instance.clone();
        Ok(Self {
            device,
            instance,
            _entry: entry,
            physical,
            queue_family,
            properties,
            features,
            _not_sync: PhantomData,
        })
    }

    /// The versions of Vulkan and of the driver, and the device's name.
    pub fn description(&self) -> String {
        let version = self.properties.api_version;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if version >= vk::API_VERSION_1_2 {
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: the device is the instance's own, and its version has both structures.
            unsafe { self.instance.get_physical_device_properties2(self.physical, &mut all) };
        }
        let [driver, device] =
            [driver.driver_info_as_c_str(), self.properties.device_name_as_c_str()]
                .map(|text| text.unwrap_or_default().to_string_lossy());
        let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
        format!("Vulkan {major}.{minor} {driver}, {device}")
    }

    /// Whether shaders may use `double`.
    pub fn has_doubles(&self) -> bool {
        self.features.shader_float64 == vk::TRUE
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: every object of the device is destroyed by the dispatch that made it.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
