//! The extensions that a program's text names, and what it asks of a Vulkan device.

use crate::Stage;
use crate::ast::Program;

/// Something that a Vulkan device must have, by AmberScript's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceNeed {
    Feature(&'static str),
    Extension(&'static str),
}

#[derive(Debug, Default)]
pub(crate) struct Needs {
    /// Each for one stage, or for all.
    extensions: Vec<(&'static str, Option<Stage>)>,
    device: Vec<DeviceNeed>,
    /// It is compiled for Vulkan 1 and this.
    pub(crate) vulkan_minor: u8,
}

impl Needs {
    pub(crate) fn device(&self) -> &[DeviceNeed] {
        &self.device
    }

    /// The extensions of the language that `stage` requires, in order of their names.
    pub(crate) fn extensions(&self, stage: Stage) -> Vec<&'static str> {
        let own = self.extensions.iter().filter(|(_, only)| only.is_none_or(|it| it == stage));
        let mut names: Vec<_> = own.map(|&(name, _)| name).collect();
        names.dedup();
        names
    }
}

fn insert<T: Ord>(sorted: &mut Vec<T>, item: T) {
    if let Err(position) = sorted.binary_search(&item) {
        sorted.insert(position, item);
    }
}

impl Program {
    /// Gives every stage an `#extension` line.
    pub(crate) fn enable(&mut self, extension: &'static str) {
        insert(&mut self.needs.extensions, (extension, None));
    }

    /// Gives one stage an `#extension` line.
    pub(crate) fn enable_in(&mut self, stage: Stage, extension: &'static str) {
        insert(&mut self.needs.extensions, (extension, Some(stage)));
    }

    /// Raises the version that it is compiled for to Vulkan 1 and `minor`.
    pub(crate) fn need_vulkan(&mut self, minor: u8) {
        self.needs.vulkan_minor = self.needs.vulkan_minor.max(minor);
    }

    pub(crate) fn need(&mut self, need: DeviceNeed) {
        insert(&mut self.needs.device, need);
    }
}
