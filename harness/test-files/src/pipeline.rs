//! What a Vulkan case says besides its shaders and its script.

use shakedown_syntax::{Stage, VulkanVersion};

use crate::{Sampling, Scalar};

/// The low bits of a handle, which hold the unit.
const UNIT_BITS: u32 = 16;

/// How a program meets the buffers and the textures of its script. Their numbers and units are
/// only the script's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipeline {
    /// What its GLSL is compiled for.
    pub version: VulkanVersion,
    pub needs: Vec<DeviceNeed>,
    pub descriptors: Vec<Descriptor>,
    /// The number of the buffer that holds them.
    pub push_constants: Option<u32>,
    pub specializations: Vec<Specialization>,
    pub subgroups: Option<Subgroups>,
    pub samplers: Vec<Sampling>,
    /// The stages that are given as SPIR-V, and not as GLSL.
    pub modules: Vec<Module>,
}

/// Something that a script asks of the device, by Amber's name for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceNeed {
    Feature(String),
    Extension(String),
    InstanceExtension(String),
}

/// What a descriptor binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    StorageImage,
    SampledImage,
    CombinedImageSampler,
    Sampler,
    /// A 2D texture of any size, which repeats over the framebuffer. Amber has none.
    InputAttachment,
    UniformTexelBuffer,
    StorageTexelBuffer,
}

impl DescriptorKind {
    /// Whether its elements are textures that a shader may write.
    pub fn is_storage_texture(self) -> bool {
        matches!(self, Self::StorageImage | Self::StorageTexelBuffer)
    }

    pub fn is_texel_buffer(self) -> bool {
        matches!(self, Self::UniformTexelBuffer | Self::StorageTexelBuffer)
    }

    /// Whether it fits a variable of a shader, which may take either half of a combined one.
    pub fn serves(self, declared: Self) -> bool {
        self == declared
            || self == Self::CombinedImageSampler
                && matches!(declared, Self::SampledImage | Self::Sampler)
    }
}

/// One binding of one set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    /// For each element, the number of a buffer, the unit of a texture or the index of a sampler.
    pub elements: Vec<u32>,
    /// The index of the sampler of a combined image sampler, which all its elements share.
    pub sampler: Option<u32>,
}

impl Descriptor {
    /// The word by which an interpreter knows an element that is a texture, a sampler or both.
    /// That of a texture with a sampler is the bitwise OR of theirs.
    pub fn handle(&self, element: usize) -> Option<u32> {
        let number = *self.elements.get(element)?;
        let of_sampler = |index: u32| index.checked_add(1)?.checked_mul(1 << UNIT_BITS);
        match self.kind {
            DescriptorKind::SampledImage
            | DescriptorKind::InputAttachment
            | DescriptorKind::UniformTexelBuffer => Some(number),
            DescriptorKind::Sampler => of_sampler(number),
            DescriptorKind::CombinedImageSampler => Some(number | of_sampler(self.sampler?)?),
            _ => None,
        }
    }

    /// The unit in a [handle](Self::handle), and the index of its sampler.
    pub fn split_handle(handle: u32) -> (u32, Option<usize>) {
        (handle % (1 << UNIT_BITS), ((handle >> UNIT_BITS) as usize).checked_sub(1))
    }
}

/// The value that one stage gets for a specialisation constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specialization {
    pub stage: Stage,
    pub id: u32,
    /// It has 32 bits, which the constant takes as they are.
    pub value: Scalar,
}

/// How a compute shader's invocations form subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subgroups {
    /// None leaves it to the device.
    pub size: Option<u32>,
    /// Whether every subgroup starts with all its invocations active.
    pub is_full: bool,
}

/// One stage as SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub stage: Stage,
    pub words: Vec<u32>,
    pub entry_point: String,
}

impl Module {
    /// One whose entry point is `main`.
    pub fn new(stage: Stage, words: Vec<u32>) -> Self {
        Self { stage, words, entry_point: "main".into() }
    }
}

impl Pipeline {
    pub fn descriptor(&self, set: u32, binding: u32) -> Option<&Descriptor> {
        self.descriptors.iter().find(|it| (it.set, it.binding) == (set, binding))
    }

    pub fn specializations_of(&self, stage: Stage) -> impl Iterator<Item = &Specialization> {
        self.specializations.iter().filter(move |it| it.stage == stage)
    }

    /// Whether it asks for a feature that gives a meaning to accesses out of range.
    pub fn is_robust(&self) -> bool {
        let is_one =
            |name: &str| name.rsplit('.').next().is_some_and(|it| it.starts_with("robust"));
        self.needs.iter().any(|need| matches!(need, DeviceNeed::Feature(name) if is_one(name)))
    }

    /// The size of a subgroup, if the case states it.
    pub fn subgroup_size(&self) -> Option<u32> {
        self.subgroups?.size
    }
}
