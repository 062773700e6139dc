//! Tells which places in memory may be the same.

use shakedown_ir::{Aggregate, Instruction, Operand, Qualifiers, Root, Shader, Storage};
use smallvec::SmallVec;

/// A kind of writable memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Local,
    Private,
    Shared,
    Buffer,
    Output,
}

impl Space {
    pub(super) const COUNT: usize = Self::Output as usize + 1;

    /// `None` for what is read-only.
    pub(super) fn of(shader: &Shader, root: Root) -> Option<Self> {
        let Root::Global(id) = root else { return Some(Self::Local) };
        match shader.globals[id].storage {
            Storage::Private => Some(Self::Private),
            Storage::Shared => Some(Self::Shared),
            Storage::BufferBlock => Some(Self::Buffer),
            Storage::Output | Storage::BuiltinOutput => Some(Self::Output),
            Storage::Uniform
            | Storage::Subroutine
            | Storage::UniformBlock
            | Storage::Input
            | Storage::Builtin => None,
        }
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
    /// How many indices pick a buffer block from an array.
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
        if let Root::Global(id) = root
            && let global = &shader.globals[id]
            && let (Storage::BufferBlock, Some(block)) = (global.storage, &global.block)
        {
            let mut ty = global.ty;
            while let Some(&Aggregate::Array { element, .. }) = shader.types.aggregate(ty) {
                (ty, place.block_depth) = (element, place.block_depth + 1);
            }
            let members = match place.path.get(place.block_depth) {
                Some(&Index::Known(member)) => {
                    std::slice::from_ref(&block.members[member as usize])
                }
                _ => &block.members[..],
            };
            let each = || members.iter().map(|it| it.qualifiers | global.decorations.qualifiers);
            place.is_restricted = each().all(|it| it.contains(Qualifiers::RESTRICT));
            place.is_synchronized =
                each().any(|it| it.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE));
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
