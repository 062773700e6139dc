//! The contents of a case's files, and how large they are.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) const MAX_FILE_SIZE: usize = 16 << 20;

/// One version of a case: the bytes of each file, in the order of their numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Files(pub(crate) Vec<Vec<u8>>);

/// How large a case is, over all its files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Size {
    pub bytes: usize,
    /// Those that are not blank.
    pub lines: usize,
    /// Words and punctuation marks, in comments too.
    pub tokens: usize,
}

impl Files {
    pub(crate) fn single(text: String) -> Self {
        Self(vec![text.into_bytes()])
    }
}

impl Size {
    pub(crate) fn of<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Self {
        texts.fold(Self::default(), |sum, text| {
            let lines = text.split(|&byte| byte == b'\n');
            Self {
                bytes: sum.bytes + text.len(),
                lines: sum.lines + lines.filter(|line| !line.trim_ascii().is_empty()).count(),
                tokens: sum.tokens + tokens(text).count(),
            }
        })
    }
}

/// The same in every process of one binary.
pub(crate) fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The words and punctuation marks of any bytes.
pub(crate) fn tokens(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let mut end = 0;
    text.chunk_by(move |left, right| in_word(left) && in_word(right)).filter_map(move |run| {
        end += run.len();
        (!run[0].is_ascii_whitespace()).then_some(end - run.len()..end)
    })
}
