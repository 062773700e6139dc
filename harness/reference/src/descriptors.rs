//! Gives the uniforms and blocks of Vulkan's shaders what a pipeline binds to them.

use std::ops::Range;

use shakedown_syntax::Span;

use crate::code::MAX_CELLS;
use crate::hazard::{Doubt, HazardCause, Reason};
use crate::interface::Block;
use crate::program::Program;
use crate::resources::Binding;
use crate::value::Value;

/// The most blocks of one program, with each element of an array.
pub(crate) const MAX_BLOCKS: usize = 255;

/// What a shader declares at a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    UniformBlock,
    StorageBlock,
    PushConstants,
    Image,
    /// A texture with its sampler.
    Sampler,
    Texture,
    SamplerState,
    InputAttachment,
    UniformTexelBuffer,
    StorageTexelBuffer,
}

/// A uniform or a block that waits for its descriptor.
#[derive(Clone, Debug)]
pub struct Resource {
    pub kind: ResourceKind,
    pub set: u32,
    pub binding: u32,
    pub(crate) span: Span,
    /// Its positions among the blocks, or among the constants if it is opaque.
    pub(crate) elements: Range<u32>,
    /// Whether it is an array with as many elements as are bound.
    pub(crate) is_unsized: bool,
    /// Any of its elements, unless it is opaque.
    pub(crate) block: Option<Block>,
}

/// How the invocations of a workgroup form subgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subgroups {
    /// A power of two, up to [`Self::MAX_SIZE`].
    pub size: u32,
    /// Whether each starts with all its invocations active.
    pub are_full: bool,
}

impl Subgroups {
    /// The bits of a ballot.
    pub const MAX_SIZE: u32 = 128;
}

impl Program {
    /// Binds each resource to what `elements` gives for it: the numbers of its buffers, or the
    /// words that stand for its images, textures and samplers. Call it once.
    pub fn bind(&mut self, elements: impl Fn(&Resource) -> Vec<u32>) -> Result<(), Doubt> {
        let (blocks, constants) = (&mut self.interface.blocks, &mut self.code.constants);
        for resource in &mut self.interface.resources {
            let (given, span) = (elements(resource), resource.span);
            if resource.is_unsized {
                let (start, most) = match resource.block {
                    Some(_) => (blocks.len(), MAX_BLOCKS),
                    None => (constants.len(), MAX_CELLS as usize),
                };
                if start + given.len() > most {
                    return Err(Doubt { reason: Reason::Memory, span });
                }
                let count = given.len() as u32;
                resource.elements = start as u32..start as u32 + count;
                match &resource.block {
                    Some(it) => {
                        blocks.extend((0..count).map(|element| Block { element, ..it.clone() }))
                    }
                    None => constants.resize(start + given.len(), Value::ZERO),
                }
            }
            for (element, position) in resource.elements.clone().enumerate() {
                let (number, position) = (given.get(element).copied(), position as usize);
                if resource.block.is_some() {
                    blocks[position].binding = number.map_or(Binding::Missing, Binding::Storage);
                } else {
                    let unbound = Value::unset(HazardCause::UnboundDescriptor, span);
                    constants[position] = number.map_or(unbound, Value::from_uint);
                }
            }
        }
        self.code.blocks_share_a_buffer = self.interface.blocks_share_a_buffer();
        Ok(())
    }

    /// Without this, a dispatch that looks at its subgroups is inconclusive.
    pub fn set_subgroups(&mut self, subgroups: Subgroups) {
        let Subgroups { size, .. } = subgroups;
        self.subgroups =
            (size.is_power_of_two() && size <= Subgroups::MAX_SIZE).then_some(subgroups);
    }
}
