//! Tells which places in memory may be the same.

use shakedown_ir::{Aggregate, Instruction, Operand, Qualifiers, Root, Shader, Storage};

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

fn integer(shader: &Shader, index: Operand) -> Option<i64> {
    shader.constants[index.constant()?].integer()
}

fn are_equal(shader: &Shader, first: Operand, second: Operand) -> bool {
    first == second || integer(shader, first).is_some_and(|it| Some(it) == integer(shader, second))
}

/// For an access to a buffer block: how many indices pick a block from an array, and the
/// qualifiers of each member that it reaches.
fn in_buffer<'a>(
    shader: &'a Shader,
    access: &Instruction,
) -> Option<(usize, impl Iterator<Item = Qualifiers> + use<'a>)> {
    let Some(Root::Global(id)) = access.opcode().root() else { return None };
    let global = &shader.globals[id];
    let block = global.block.as_ref().filter(|_| global.storage == Storage::BufferBlock)?;
    let (mut ty, mut depth) = (global.ty, 0);
    while let Some(&Aggregate::Array { element, .. }) = shader.types.aggregate(ty) {
        (ty, depth) = (element, depth + 1);
    }
    let members = match access.path_and_data().0.get(depth).and_then(|&it| integer(shader, it)) {
        Some(member) => std::slice::from_ref(&block.members[member as usize]),
        None => &block.members[..],
    };
    Some((depth, members.iter().map(|it| it.qualifiers | global.decorations.qualifiers)))
}

/// Whether others may watch or change the place, so that the access has to stay.
pub(crate) fn is_synchronized(shader: &Shader, access: &Instruction) -> bool {
    in_buffer(shader, access).is_some_and(|(_, mut members)| {
        members.any(|it| it.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE))
    })
}

/// Whether two accesses of one group may touch the same memory. Any two buffer blocks may be bound
/// to one buffer, at any offsets, unless either is `restrict`.
pub(crate) fn may_overlap(shader: &Shader, first: &Instruction, second: &Instruction) -> bool {
    let is_restricted = |access| {
        in_buffer(shader, access)
            .is_some_and(|(_, mut members)| members.all(|it| it.contains(Qualifiers::RESTRICT)))
    };
    if first.opcode().root() != second.opcode().root() {
        return !is_restricted(first) && !is_restricted(second);
    }
    let mut pairs = first.path_and_data().0.iter().zip(second.path_and_data().0);
    let block_indices = in_buffer(shader, first).map_or(0, |(depth, _)| depth);
    let is_same_block =
        pairs.by_ref().take(block_indices).all(|(&one, &other)| are_equal(shader, one, other));
    !is_same_block
        || !pairs.any(|(&one, &other)| {
            integer(shader, one).zip(integer(shader, other)).is_some_and(|it| it.0 != it.1)
        })
}

/// If the place of `inner` certainly lies in that of `outer`, the path from the one to the other.
pub(crate) fn covered_path<'a>(
    shader: &Shader,
    outer: &Instruction,
    inner: &'a Instruction,
) -> Option<&'a [Operand]> {
    let outer_path = outer.path_and_data().0;
    let (start, rest) = inner.path_and_data().0.split_at_checked(outer_path.len())?;
    let is_covered = outer.opcode().root() == inner.opcode().root()
        && outer_path.iter().zip(start).all(|(&one, &other)| are_equal(shader, one, other));
    is_covered.then_some(rest)
}
