//! Runs of instructions, and literal strings.

use spirv::Op;

use super::Words;

const USUAL_WORDS: usize = 256;

/// A run of instructions.
pub(crate) struct Section {
    pub(crate) words: Vec<u32>,
    /// Some instruction is too long for its word count.
    overflowed: bool,
}

impl From<Vec<u32>> for Section {
    fn from(words: Vec<u32>) -> Self {
        Self { words, overflowed: false }
    }
}

impl Section {
    /// A section with room for a small shader, since growing by steps costs more than the writing.
    pub(crate) fn roomy() -> Self {
        Vec::with_capacity(USUAL_WORDS).into()
    }

    /// A section that most modules leave empty.
    pub(super) fn empty() -> Self {
        Vec::new().into()
    }

    #[inline]
    pub(crate) fn push(&mut self, op: Op, operands: &[u32]) {
        self.push_joined(op, operands, &[]);
    }

    /// Adds an instruction whose operands are `head` and then `tail`.
    #[inline(always)]
    pub(crate) fn push_joined(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        let count = 1 + head.len() + tail.len();
        self.overflowed |= count > u16::MAX.into();
        self.words.reserve(count);
        self.words.push((count as u32) << 16 | op as u32);
        self.words.extend_from_slice(head);
        // Most tails are too short for a call of `memcpy` to pay.
        tail.iter().for_each(|&word| self.words.push(word));
    }

    pub(crate) fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// Moves the instructions of `other` here, and leaves it ready for reuse.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.overflowed |= other.overflowed;
        self.words.append(&mut other.words);
    }
}

/// A literal string: its bytes, then zeros up to the end of a word.
pub(crate) fn string(text: &str) -> Words {
    let (whole, rest) = text.as_bytes().as_chunks();
    let mut words = Words::new();
    whole.iter().for_each(|&bytes| words.push(u32::from_le_bytes(bytes)));
    words.push(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
    words
}
