//! Places in the source.

use std::ops::Range;

/// A range of offsets in a [`SourceMap`](crate::SourceMap). A token made by a macro has the span of
/// the invocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Offset of the first byte.
    pub start: u32,
    /// Offset just past the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes `start..end`.
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// The span as a range, which slices the text of a shader without `#include`. For any there is
    /// [`SourceMap::text`](crate::SourceMap::text).
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
