//! Tells which places in memory may be the same.

use std::iter::successors;

use shakedown_ir::{Instruction, Memory, Operand, Qualifiers, Root, Shader, Storage};
use smallvec::SmallVec;

/// A kind of writable memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Local,
    Private,
    Shared,
    Buffer,
    Output,
    Payload,
}

impl Space {
    pub(super) const COUNT: usize = Self::GLOBAL.len() + 1;

    pub(super) const GLOBAL: [(Self, Memory); 5] = [
        (Self::Private, Memory::PRIVATE),
        (Self::Shared, Memory::SHARED),
        (Self::Buffer, Memory::BUFFER),
        (Self::Output, Memory::OUTPUT),
        (Self::Payload, Memory::PAYLOAD),
    ];

    /// `None` for what no store can write.
    pub(super) fn of(shader: &Shader, root: Root) -> Option<Self> {
        if let Root::Local(_) = root {
            return Some(Self::Local);
        }
        let memory = shader.memory_of(root);
        Self::GLOBAL.into_iter().find(|it| it.1 == memory).map(|it| it.0)
    }
}

/// One step of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Index {
    Known(i64),
    Unknown(Operand),
}

/// The memory that an instruction names.
pub(crate) struct Place {
    root: Root,
    path: SmallVec<[Index; 3]>,
    /// How many indices pick the block: from an array, or by a reference.
    block_depth: usize,
    is_restricted: bool,
    /// Others may watch or change it, so every access has to stay.
    pub(crate) is_synchronized: bool,
}

impl Place {
    pub(super) fn new(shader: &Shader, root: Root, access: &Instruction) -> Self {
        let path = path_of(shader, access);
        let mut place =
            Self { root, path, block_depth: 0, is_restricted: false, is_synchronized: false };
        let Root::Global(id) = root else { return place };
        let global = &shader.globals[id];
        let watched = Qualifiers::ANY_COHERENT | Qualifiers::VOLATILE;
        place.is_synchronized = global.decorations.qualifiers.intersects(watched);
        if let (Storage::BufferBlock | Storage::Referenced | Storage::Shared, Some(block)) =
            (global.storage, &global.block)
        {
            let is_referenced = global.storage == Storage::Referenced;
            let arrays = successors(Some(global.ty), |&ty| shader.types.array_element(ty));
            place.block_depth = arrays.count() - 1 + usize::from(is_referenced);
            let members = match place.path.get(place.block_depth) {
                Some(&Index::Known(member)) => {
                    std::slice::from_ref(&block.members[member as usize])
                }
                _ => &block.members[..],
            };
            let each = || members.iter().map(|it| it.qualifiers | global.decorations.qualifiers);
            place.is_restricted = global.storage == Storage::BufferBlock
                && each().all(|it| it.contains(Qualifiers::RESTRICT));
            place.is_synchronized = each().any(|it| it.intersects(watched));
        }
        place
    }

    /// Reads the indices again, of which more may be known by now.
    pub(crate) fn refresh(&mut self, shader: &Shader, access: &Instruction) {
        self.path = path_of(shader, access);
    }

    /// Whether two places of one group may share memory. Any two buffer blocks may be bound to one
    /// buffer, at any offsets, unless either is `restrict`.
    pub(crate) fn may_overlap(&self, other: &Self) -> bool {
        if self.root != other.root {
            return !self.is_restricted && !other.is_restricted;
        }
        let mut pairs = self.path.iter().zip(&other.path);
        pairs.by_ref().take(self.block_depth).any(|(one, other)| one != other)
            || !pairs.any(|pair| matches!(pair, (Index::Known(a), Index::Known(b)) if a != b))
    }

    /// If `inner` certainly lies in this place, the path from here to there.
    pub(crate) fn path_to<'a>(&self, inner: &'a Self) -> Option<&'a [Index]> {
        inner.path.strip_prefix(&self.path[..]).filter(|_| self.root == inner.root)
    }
}

fn path_of(shader: &Shader, access: &Instruction) -> SmallVec<[Index; 3]> {
    let index = |&operand: &Operand| {
        let known = operand.constant().and_then(|it| shader.constants[it].integer());
        known.map_or(Index::Unknown(operand), Index::Known)
    };
    access.path_and_data().0.iter().map(index).collect()
}
