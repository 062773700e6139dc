//! What keeps time, memory and stack in proportion to the size of a module. Past any of these, a
//! module is unsupported, not invalid.

use crate::Feature;
use crate::error::{Read, ensure};

/// Arrays and structs inside each other.
pub const MAX_TYPE_DEPTH: u32 = 255;
/// Constants inside each other that the IR has to compute where they are used.
pub const MAX_CONSTANT_DEPTH: u32 = 64;
/// Ifs and loops inside each other in the IR. A construct of the module may take two.
pub const MAX_NESTING: u32 = 4096;
/// Bytes of a block, and of the part of a run-time sized array that can be reached.
pub const MAX_BLOCK_BYTES: u32 = 1 << 30;
/// Instructions, operands and parts of constants that any module may become.
pub const BASE_GROWTH: usize = 1 << 18;
/// As many more for each word of the module.
pub const GROWTH_PER_WORD: usize = 64;

/// What is left of the growth that a module is allowed.
#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn for_words(words: usize) -> Self {
        Self(words.saturating_mul(GROWTH_PER_WORD).saturating_add(BASE_GROWTH))
    }

    pub(crate) fn spend(&mut self, amount: usize) -> Read {
        ensure(amount <= self.0, Feature::Growth)?;
        self.0 -= amount;
        Ok(())
    }
}
