//! What an application binds for a shader to read and write.

use std::collections::BTreeMap;

use super::Image;
use super::code::BufferKind;
use crate::Lanes;

/// The 32-bit words of a buffer; `None` is poison. A double is its low word, then its high word.
pub type Buffer = Vec<Option<u32>>;

/// The state that outlives a dispatch. A buffer or an image that is not bound acts as an empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Default-block uniforms by location; an image or a sampler is the `int` number of its unit.
    /// One that is not here has its initialiser, its binding, or zero.
    pub uniforms: BTreeMap<u32, Lanes>,
    /// Uniform buffers by binding.
    pub uniform_buffers: BTreeMap<u32, Buffer>,
    /// Shader storage buffers by binding.
    pub storage_buffers: BTreeMap<u32, Buffer>,
    /// Atomic counter buffers by binding.
    pub counter_buffers: BTreeMap<u32, Buffer>,
    /// Images by unit.
    pub images: BTreeMap<u32, Image>,
    /// Whether any run has had an index past a static length, whatever came of that.
    pub has_strayed: bool,
}

impl Resources {
    /// The words from `address` to the end of its buffer.
    pub(super) fn words(&mut self, kind: BufferKind, address: u64) -> &mut [Option<u32>] {
        let buffers = match kind {
            BufferKind::Uniform => &mut self.uniform_buffers,
            BufferKind::Storage => &mut self.storage_buffers,
            BufferKind::Counter => &mut self.counter_buffers,
        };
        let (binding, word) = ((address >> 32) as u32, address as u32);
        buffers
            .get_mut(&binding)
            .and_then(|words| words.get_mut(word as usize..))
            .unwrap_or_default()
    }
}
