//! What a Vulkan pipeline gives to one stage.

use std::collections::BTreeMap;

use super::code::buffer_address;

/// The most invocations in a subgroup: the bits of a ballot.
pub const MAX_SUBGROUP_SIZE: u32 = u128::BITS;

/// What is added to a buffer's place to give its address. It is aligned to 16 bytes and no more,
/// and its high word is not 0.
pub(super) const FIRST_ADDRESS: u64 = 0x4_0001_0010;

/// The bit above the word of a handle which says that it may differ between invocations.
pub(super) const NON_UNIFORM: u64 = 1 << 63;

/// The address that a shader sees for a byte of a storage buffer.
pub fn device_address(buffer: u32, offset: u32) -> u64 {
    buffer_address(buffer, offset.into()).saturating_add(FIRST_ADDRESS)
}

/// Every buffer is named by its number in [`Resources::storage_buffers`](super::Resources).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// By set and binding, the buffer of each element.
    pub buffers: BTreeMap<(u32, u32), Vec<u32>>,
    /// By set and binding, the one kind of block that those buffers serve, if there is only one.
    pub buffer_kinds: BTreeMap<(u32, u32), crate::Storage>,
    /// By set and binding, the word by which the host knows each image, texture or sampler. That
    /// of a texture with a sampler is the bitwise OR of theirs.
    pub handles: BTreeMap<(u32, u32), Vec<u32>>,
    /// The buffer that holds the push constants.
    pub push_constants: Option<u32>,
    /// The `constant_id` and the bits of each constant that does not keep its default.
    pub specializations: Vec<(u32, u32)>,
    /// The invocations in a subgroup of a compute shader; 32 if there is none.
    pub subgroup_size: Option<u32>,
}
