//! Pools: several blocks of one type, of which each access picks one by an index or an address.

use std::ops::Range;

use crate::ast::{Program, Storage, VariableId};
use crate::interface::Buffer;
use crate::types::{Base, Type};

/// Its block says how many copies there are. The contents of a member are those of each in turn.
#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) block: u8,
    pub(crate) reach: Reach,
}

#[derive(Debug)]
pub(crate) enum Reach {
    Descriptors { is_unsized: bool },
    Addresses(Nodes),
}

/// The copies of a `buffer_reference` block, which follow each other in one buffer.
#[derive(Debug)]
pub(crate) struct Nodes {
    /// `buffer_reference_align`, of which the default is 16.
    pub(crate) alignment: Option<u32>,
    /// A member of another block that refers to the first node.
    pub(crate) head: VariableId,
    /// Each node's own index. It stays last, so that no padding makes the size of a node doubtful.
    pub(crate) tag: VariableId,
    /// Every member, in any block, that holds addresses of these nodes.
    pub(crate) pointers: Vec<Pointer>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pointer {
    pub(crate) member: VariableId,
    pub(crate) role: Role,
    /// The node for each element of the member, or for each copy of its block. `None` is null.
    pub(crate) targets: Vec<Option<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Outside the nodes: a reference, an array of them, a struct that ends with one, or a number.
    Root,
    /// In a node, and never null.
    Next,
    /// In a node: the way through a list, which ends with null.
    Rest,
}

/// A place in one buffer that starts out as the address of a place in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub binding: u32,
    pub offset: u32,
    pub target: u32,
    pub target_offset: u32,
}

impl Nodes {
    pub(crate) fn alignment(&self) -> u32 {
        self.alignment.unwrap_or(16)
    }

    /// The first node is aligned no better than its type promises.
    fn start(&self) -> u32 {
        self.alignment() % 16
    }
}

impl Program {
    pub(crate) fn reach(&self, block: usize) -> Option<&Reach> {
        self.pools.iter().find(|pool| usize::from(pool.block) == block).map(|pool| &pool.reach)
    }

    pub(crate) fn nodes(&self, block: usize) -> Option<&Nodes> {
        match self.reach(block)? {
            Reach::Addresses(nodes) => Some(nodes),
            Reach::Descriptors { .. } => None,
        }
    }

    /// Whether it is a reference, an array of them, or a struct with one.
    pub(crate) fn holds_reference(&self, ty: Type) -> bool {
        let is_reference = |ty: Type| matches!(ty.base, Base::Reference(_));
        is_reference(ty) || self.types.members(ty).iter().any(|it| is_reference(it.ty))
    }

    pub(crate) fn block_of(&self, member: VariableId) -> usize {
        match self[member].storage {
            Storage::Member { block, .. } => block.into(),
            _ => unreachable!("only members have a block"),
        }
    }

    fn bytes_of(&self, member: VariableId) -> Range<u32> {
        let block = &self.blocks[self.block_of(member)];
        let earlier = block.members.iter().take_while(|&&it| it != member);
        self.place(block, member, earlier.fold(0, |end, &it| self.place(block, it, end).end))
    }

    /// From one node to the next, which is also what `GL_EXT_buffer_reference2` takes for its size.
    pub(crate) fn node_size(&self, block: usize) -> u32 {
        let nodes = self.nodes(block).expect("only nodes have a size");
        self.bytes_of(nodes.tag).end.next_multiple_of(nodes.alignment())
    }

    /// Where a copy of a block is: the binding of a buffer, and an offset.
    fn copy_of(&self, block: usize, copy: u8) -> (u32, u32) {
        let (binding, copy) = (self.binding(block), u32::from(copy));
        match self.nodes(block) {
            Some(nodes) => (binding, nodes.start() + copy * self.node_size(block)),
            None => (binding + copy, 0),
        }
    }

    /// The buffers of a block, given one for each copy.
    pub(crate) fn joined(&self, block: usize, copies: Vec<Buffer>) -> Vec<Buffer> {
        if self.nodes(block).is_none() {
            return copies;
        }
        let (binding, end) = self.copy_of(block, copies.len() as u8);
        let size = end.next_multiple_of(16);
        let mut all = Buffer { binding, size, inputs: Vec::new(), results: Vec::new() };
        for (index, copy) in (0..).zip(copies) {
            let (_, start) = self.copy_of(block, index);
            all.inputs.extend(copy.inputs.into_iter().map(|(at, value)| (start + at, value)));
            all.results.extend(copy.results.into_iter().map(|(at, scalar)| (start + at, scalar)));
        }
        vec![all]
    }

    pub(crate) fn addresses(&self) -> Vec<Address> {
        let mut addresses = Vec::new();
        for block in 0..self.blocks.len() {
            for pointer in self.nodes(block).iter().flat_map(|nodes| &nodes.pointers) {
                for (&node, (binding, offset)) in pointer.targets.iter().zip(self.cells(pointer)) {
                    addresses.extend(node.map(|node| {
                        let (target, target_offset) = self.copy_of(block, node);
                        Address { binding, offset, target, target_offset }
                    }));
                }
            }
        }
        addresses
    }

    /// The buffer and the offset for each of a pointer's targets.
    fn cells(&self, &Pointer { member, role, .. }: &Pointer) -> Vec<(u32, u32)> {
        let (block, ty, start) =
            (self.block_of(member), self[member].ty, self.bytes_of(member).start);
        let shifted = |copy, offset| {
            let (binding, base) = self.copy_of(block, copy);
            (binding, base + offset)
        };
        if role != Role::Root {
            return (0..self.blocks[block].count).map(|copy| shifted(copy, start)).collect();
        }
        let parts = self.layout(&self.blocks[block], member).part_offsets(ty, start);
        let offsets = match ty.base {
            _ if ty.is_array() => parts,
            Base::Struct(_) => Vec::from_iter(parts.last().copied()),
            _ => vec![start],
        };
        offsets.into_iter().map(|offset| shifted(self[member].placement.element, offset)).collect()
    }
}
