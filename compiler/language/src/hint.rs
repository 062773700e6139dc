//! Control-flow attributes. They ask for a form of code, and change no result.

use crate::keywords;

keywords! {
    /// What an attribute asks of an `if` or a `switch`.
    BranchHint {
        Flatten = "flatten",
        DontFlatten = "dont_flatten",
    }
}

keywords! {
    /// An attribute of a loop, in the order of the bits of SPIR-V's loop control.
    LoopHint {
        Unroll = "unroll",
        DontUnroll = "dont_unroll",
        DependencyInfinite = "dependency_infinite",
        DependencyLength = "dependency_length",
        MinIterations = "min_iterations",
        MaxIterations = "max_iterations",
        IterationMultiple = "iteration_multiple",
        PeelCount = "peel_count",
        PartialCount = "partial_count",
    }
}

impl LoopHint {
    /// Whether it is written with a number.
    pub const fn takes_count(self) -> bool {
        self as usize >= Self::DependencyLength as usize
    }
}

/// The attributes of one loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LoopHints {
    present: u16,
    counts: [u32; LoopHint::ALL.len()],
}

impl LoopHints {
    /// Adds a hint. The count is dropped unless the hint takes one.
    pub fn set(&mut self, hint: LoopHint, count: u32) {
        self.present |= 1 << hint as u16;
        self.counts[hint as usize] = if hint.takes_count() { count } else { 0 };
    }

    /// Whether the loop has this hint.
    pub const fn contains(&self, hint: LoopHint) -> bool {
        self.present >> hint as u16 & 1 != 0
    }

    /// Whether the loop has no hint.
    pub const fn is_empty(&self) -> bool {
        self.present == 0
    }

    /// The hints in order, each with its count if it takes one.
    pub fn iter(&self) -> impl Iterator<Item = (LoopHint, Option<u32>)> {
        let present = LoopHint::ALL.iter().filter(|&&hint| self.contains(hint));
        present.map(|&hint| (hint, hint.takes_count().then(|| self.counts[hint as usize])))
    }
}
