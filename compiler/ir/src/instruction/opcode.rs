//! What an instruction can do.

use smallvec::SmallVec;

use crate::{
    AtomicOp, BlockId, DeviceFunction, FunctionId, GlobalId, Intrinsic, LocalId, Op, SamplePoint,
    SpecId,
};
use shakedown_language::keywords;

/// The variable at which a place starts.
///
/// A place is a root and a path of `int` or `uint` operands, each of which picks an element,
/// member, column or component. Only a member's index must be a constant in range. The path in a
/// referenced block starts with the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// A global of the shader.
    Global(GlobalId),
    /// A local of the function.
    Local(LocalId),
}

keywords! {
    /// A transfer of control, always last in its block.
    Jump {
        /// To the block after the innermost loop.
        Break = "break",
        /// To the first block of the innermost loop.
        Continue = "continue",
        /// To the exit, with the result as its operand unless the function is void.
        Return = "return",
        /// To the exit, ending the invocation.
        Discard = "discard",
    }
}

/// The two to four components that a shuffle picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    count: u8,
    components: [u8; 4],
}

impl Swizzle {
    /// `None` unless there are two to four components.
    pub fn new(picked: &[u8]) -> Option<Self> {
        let count = u8::try_from(picked.len()).ok().filter(|count| (2..=4).contains(count))?;
        let mut components = [0; 4];
        components[..picked.len()].copy_from_slice(picked);
        Some(Self { count, components })
    }

    /// The source of each component of the result.
    pub fn components(&self) -> &[u8] {
        &self.components[..self.count.into()]
    }
}

/// What an instruction does. Each variant lists its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// `[]`: the function's argument with this index.
    Parameter(u32),
    /// A pure operation on its operands.
    Op(Op),
    /// `[parts..]`: the elements, members or columns; for a vector, scalars and vectors end to end.
    /// One scalar fills a cooperative matrix.
    Construct,
    /// `[whole]`: one element, member, column or component.
    Extract(u32),
    /// `[whole, part]`: a copy of `whole` with one part replaced.
    Insert(u32),
    /// `[vector, index]`: one component; poison if out of range.
    ExtractDynamic,
    /// `[vector, component, index]`: a copy with one component replaced; unchanged if out of range.
    InsertDynamic,
    /// `[vector]` or `[vector, vector]`: picks from the components laid end to end.
    Shuffle(Swizzle),
    /// `[condition, if_true, if_false]`: one `bool` picks a whole value of any type. To pick
    /// component by component, there is [`Op::Select`].
    Choose,
    /// `[path..]`: reads a place.
    Load(Root),
    /// `[path.., value]`: writes a place.
    Store(Root),
    /// `[path.., value]` or `[path.., expected, value]`: updates a place and gives its old value.
    Atomic(AtomicOp, Root),
    /// `[path.., data.., scope, storage, semantics]`: an atomic operation with its ordering, which
    /// is constant. A comparison has a second storage and semantics, for when it fails.
    ScopedAtomic(AtomicOp, Root),
    /// `[path..]`: the length of an array, as an `int`. It may be run-time sized.
    ArrayLength(Root),
    /// `[path..]` or `[path.., sample or offset]`: a fragment input at another point of its pixel.
    Interpolate(SamplePoint, Root),
    /// `[arguments..]`.
    Call(FunctionId),
    /// One operand for each of these predecessors, in the same order, which carries no meaning.
    /// They are boxed so that other instructions stay small.
    Phi(Box<SmallVec<[BlockId; 2]>>),
    /// Operands as the intrinsic's signature says.
    Intrinsic(Intrinsic),
    /// `[]`: the value of a specialisation constant. It is never folded.
    Specialized(SpecId),
    /// `[value]`: its bits as the stated type, the first component lowest. It converts between
    /// scalars and vectors of one size, between references, `uint64_t` and `uvec2`, and from
    /// either of those to an acceleration structure.
    Reinterpret,
    /// `[arguments..]`, in GLSL's order. One that ends the invocation comes right before a
    /// `discard`.
    Device(DeviceFunction),
    /// `[path.., arguments..]`: a device function of which one argument is a place.
    DeviceAccess(DeviceFunction, Root),
    /// `[]`, or `[result]` for a return.
    Jump(Jump),
}

impl Opcode {
    /// The root of the place that a memory instruction names.
    #[inline]
    pub fn root(&self) -> Option<Root> {
        match *self {
            Self::Load(root)
            | Self::Store(root)
            | Self::Atomic(_, root)
            | Self::ScopedAtomic(_, root)
            | Self::DeviceAccess(_, root)
            | Self::ArrayLength(root)
            | Self::Interpolate(_, root) => Some(root),
            _ => None,
        }
    }

    /// Whether more than the type of an operand can matter: an index may pick a member, and an
    /// intrinsic or a device function may need a constant.
    pub(crate) fn may_need_constant(&self) -> bool {
        self.root().is_some() || matches!(self, Self::Intrinsic(_) | Self::Device(_))
    }

    /// How many operands follow the path of a memory instruction.
    #[inline]
    pub fn data_count(&self) -> usize {
        match self {
            Self::Store(_) | Self::Interpolate(SamplePoint::Sample | SamplePoint::Offset, _) => 1,
            Self::Atomic(op, _) => op.arity(),
            Self::ScopedAtomic(op, _) => op.arity() + op.ordering_count(),
            Self::DeviceAccess(function, _) => crate::device::operand_count(*function),
            _ => 0,
        }
    }

    /// Whether the instruction must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Store(_)
            | Self::Atomic(..)
            | Self::ScopedAtomic(..)
            | Self::Call(_)
            | Self::Jump(_) => true,
            Self::Intrinsic(intrinsic) => intrinsic.has_effect(),
            Self::Device(function) | Self::DeviceAccess(function, _) => {
                crate::device::behavior(*function).has_effect
            }
            Self::Parameter(_)
            | Self::Specialized(_)
            | Self::Reinterpret
            | Self::Op(_)
            | Self::Construct
            | Self::Extract(_)
            | Self::Insert(_)
            | Self::ExtractDynamic
            | Self::InsertDynamic
            | Self::Shuffle(_)
            | Self::Choose
            | Self::Load(_)
            | Self::ArrayLength(_)
            | Self::Interpolate(..)
            | Self::Phi(_) => false,
        }
    }
}
