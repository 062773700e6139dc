//! Where the members of one block lie, for those who fill its buffer.

use shakedown_typed_tree::{Packing, Storage, TypeId, Unit};

use crate::interface::{Interface, Member};
use crate::layout::{Form, Rules, ShapeId};
use crate::object::Object;

/// The layout of a uniform block, a storage block, or a block that references point to.
#[derive(Debug)]
pub struct BlockLayout {
    interface: Interface,
    shape: ShapeId,
}

impl BlockLayout {
    /// `block` is the type of one block, and not of an array of them.
    pub fn new(unit: &Unit, block: TypeId, storage: Storage, packing: Option<Packing>) -> Self {
        let (mut interface, object) = (Interface::default(), Object::all(&[unit])[0]);
        let shape = interface.shapes.of(object, block, Rules::of_block(storage, packing));
        Self { interface, shape }
    }

    /// Its offset and its stride.
    fn runtime_array(&self) -> Option<(u32, u32)> {
        let shapes = &self.interface.shapes;
        let Form::Struct(fields) = &shapes[self.shape].form else { return None };
        fields.iter().find_map(|field| match shapes[field.shape].form {
            Form::Array { length: None, stride, .. } => Some((field.offset, stride)),
            _ => None,
        })
    }

    pub fn has_runtime_array(&self) -> bool {
        self.runtime_array().is_some()
    }

    /// In bytes, if a run-time array has this `length`. It saturates.
    pub fn size(&self, length: u32) -> u32 {
        let (offset, stride) = self.runtime_array().unwrap_or_default();
        offset
            .saturating_add(stride.saturating_mul(length))
            .max(self.interface.shapes[self.shape].size)
    }

    /// Every scalar, vector and matrix. The names do not start with the block's, and a reference is
    /// a `uint64_t`.
    pub fn members(&self, length: u32) -> Vec<Member> {
        let mut members = Vec::new();
        self.interface.flatten(self.shape, String::new(), 0, self.size(length), &mut members);
        members
    }
}
