//! A Vulkan device, and what it supports.

mod canvas;
mod commands;
mod descriptors;
mod device;
mod errors;
mod features;
mod fit;
mod graphics;
mod images;
mod instance;
mod limits;
mod machine;
mod module;
mod objects;
mod pipeline;
mod program;
mod sampler;
mod unsampled;

use std::cell::RefCell;
use std::env;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::vk;
use shakedown_test_files::{Stage, Stop};

pub use machine::VulkanMachine;
pub use program::VulkanProgram;

use crate::choice;
use device::Device;
use features::{Chain, Offer};
use instance::{API_VERSION, Instance, Queue};

/// The stages that a pipeline may have.
const STAGES: [(Stage, vk::ShaderStageFlags); 4] = [
    (Stage::Vertex, vk::ShaderStageFlags::VERTEX),
    (Stage::Geometry, vk::ShaderStageFlags::GEOMETRY),
    (Stage::Fragment, vk::ShaderStageFlags::FRAGMENT),
    (Stage::Compute, vk::ShaderStageFlags::COMPUTE),
];

/// A physical device that can run compute shaders. Only one thread can use it.
pub struct Vulkan {
    /// The most recently used comes last. They are dropped before the instance.
    devices: RefCell<Vec<Rc<Device>>>,
    instance: Instance,
    physical: vk::PhysicalDevice,
    queue: Queue,
    properties: vk::PhysicalDeviceProperties,
    subgroups: vk::PhysicalDeviceSubgroupProperties<'static>,
    size_control: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    offer: Offer,
}

/// Skips a case unless the device has `what` it needs.
fn require(holds: bool, what: &str) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(Stop::Unsupported(format!("{what}, on this Vulkan device"))) }
}

fn bad_script(why: String) -> Stop {
    Stop::BadScript(why.into())
}

impl Vulkan {
    /// A line for each device.
    pub fn list() -> Vec<String> {
        let Ok(instance) = Instance::open() else { return Vec::new() };
        let devices = instance.devices().unwrap_or_default();
        choice::list(devices.into_iter().map(|device| Ok(instance.name(device.0))))
    }

    /// Opens the device that `choice` names, or else the first. An error says what is missing.
    pub fn open(choice: Option<&str>) -> Result<Self> {
        let instance = Instance::open()?;
        let devices = instance.devices()?;
        let &(physical, queue) = match choice {
            Some(choice) => choice::choose(&devices, choice, |it| Ok(instance.name(it.0)))?,
            None => devices.first().context("Vulkan has no compute device")?,
        };
        // SAFETY: the device is the instance's own.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let minor = vk::api_version_minor(properties.api_version.min(API_VERSION));
        // SAFETY: likewise.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) };
        let extensions = extensions.iter().flatten().flat_map(|it| it.extension_name_as_c_str());
        let extensions = extensions.map(|it| it.to_string_lossy().into_owned()).collect();
        let subgroups =
            if minor > 0 { more_properties(&instance, physical) } else { Default::default() };
        let offer = Offer::new(minor, extensions, &subgroups, |chain: &mut Chain| {
            // SAFETY: the chain has only structures that the device knows, and none but the first
            // on Vulkan 1.0.
            unsafe {
                let head = &mut *chain.head();
                match minor {
                    0 => head.features = instance.get_physical_device_features(physical),
                    _ => instance.get_physical_device_features2(physical, head),
                }
            }
        });
        let size_control = match offer.has("subgroupSizeControl") {
            true => more_properties(&instance, physical),
            false => Default::default(),
        };
        let devices = RefCell::default();
        let vulkan =
            Self { devices, instance, physical, queue, properties, subgroups, size_control, offer };
        let plain = vulkan.device(vulkan.offer.enable([].into_iter())).map(drop);
        plain.map_err(|error| anyhow::anyhow!("cannot open the Vulkan device: {error:?}"))?;
        Ok(vulkan)
    }

    /// The versions of Vulkan and of the driver, and the device's name.
    pub fn description(&self) -> String {
        let driver: vk::PhysicalDeviceDriverProperties = match self.offer.minor {
            2.. => more_properties(&self.instance, self.physical),
            _ => Default::default(),
        };
        let driver = driver.driver_info_as_c_str().unwrap_or_default().to_string_lossy();
        let version = self.properties.api_version;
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

    /// Whether it has a feature such as `shaderInt8`, an extension, a version such as `Vulkan 1.2`,
    /// or what Amber calls `SubgroupSupportedOperations.vote` and the like.
    pub fn has(&self, name: &str) -> bool {
        self.offer.has(name)
    }

    /// Whether it takes graphics pipelines.
    pub fn draws(&self) -> bool {
        self.queue.draws
    }

    /// The size of a subgroup where a pipeline asks for none.
    pub fn subgroup_size(&self) -> Option<u32> {
        Some(self.subgroups.subgroup_size).filter(|&size| size > 0)
    }

    /// The sizes of a subgroup that a compute pipeline can require.
    pub fn subgroup_sizes(&self) -> Vec<u32> {
        let control = &self.size_control;
        let can = control.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let sizes = control.min_subgroup_size..=control.max_subgroup_size;
        (0..u32::BITS).map(|shift| 1 << shift).filter(|size| can && sizes.contains(size)).collect()
    }
}

/// The device must have Vulkan 1.1, and know `T`.
fn more_properties<T>(instance: &Instance, physical: vk::PhysicalDevice) -> T
where
    T: Default + vk::ExtendsPhysicalDeviceProperties2,
{
    let mut wanted = T::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut wanted);
    // SAFETY: the device is the instance's own, and has both structures.
    unsafe { instance.get_physical_device_properties2(physical, &mut all) };
    wanted
}
