//! The input of the fuzz target `clone`.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use shakedown_cases::{CfgTest, TestFile};

/// Enough to leave holes in the arenas and put slots out of text order, which a parsed shader
/// does not have.
const MAX_EDITS: u8 = 3;

/// The bytes that choose an IR shader to copy. `Debug` shows the `.cfg_test` that they give.
#[derive(Clone)]
pub struct CopyChoices(pub Vec<u8>);

impl CopyChoices {
    /// A shader, a few edits, and `check_copies`.
    pub fn test(&self) -> TestFile {
        let input = &mut Unstructured::new(&self.0);
        let count = input.int_in_range(0..=MAX_EDITS).unwrap_or_default();
        let edits: Vec<_> = (0..count).map(|_| input.arbitrary().unwrap_or_default()).collect();
        let test = CfgTest::from_choices(input, &edits, &mut |_| {});
        TestFile::Cfg(CfgTest { checks_copies: true, ..test })
    }
}

impl<'a> Arbitrary<'a> for CopyChoices {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self(input.bytes(input.len())?.to_vec()))
    }
}

impl fmt::Debug for CopyChoices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.test())
    }
}
