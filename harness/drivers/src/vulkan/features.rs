//! What a case needs of a device, what a device offers, and what is enabled for the case.
//!
//! All three are sets of names: those of features and extensions, Amber's for what subgroups can
//! do, and versions such as `Vulkan 1.2`.

mod groups;
mod table;

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr;

use ash::vk;
use shakedown_test_files::{DeviceNeed, Stage};

use groups::{GROUPS, Group, MAX_MEMBERS, Source};
use table::{COMPANIONS, EXTENSIONS};
pub(super) use table::{of_capability, of_extension};

pub(super) type Names = BTreeSet<String>;

pub(super) const QUADS_IN_ALL_STAGES: &str = "subgroupQuadOperationsInAllStages";
/// Whoever is offered this must enable it.
const PORTABILITY: &str = "VK_KHR_portability_subset";
/// In the order of their bits.
const SUBGROUP_OPERATIONS: [&str; 8] =
    ["basic", "vote", "arithmetic", "ballot", "shuffle", "shuffleRelative", "clustered", "quad"];

pub(super) fn version(minor: u32) -> String {
    format!("Vulkan 1.{minor}")
}

pub(super) fn subgroups_in(stage: Stage) -> String {
    format!("SubgroupSupportedStages.{}", stage.name())
}

/// Our name for what a script asks for.
pub(super) fn from_amber(need: &DeviceNeed) -> &str {
    match need {
        DeviceNeed::Feature(name) if name.starts_with("SubgroupSupported") => name,
        DeviceNeed::Feature(name) => name.rsplit('.').next().unwrap_or(name),
        DeviceNeed::Extension(name) | DeviceNeed::InstanceExtension(name) => name,
    }
}

/// A feature that Amber has no word for is named by its extension.
pub(super) fn to_amber(needs: &Names) -> Vec<DeviceNeed> {
    let (mut lines, mut implied) = (BTreeSet::new(), BTreeSet::new());
    for name in needs {
        // An extension's structure comes after that of the version which took it in.
        match GROUPS.iter().rfind(|group| group.has(name)) {
            Some(&Group { amber_prefix: Some(prefix), source, .. }) => {
                lines.insert(DeviceNeed::Feature(format!("{prefix}{name}")));
                if let Source::Extension(extension) = source {
                    implied.insert(DeviceNeed::Extension(extension.into()));
                }
            }
            Some(&Group { source: Source::Extension(extension), .. }) => {
                lines.insert(DeviceNeed::Extension(extension.into()));
            }
            _ if name.starts_with("VK_") => {
                lines.insert(DeviceNeed::Extension(name.clone()));
            }
            _ if name.starts_with("SubgroupSupported") => {
                lines.insert(DeviceNeed::Feature(name.clone()));
            }
            _ => {}
        }
    }
    lines.difference(&implied).cloned().collect()
}

/// Any [`Group`], as Vulkan reads and writes it.
#[repr(C)]
struct Block {
    tag: vk::StructureType,
    next: *mut c_void,
    members: [vk::Bool32; MAX_MEMBERS],
}

/// The structures of some groups, of which the first is that of Vulkan 1.0.
pub(super) struct Chain(Vec<Block>);

impl Chain {
    /// Links them. The pointer is good until the chain is next used.
    pub(super) fn head(&mut self) -> *mut vk::PhysicalDeviceFeatures2<'static> {
        let first = self.0.as_mut_ptr();
        for index in 1..self.0.len() {
            // SAFETY: both are elements of the vector.
            unsafe { (*first.add(index - 1)).next = first.add(index).cast() };
        }
        first.cast()
    }
}

/// What a physical device has.
pub(super) struct Offer {
    /// The newest minor version of Vulkan that may be used with it.
    pub(super) minor: u32,
    names: Names,
}

/// What a logical device is made with.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Enabled {
    pub(super) features: BTreeSet<&'static str>,
    pub(super) extensions: Names,
}

impl Offer {
    /// `query` fills in a chain.
    pub(super) fn new(
        minor: u32,
        extensions: Names,
        subgroups: &vk::PhysicalDeviceSubgroupProperties,
        query: impl FnOnce(&mut Chain),
    ) -> Self {
        let mut offer = Self { minor, names: extensions };
        offer.names.extend((0..=minor).map(version));
        let core = EXTENSIONS.iter().filter(|row| row.1 <= minor);
        offer.names.extend(core.map(|row| row.0.into()));

        let groups: Vec<_> = offer.groups().collect();
        let mut chain = Chain(groups.iter().map(|group| block(group, |_| false)).collect());
        query(&mut chain);
        for (group, block) in groups.iter().zip(&chain.0) {
            let present = group.members().zip(block.members).filter(|it| it.1 == vk::TRUE);
            offer.names.extend(present.map(|it| it.0.into()));
        }

        let operations = SUBGROUP_OPERATIONS.iter().enumerate();
        let operations =
            operations.filter(|it| subgroups.supported_operations.as_raw() >> it.0 & 1 == 1);
        offer.names.extend(operations.map(|it| format!("SubgroupSupportedOperations.{}", it.1)));
        let stages = super::STAGES.iter().filter(|it| subgroups.supported_stages.contains(it.1));
        offer.names.extend(stages.map(|it| subgroups_in(it.0)));
        if subgroups.quad_operations_in_all_stages == vk::TRUE {
            offer.names.insert(QUADS_IN_ALL_STAGES.into());
        }
        offer
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    fn is_core(&self, extension: &str) -> bool {
        EXTENSIONS.iter().any(|row| row.0 == extension && row.1 <= self.minor)
    }

    /// The structures that it knows. Vulkan 1.0 has no way to chain them.
    fn groups(&self) -> impl Iterator<Item = &'static Group> {
        GROUPS.iter().filter(|group| match group.source {
            Source::Core(minor) => minor <= self.minor,
            Source::Extension(name) => self.minor > 0 && self.has(name),
        })
    }

    fn home(&self, feature: &str) -> Option<&'static Group> {
        self.groups().find(|group| group.has(feature))
    }

    /// The least that meets `needs`, all of which it has.
    pub(super) fn enable<'a>(&self, needs: impl Iterator<Item = &'a str>) -> Enabled {
        let mut enabled = Enabled::default();
        let mut wanted = Vec::from_iter(self.has(PORTABILITY).then_some(PORTABILITY));
        for name in needs {
            if name.starts_with("VK_") {
                wanted.push(name);
                let companions = COMPANIONS.iter().filter(|it| it.0 == name && self.has(it.1));
                enabled.features.extend(companions.map(|it| it.1));
            } else if let Some(group) = self.home(name) {
                enabled.features.extend(group.members().find(|&it| it == name));
                if let Source::Extension(extension) = group.source {
                    wanted.push(extension);
                }
            }
        }
        while let Some(name) = wanted.pop() {
            if !self.is_core(name) && enabled.extensions.insert(name.into()) {
                wanted.extend(EXTENSIONS.iter().filter(|row| row.0 == name).flat_map(|row| row.3));
            }
        }
        enabled
    }

    /// The structures that turn on the features of `enabled`.
    pub(super) fn chain(&self, enabled: &Enabled) -> Chain {
        let blocks = self.groups().map(|group| {
            let is_home = |name| self.home(name).is_some_and(|home| home.tag == group.tag);
            block(group, |name| enabled.features.contains(name) && is_home(name))
        });
        let needed = blocks.enumerate().filter(|it| it.0 == 0 || it.1.members.contains(&vk::TRUE));
        Chain(needed.map(|it| it.1).collect())
    }
}

fn block(group: &Group, is_on: impl Fn(&'static str) -> bool) -> Block {
    let mut members = [vk::FALSE; MAX_MEMBERS];
    members.iter_mut().zip(group.members()).for_each(|(it, name)| *it = is_on(name).into());
    Block { tag: group.tag, next: ptr::null_mut(), members }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Names {
        text.split_whitespace().map(Into::into).collect()
    }

    /// A device with every feature of the structures that it is asked about.
    fn offer(minor: u32, extensions: &str) -> Offer {
        Offer::new(minor, names(extensions), &Default::default(), |chain| {
            chain.0.iter_mut().for_each(|block| block.members.fill(vk::TRUE));
        })
    }

    #[test]
    fn every_name_in_the_tables_can_be_offered() {
        let all: Vec<_> = EXTENSIONS.iter().map(|row| row.0).collect();
        let offer = offer(3, &all.join(" "));
        let capabilities = (0..7000).filter_map(spirv::Capability::from_u32);
        let needed = capabilities.filter_map(of_capability).flat_map(str::split_whitespace);
        for name in needed.chain(EXTENSIONS.iter().flat_map(|row| row.3).copied()) {
            let operation = name.strip_prefix("SubgroupSupportedOperations.");
            let is_operation = operation.is_some_and(|it| SUBGROUP_OPERATIONS.contains(&it));
            assert!(is_operation || offer.has(name), "{name}");
        }
        assert_eq!(offer.groups().count(), GROUPS.len());
    }

    #[test]
    fn a_feature_comes_from_the_version_or_else_from_its_extension() {
        use vk::StructureType as Tag;
        for (minor, extensions, tag) in [
            (1, "VK_KHR_shader_float16_int8", Tag::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES),
            (2, "", Tag::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
        ] {
            let offer = offer(minor, "VK_KHR_shader_float16_int8 VK_KHR_8bit_storage");
            let enabled = offer.enable(["shaderInt8", "Vulkan 1.1"].into_iter());
            assert_eq!(enabled.extensions, names(extensions));
            let Chain(blocks) = offer.chain(&enabled);
            let on = |it: &Block| (it.tag, it.members.iter().sum::<u32>());
            let found: Vec<_> = blocks.iter().map(on).collect();
            assert_eq!(found, [(Tag::PHYSICAL_DEVICE_FEATURES_2, 0), (tag, 1)]);
        }
        assert!(!offer(1, "").has("shaderInt8"));
    }

    #[test]
    fn an_extension_brings_those_that_it_depends_on() {
        let both = "VK_KHR_shader_quad_control VK_KHR_shader_maximal_reconvergence";
        assert_eq!(
            offer(3, both).enable(["shaderQuadControl"].into_iter()).extensions,
            names(both)
        );
    }

    #[test]
    fn an_extension_that_became_a_feature_brings_it() {
        const MIRROR: &str = "VK_KHR_sampler_mirror_clamp_to_edge";
        let features = |minor| offer(minor, MIRROR).enable([MIRROR].into_iter()).features;
        assert_eq!([features(1), features(2)], [[].into(), ["samplerMirrorClampToEdge"].into()]);
    }

    #[test]
    fn amber_names_a_feature_or_else_its_extension() {
        let needs = names(
            "shaderInt64 storageBuffer8BitAccess VK_KHR_8bit_storage scalarBlockLayout \
            SubgroupSupportedOperations.vote",
        );
        let feature = |name: &str| DeviceNeed::Feature(name.into());
        let lines = [
            feature("Storage8BitFeatures.storageBuffer8BitAccess"),
            feature("SubgroupSupportedOperations.vote"),
            feature("shaderInt64"),
            DeviceNeed::Extension("VK_EXT_scalar_block_layout".into()),
        ];
        assert_eq!(to_amber(&needs), lines);
        assert!(lines[..3].iter().all(|line| needs.contains(from_amber(line))));
    }
}
