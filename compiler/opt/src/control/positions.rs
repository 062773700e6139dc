//! Numbers blocks in text order, to tell in constant time whether one lies in a list.

use std::ops::RangeInclusive;

use shakedown_ir::{BlockId, Function, List};

/// The places of the blocks when this was made. It outlasts edits of instructions.
pub(crate) struct Positions(Vec<u32>);

impl Positions {
    pub(crate) fn new(function: &Function) -> Self {
        let mut positions = vec![0; function.block_arena().slot_count()];
        for (position, block) in (0..).zip(function.blocks()) {
            positions[block.index()] = position;
        }
        Self(positions)
    }

    pub(crate) fn of(&self, block: BlockId) -> u32 {
        self.0[block.index()]
    }

    /// The positions of a list's blocks, nested ones included.
    pub(crate) fn range(&self, list: List) -> RangeInclusive<u32> {
        self.of(list.first)..=self.of(list.last)
    }

    pub(crate) fn is_inside(&self, block: BlockId, list: List) -> bool {
        self.range(list).contains(&self.of(block))
    }
}
