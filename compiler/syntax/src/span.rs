//! Places in the source text, as byte offsets and as lines and columns.

use std::ops::Range;

/// A range of bytes in the original text. A token made by a macro has the span of the invocation.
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

    /// The span as a range for slicing the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A physical place in a file, unaffected by `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// Line, from 1.
    pub line: u32,
    /// Column in characters, from 1.
    pub column: u32,
}

/// Turns offsets into lines and columns. CR, LF and CR LF each end a line.
#[derive(Clone, Debug)]
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    /// Indexes `text` in one pass.
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends = (0..bytes.len()).filter(|&offset| ends_line(bytes, offset));
        Self { text, starts: std::iter::once(0).chain(ends.map(|end| end + 1)).collect() }
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset as usize) as u32
    }

    /// The line and column of `offset`. An offset past the end counts as the end.
    pub fn locate(&self, offset: u32) -> Location {
        let line = self.line(offset);
        let before = self.starts[line as usize - 1]..self.text.floor_char_boundary(offset as usize);
        Location { line, column: self.text[before].chars().count() as u32 + 1 }
    }

    /// The bytes of the line that holds `offset`, without its ending.
    pub fn line_around(&self, offset: u32) -> Range<usize> {
        let line = self.line(offset) as usize;
        let start = self.starts[line - 1];
        let end = self.starts.get(line).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }
}

/// Whether the byte at `offset` is the last of a line ending.
fn ends_line(bytes: &[u8], offset: usize) -> bool {
    bytes[offset] == b'\n' || (bytes[offset] == b'\r' && bytes.get(offset + 1) != Some(&b'\n'))
}
