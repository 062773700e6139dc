//! How a Vulkan program meets its resources.

use std::fmt;

/// A descriptor set, and a binding in it. It displays as layout qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.set > 0 {
            write!(f, "set = {}, ", self.set)?;
        }
        write!(f, "binding = {}", self.binding)
    }
}

/// What a descriptor binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    StorageImage,
    SampledImage,
    /// With the index of the [`Texture`](crate::Texture) whose sampler it has.
    CombinedImageSampler {
        sampler: u32,
    },
    /// Its element is such an index.
    Sampler,
}

/// The resources in one slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub slot: Slot,
    pub kind: DescriptorKind,
    /// For each element, the binding of a [`Buffer`](crate::Buffer) or the unit of an image.
    pub elements: Vec<u32>,
}
