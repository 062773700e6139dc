//! The control masks of selections and loops.

use shakedown_ir::{BranchHint, LoopHint, LoopHints};
use spirv::SelectionControl;

use crate::module::{Minor, Words};

pub(super) fn selection_control(hint: Option<BranchHint>) -> SelectionControl {
    match hint {
        None => SelectionControl::NONE,
        Some(BranchHint::Flatten) => SelectionControl::FLATTEN,
        Some(BranchHint::DontFlatten) => SelectionControl::DONT_FLATTEN,
    }
}

/// The mask and its counts. A hint changes no result, so one that the module cannot have is left out.
pub(super) fn loop_control(hints: LoopHints, minor: Minor) -> Words {
    use LoopHint::*;

    let mut words = Words::from_slice(&[0]);
    for (hint, count) in hints.iter() {
        let (first, rival) = match hint {
            Unroll => (0, Some(DontUnroll)),
            DontUnroll => (0, None),
            DependencyInfinite => (1, Some(DependencyLength)),
            DependencyLength => (1, None),
            MinIterations | MaxIterations | IterationMultiple => (4, None),
            PeelCount | PartialCount => (4, Some(DontUnroll)),
        };
        let is_void = hint == IterationMultiple && count == Some(0);
        if minor >= first && !is_void && !rival.is_some_and(|rival| hints.contains(rival)) {
            words[0] |= 1 << hint as u32;
            words.extend(count);
        }
    }
    words
}
