//! The buffers, uniforms and images that outlive a dispatch.

use std::collections::BTreeMap;

use crate::buffer::Buffer;
use crate::image::Image;
use crate::interface::Block;
use crate::pointer::Pointer;
use crate::value::ExactValue;

/// Where a buffer is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Binding {
    /// In a [bound](crate::Program::bind) program, a buffer of any use, by its number.
    Storage(u32),
    Uniform(u32),
    /// A buffer of atomic counters.
    Counters(u32),
    /// The buffer of a uniform block with no `binding` qualifier, by its place in the program.
    Unbound(u32),
    /// No descriptor gives the block a buffer.
    Missing,
}

/// The state that a program reads and writes.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub buffers: BTreeMap<Binding, Buffer>,
    /// Images by unit.
    pub images: BTreeMap<u32, Image>,
    pub(crate) uniforms: Uniforms,
    /// How many addresses have been written.
    pub(crate) addresses: u32,
}

/// The default-block uniforms that have been set, by variable name and then by scalar.
pub(crate) type Uniforms = BTreeMap<String, BTreeMap<u32, ExactValue>>;

impl Resources {
    /// Writes the address of a byte of the buffer `target` into another. Both are storage buffers.
    pub fn write_address(&mut self, binding: u32, offset: u32, target: u32, target_offset: u32) {
        let size = self.buffers.get(&Binding::Storage(target)).map_or(0, Buffer::size);
        self.addresses += 1;
        let pointer = Pointer::new(target, size, target_offset, self.addresses);
        self.buffers.entry(Binding::Storage(binding)).or_default().write_pointer(offset, pointer);
    }

    /// Gives each uniform block and atomic counter that has no buffer one of zeros.
    pub(crate) fn provide_buffers(&mut self, blocks: &[Block]) {
        let is_ours = |it: &&Block| !matches!(it.binding, Binding::Storage(_) | Binding::Missing);
        for block in blocks.iter().filter(is_ours) {
            let buffer = self.buffers.entry(block.binding);
            let buffer = buffer.or_insert_with(|| Buffer::new(block.size));
            // Several uniforms share a buffer of counters.
            if matches!(block.binding, Binding::Counters(_)) {
                buffer.grow_to(block.size);
            }
        }
    }
}
