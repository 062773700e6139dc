//! The list of the operands that read a value.

use crate::handle::Slot;
use crate::{BlockId, If, IfId, Instruction, Value};

/// What holds an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum User {
    /// An instruction.
    Instruction(Value),
    /// An if, whose one operand is its condition.
    If(IfId),
}

/// One operand that reads a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// What holds the operand.
    pub user: User,
    /// Which of its operands it is.
    pub index: u32,
}

/// A [`Use`] as a use list holds it, in half the room.
#[derive(Clone, Copy, Debug)]
pub(crate) enum StoredUse {
    Operand(Slot<Instruction>, u32),
    Condition(Slot<If>),
}

impl From<Use> for StoredUse {
    #[inline]
    fn from(Use { user, index }: Use) -> Self {
        match user {
            User::Instruction(value) => Self::Operand(value.into(), index),
            User::If(id) => Self::Condition(id.into()),
        }
    }
}

impl StoredUse {
    /// The use, in the function that owns `block`.
    #[inline]
    pub(crate) fn beside(self, block: BlockId) -> Use {
        match self {
            Self::Operand(slot, index) => {
                Use { user: User::Instruction(slot.beside(block)), index }
            }
            Self::Condition(slot) => Use { user: User::If(slot.beside(block)), index: 0 },
        }
    }
}

/// Every operand that reads one value, in no meaningful order.
#[derive(Clone, Copy)]
pub struct Uses<'a> {
    pub(super) stored: &'a [StoredUse],
    pub(super) block: BlockId,
}

impl Uses<'_> {
    /// How many there are.
    pub fn len(self) -> usize {
        self.stored.len()
    }

    /// Whether nothing reads the value.
    pub fn is_empty(self) -> bool {
        self.stored.is_empty()
    }

    /// Each of them.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Use> + Clone {
        self.stored.iter().map(move |stored| stored.beside(self.block))
    }

    /// The use, if there is exactly one.
    #[inline]
    pub fn only(self) -> Option<Use> {
        self.get(0).filter(|_| self.len() == 1)
    }

    #[inline]
    pub(crate) fn get(self, position: u32) -> Option<Use> {
        Some(self.stored.get(position as usize)?.beside(self.block))
    }
}
