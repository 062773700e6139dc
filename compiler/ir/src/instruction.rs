//! Instructions, their operands and their uses.

mod marks;
mod operands;
mod uses;

pub(crate) use marks::Marks;
pub use marks::{Flags, SourceLine};
pub(crate) use operands::Operands;
pub(crate) use uses::StoredUse;
pub use uses::{Use, User, Uses};

use smallvec::SmallVec;

use crate::handle::Slot;
use crate::{
    AtomicOp, BlockId, ConstantId, DeviceFunction, FunctionId, GlobalId, Handle, Intrinsic,
    LocalId, Op, SamplePoint, SpecId, Type,
};
use shakedown_language::keywords;

/// Names an instruction of a function, and the value that it defines.
pub type Value = Handle<Instruction>;

/// What an instruction or an if reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The result of an instruction.
    Value(Value),
    /// A constant of the shader.
    Constant(ConstantId),
}

impl Operand {
    /// The value, unless this is a constant.
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Constant(_) => None,
        }
    }

    /// The constant, unless this is a value.
    pub fn constant(self) -> Option<ConstantId> {
        match self {
            Self::Constant(constant) => Some(constant),
            Self::Value(_) => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<ConstantId> for Operand {
    fn from(constant: ConstantId) -> Self {
        Self::Constant(constant)
    }
}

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

    /// The root of a memory instruction, to name another variable.
    #[inline]
    pub fn root_mut(&mut self) -> Option<&mut Root> {
        match self {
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

/// An instruction in a block.
#[derive(Debug)]
pub struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) ty: Type,
    pub(crate) marks: Marks,
    pub(crate) operands: Operands,
    pub(crate) uses: SmallVec<[StoredUse; 2]>,
    /// Its tag also serves the slots, which are all of the same function.
    pub(crate) block: BlockId,
    pub(crate) previous: Option<Slot<Self>>,
    pub(crate) next: Option<Slot<Self>>,
}

impl Instruction {
    /// What it does.
    pub fn opcode(&self) -> &Opcode {
        &self.opcode
    }

    /// The type of its result.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// How exactly it has to be computed.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.marks.flags()
    }

    /// Its line in the source, if that was asked for and is known.
    #[inline]
    pub fn line(&self) -> Option<SourceLine> {
        self.marks.line()
    }

    /// What it reads.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        self.operands.list()
    }

    /// The operands of a memory instruction, split into the path and the data after it.
    #[inline]
    pub fn path_and_data(&self) -> (&[Operand], &[Operand]) {
        let operands = self.operands();
        operands.split_at(operands.len().saturating_sub(self.opcode.data_count()))
    }

    /// Every operand that reads its result, in no meaningful order.
    #[inline]
    pub fn uses(&self) -> Uses<'_> {
        Uses { stored: &self.uses, block: self.block }
    }

    /// The block that holds it.
    pub fn block(&self) -> BlockId {
        self.block
    }

    /// The instruction before it in its block.
    #[inline]
    pub fn previous(&self) -> Option<Value> {
        Some(self.previous?.beside(self.block))
    }

    /// The instruction after it in its block.
    #[inline]
    pub fn next(&self) -> Option<Value> {
        Some(self.next?.beside(self.block))
    }

    /// Whether it is a phi.
    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, Opcode::Phi(_))
    }

    /// The sources of a phi, in operand order; none for any other instruction.
    pub fn phi_sources(&self) -> impl Iterator<Item = (BlockId, Operand)> {
        let blocks: &[BlockId] = if let Opcode::Phi(blocks) = &self.opcode { blocks } else { &[] };
        blocks.iter().copied().zip(self.operands().iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A function keeps a slot of this size for every instruction that it ever had.
    #[test]
    #[cfg(target_pointer_width = "64")]
    fn an_instruction_stays_small() {
        assert_eq!(size_of::<Opcode>(), 16);
        assert_eq!(size_of::<Operands>(), 40);
        assert_eq!(size_of::<StoredUse>(), 8);
        assert_eq!(size_of::<Option<Instruction>>(), 112);
    }
}
