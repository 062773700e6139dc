//! The input of the fuzz target `clone`.

use arbitrary::Unstructured;
use shakedown_cases::{CfgTest, TestFile};

use crate::Observer;
use crate::profile::report_draft;

/// Enough to leave holes in the arenas and put slots out of text order, which a parsed shader
/// does not have.
const MAX_EDITS: u8 = 3;

/// A shader, a few edits, and `check_copies`.
pub(crate) fn generate(bytes: &[u8], observer: &mut dyn Observer) -> TestFile {
    let input = &mut Unstructured::new(bytes);
    let count = input.int_in_range(0..=MAX_EDITS).unwrap_or_default();
    let edits: Vec<_> = (0..count).map(|_| input.arbitrary().unwrap_or_default()).collect();
    let test = CfgTest::from_choices(input, &edits, &mut |draft| report_draft(draft, observer));
    TestFile::Cfg(CfgTest { checks_copies: true, ..test })
}
