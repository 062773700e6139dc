//! How an instruction or an if stores what it reads.

use smallvec::SmallVec;

use crate::{Handle, Operand};

/// The operands of one user. Each has the position at which its value's use list records it, so
/// that it is unlinked in constant time however many uses the value has.
///
/// Most users have at most two, and only the others pay for more.
#[derive(Debug)]
pub(crate) enum Operands {
    Few { count: Count, list: [Operand; 2], positions: [u32; 2] },
    Many(Box<Many>),
}

/// As an enum it needs no check of bounds, and has room for the tag of [`Operands`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Zero,
    One,
    Two,
}

#[derive(Debug)]
pub(crate) struct Many {
    list: SmallVec<[Operand; 4]>,
    positions: SmallVec<[u32; 4]>,
}

/// Fills the room past the count.
const UNUSED: Operand = Operand::Constant(Handle::DANGLING);

impl Operands {
    pub(crate) const NONE: Self =
        Self::Few { count: Count::Zero, list: [UNUSED; 2], positions: [0; 2] };

    /// `record` gets each operand in order, with its index, and gives its position.
    #[inline]
    pub(crate) fn new(list: &[Operand], mut record: impl FnMut(u32, Operand) -> u32) -> Self {
        let (count, list, positions) = match *list {
            [] => return Self::NONE,
            [only] => (Count::One, [only, UNUSED], [record(0, only), 0]),
            [first, second] => (Count::Two, [first, second], [record(0, first), record(1, second)]),
            _ => {
                let positions = (0..).zip(list).map(|(index, &it)| record(index, it)).collect();
                return Self::Many(Box::new(Many { list: SmallVec::from_slice(list), positions }));
            }
        };
        Self::Few { count, list, positions }
    }

    #[inline]
    pub(crate) fn list(&self) -> &[Operand] {
        match self {
            Self::Few { count, list, .. } => &list[..*count as usize],
            Self::Many(many) => &many.list,
        }
    }

    /// The position of each operand.
    #[inline]
    pub(crate) fn positions(&self) -> &[u32] {
        match self {
            Self::Few { count, positions, .. } => &positions[..*count as usize],
            Self::Many(many) => &many.positions,
        }
    }

    /// One operand and its position.
    #[inline]
    pub(crate) fn at(&mut self, index: u32) -> (&mut Operand, &mut u32) {
        let (list, positions) = match self {
            Self::Few { count, list, positions } => {
                (&mut list[..*count as usize], &mut positions[..])
            }
            Self::Many(many) => (many.list.as_mut_slice(), many.positions.as_mut_slice()),
        };
        (&mut list[index as usize], &mut positions[index as usize])
    }

    /// Adds an operand that is still to be set, and gives its index.
    pub(crate) fn grow(&mut self) -> u32 {
        let index = self.list().len() as u32;
        match *self {
            Self::Few { count: ref mut count @ Count::Zero, .. } => *count = Count::One,
            Self::Few { count: ref mut count @ Count::One, .. } => *count = Count::Two,
            Self::Few { count: Count::Two, list: [first, second], positions: [a, b] } => {
                *self = Self::new(&[first, second, UNUSED], |index, _| [a, b, 0][index as usize]);
            }
            Self::Many(ref mut many) => {
                many.list.push(UNUSED);
                many.positions.push(0);
            }
        }
        index
    }

    pub(crate) fn pop(&mut self) -> Option<Operand> {
        let last = *self.list().last()?;
        match self {
            Self::Few { count: count @ Count::Two, .. } => *count = Count::One,
            Self::Few { count, .. } => *count = Count::Zero,
            Self::Many(many) => {
                many.list.pop();
                many.positions.pop();
            }
        }
        Some(last)
    }
}
