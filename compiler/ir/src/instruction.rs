//! Instructions, their operands and their uses.

mod marks;
mod opcode;
mod operands;
mod uses;

pub(crate) use marks::Marks;
pub use marks::{Flags, SourceLine};
pub use opcode::{Jump, Opcode, Root, Swizzle};
pub(crate) use operands::Operands;
pub(crate) use uses::StoredUse;
pub use uses::{Use, User, Uses};

use smallvec::SmallVec;

use crate::handle::Slot;
use crate::{BlockId, ConstantId, Handle, Type};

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
