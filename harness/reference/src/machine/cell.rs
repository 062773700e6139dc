//! The pieces of memory in which the checks for races, aliases and the order of operands think.
//!
//! Variables cannot overlap, so each of their scalars is a cell, whatever its width. Blocks that
//! share a buffer can, so a buffer is cut into cells by the byte: as finely as the smallest scalar
//! of the program needs. Two accesses then have a cell in common if and only if they have a byte.

use crate::code::Space;
use crate::scope::Writes;

/// The buffer that stands for the memory of all shared blocks.
pub(super) const SHARED_BUFFER: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cell {
    Variable(Space, u32),
    /// The bytes of a buffer from `offset` up to the next cell.
    Bytes {
        buffer: u16,
        offset: u32,
    },
    Texel {
        image: u16,
        index: u32,
    },
}

impl Cell {
    /// The kind of memory, for a cell that other invocations can see.
    #[inline]
    pub(super) fn kind(self) -> Writes {
        match self {
            Self::Variable(..) | Self::Bytes { buffer: SHARED_BUFFER, .. } => Writes::SHARED,
            Self::Bytes { .. } => Writes::BUFFERS,
            Self::Texel { .. } => Writes::IMAGES,
        }
    }

    /// All cells of a scalar of `size` bytes that starts with this one. The cells of a buffer have
    /// `cell_size` bytes, which divides the size and the offset of every scalar.
    #[inline]
    pub(super) fn spanning(self, size: u32, cell_size: u32) -> impl Iterator<Item = Self> {
        let mut next = Some((self, size));
        std::iter::from_fn(move || {
            let (cell, left) = next.take()?;
            if let Self::Bytes { buffer, offset } = cell
                && left > cell_size
            {
                next = Some((Self::Bytes { buffer, offset: offset + cell_size }, left - cell_size));
            }
            Some(cell)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Cell;
    use crate::machine::order::OperandLog;
    use crate::machine::races::{Contended, Races, Touch};
    use crate::scope::Scope;

    /// The cells of each of two scalars, for all that fit in 16 bytes, and whether they overlap.
    fn pairs() -> impl Iterator<Item = ([Vec<Cell>; 2], bool)> {
        let scalars = || {
            [1, 2, 4, 8]
                .into_iter()
                .flat_map(|size| (0..16 / size).map(move |nth| (nth * size, size)))
        };
        scalars().flat_map(move |first| scalars().map(move |second| [first, second])).map(|pair| {
            let [(start, size), (other_start, other_size)] = pair;
            let cells = pair.map(|(offset, own_size)| {
                Cell::Bytes { buffer: 0, offset }.spanning(own_size, size.min(other_size)).collect()
            });
            (cells, start < other_start + other_size && other_start < start + size)
        })
    }

    #[test]
    fn scalars_race_only_where_they_share_a_byte() {
        for ([first, second], overlap) in pairs() {
            for touch in [Touch::Read, Touch::Write, Touch::Atomic(Scope::Device)] {
                let mut races = Races::new(true, true, Contended::default());
                races.order.start_group();
                assert!(!first.iter().any(|&cell| races.is_race(cell, Touch::Write, 0, false)));
                let is_race = second.iter().any(|&cell| races.is_race(cell, touch, 1, false));
                assert_eq!(is_race, overlap, "{first:?} {touch:?} {second:?}");
            }
        }
    }

    #[test]
    fn operands_conflict_only_where_they_share_a_byte() {
        for ([first, second], overlap) in pairs() {
            let mut log = OperandLog::default();
            log.begin(0);
            first.iter().for_each(|&cell| log.log(cell, true, 0));
            log.switch();
            second.iter().for_each(|&cell| log.log(cell, false, 0));
            assert_eq!(log.end(), overlap, "{first:?} {second:?}");
        }
    }
}
