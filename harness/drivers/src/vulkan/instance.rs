//! The loader, and the devices that it lists.

use std::ops::Deref;

use anyhow::{Result, anyhow};
use ash::ext::debug_report;
use ash::vk;

/// The newest version that is asked for. What a later one adds is reached by its extensions.
pub(super) const API_VERSION: u32 = vk::API_VERSION_1_3;

#[derive(Clone, Copy)]
pub(super) struct Queue {
    pub(super) family: u32,
    pub(super) draws: bool,
}

/// The loader, with the drivers that it has found.
pub(super) struct Instance {
    calls: ash::Instance,
    /// The extension through which a driver tells of errors, if there is one.
    pub(super) reports: Option<debug_report::Instance>,
    /// It keeps the library loaded.
    _entry: ash::Entry,
}

impl Instance {
    pub(super) fn open() -> Result<Self> {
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

    /// The devices that can run compute shaders, each with such a queue.
    pub(super) fn devices(&self) -> Result<Vec<(vk::PhysicalDevice, Queue)>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { self.enumerate_physical_devices() }
            .map_err(|error| anyhow!("Vulkan lists no device: {error:?}"))?;
        let compute_queue = |physical| {
            // SAFETY: the device is the instance's own.
            let queues = unsafe { self.get_physical_device_queue_family_properties(physical) };
            let find = |flags, draws| {
                let family = queues.iter().position(|it| it.queue_flags.contains(flags))? as u32;
                Some((physical, Queue { family, draws }))
            };
            let compute = vk::QueueFlags::COMPUTE;
            find(compute | vk::QueueFlags::GRAPHICS, true).or(find(compute, false))
        };
        Ok(devices.into_iter().filter_map(compute_queue).collect())
    }

    /// That of one of its [devices](Self::devices).
    pub(super) fn name(&self, physical: vk::PhysicalDevice) -> String {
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
        // SAFETY: a `Vulkan` destroys its devices before its instance is dropped.
        unsafe { self.calls.destroy_instance(None) }
    }
}
