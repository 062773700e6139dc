//! A Vulkan device with a compute queue, and what it supports.

mod dispatch;
mod errors;
mod module;
mod resources;

use std::cell::Cell;
use std::env;
use std::marker::PhantomData;
use std::ops::Deref;

use anyhow::{Context, Result, anyhow};
use ash::ext::debug_report;
use ash::vk;

pub use dispatch::Bindings;

use crate::choice;

/// The newest version whose SPIR-V is taken.
const API_VERSION: u32 = vk::API_VERSION_1_3;

/// A device that can run compute shaders.
pub struct Vulkan {
    device: ash::Device,
    instance: Instance,
    physical: vk::PhysicalDevice,
    queue_family: u32,
    properties: vk::PhysicalDeviceProperties,
    features: vk::PhysicalDeviceFeatures,
    /// Two threads must not use the queue at once.
    _not_sync: PhantomData<Cell<()>>,
}

/// The loader, with the drivers that it has found.
struct Instance {
    calls: ash::Instance,
    /// The extension through which a driver tells of errors, if there is one.
    reports: Option<debug_report::Instance>,
    /// It keeps the library loaded.
    _entry: ash::Entry,
}

impl Instance {
    fn open() -> Result<Self> {
        // SAFETY: the system's loader has the interface that the crate declares for it.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|error| anyhow!("cannot load Vulkan: {error}"))?;
        let application = vk::ApplicationInfo::default().api_version(API_VERSION);
        // SAFETY: no layer is named.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) };
        let has_reports = (offered.iter().flatten())
            .any(|it| it.extension_name_as_c_str() == Ok(debug_report::NAME));
        let extensions = Vec::from_iter(has_reports.then_some(debug_report::NAME.as_ptr()));
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&extensions);
        // SAFETY: `info` borrows all that it points to.
        let calls = unsafe { entry.create_instance(&info, None) }
            .map_err(|error| anyhow!("Vulkan has no driver that works: {error:?}"))?;
        let reports = has_reports.then(|| debug_report::Instance::new(&entry, &calls));
        Ok(Self { calls, reports, _entry: entry })
    }

    /// The devices that can run compute shaders, each with the family of such a queue.
    fn devices(&self) -> Result<Vec<(vk::PhysicalDevice, u32)>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { self.enumerate_physical_devices() }
            .map_err(|error| anyhow!("Vulkan lists no device: {error:?}"))?;
        let compute_queue = |physical| {
            // SAFETY: the device is the instance's own.
            let queues = unsafe { self.get_physical_device_queue_family_properties(physical) };
            let family =
                queues.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
            Some((physical, family? as u32))
        };
        Ok(devices.into_iter().filter_map(compute_queue).collect())
    }

    /// That of one of its [devices](Self::devices).
    fn name(&self, physical: vk::PhysicalDevice) -> String {
        // SAFETY: the device is the instance's own.
        let properties = unsafe { self.get_physical_device_properties(physical) };
        properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Deref for Instance {
    type Target = ash::Instance;

    fn deref(&self) -> &ash::Instance {
        &self.calls
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a `Vulkan` destroys its device before its instance is dropped.
        unsafe { self.calls.destroy_instance(None) }
    }
}

impl Vulkan {
    /// A line for each device.
    pub fn list() -> Vec<String> {
        let Ok(instance) = Instance::open() else { return Vec::new() };
        let devices = instance.devices().unwrap_or_default();
        choice::list(devices.into_iter().map(|device| Ok(instance.name(device.0))))
    }

    /// Opens the device that `choice` names, or else the first, with all its features. An error says
    /// what is missing.
    pub fn open(choice: Option<&str>) -> Result<Self> {
        let instance = Instance::open()?;
        let devices = instance.devices()?;
        let &(physical, queue_family) = match choice {
            Some(choice) => choice::choose(&devices, choice, |it| Ok(instance.name(it.0)))?,
            None => devices.first().context("Vulkan has no compute device")?,
        };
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
            .map_err(|error| anyhow!("cannot open the Vulkan device: {error:?}"))?;
        Ok(Self {
            device,
            instance,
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
        let driver = driver.driver_info_as_c_str().unwrap_or_default().to_string_lossy();
        let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
        format!("Vulkan {major}.{minor} {driver}, {}", self.name())
    }

    /// The name of the device.
    pub fn name(&self) -> String {
        self.instance.name(self.physical)
    }

    /// Whether it is RADV's stand-in for a GPU, which compiles, and crashes if it is asked for more.
    pub fn is_null_device(&self) -> bool {
        let name = self.name();
        name.starts_with("Null hardware")
            || name.contains("RADV") && env::var_os("RADV_FORCE_FAMILY").is_some()
    }

    /// How much the `shared` variables of a shader may take.
    pub fn max_shared_bytes(&self) -> u32 {
        self.properties.limits.max_compute_shared_memory_size
    }

    /// Whether shaders may use `double`.
    pub fn has_doubles(&self) -> bool {
        self.features.shader_float64 == vk::TRUE
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: every object of the device is destroyed by the dispatch that made it.
        unsafe { self.device.destroy_device(None) }
    }
}
