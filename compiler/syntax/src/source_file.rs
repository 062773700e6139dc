//! One text, its name and its lines.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

/// Text that is the caller's, or else shared. Either way a copy is cheap.
#[derive(Clone, Debug)]
pub(crate) enum Text<'a> {
    Borrowed(&'a str),
    Shared(Arc<str>),
}

impl Text<'_> {
    pub(crate) fn into_owned(self) -> Text<'static> {
        Text::Shared(match self {
            Self::Borrowed(text) => text.into(),
            Self::Shared(text) => text,
        })
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
        }
    }
}

/// A text and its name. CR, LF and CR LF each end a line.
#[derive(Clone, Debug)]
pub struct SourceFile<'a> {
    name: Text<'a>,
    pub(crate) text: Text<'a>,
    pub(crate) first_line: u32,
    /// Places in `text`. Most shaders never need them.
    line_starts: OnceLock<Vec<usize>>,
}

impl<'a> SourceFile<'a> {
    /// A whole file. `name` is for diagnostics, and for finding what the file includes.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self::of(Text::Borrowed(name), Text::Borrowed(text))
    }

    pub(crate) fn of(name: Text<'a>, text: Text<'a>) -> Self {
        Self { name, text, first_line: 1, line_starts: OnceLock::new() }
    }

    /// Says that the text is a part of the named file, such as a section of a test. This moves its
    /// [`Location`](crate::Location)s, but not `__LINE__`.
    #[must_use]
    pub fn starting_on_line(self, first_line: u32) -> Self {
        Self { first_line, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn into_owned(self) -> SourceFile<'static> {
        let Self { name, text, first_line, line_starts } = self;
        SourceFile { name: name.into_owned(), text: text.into_owned(), first_line, line_starts }
    }

    /// The line of the text that holds `position`, from 1.
    pub(crate) fn line_in_text(&self, position: usize) -> u32 {
        self.line_starts().partition_point(|&start| start <= position) as u32
    }

    /// Where the line that holds `position` starts in the text, and that line without its ending.
    pub(crate) fn line_around(&self, position: usize) -> (usize, &str) {
        let (starts, line) = (self.line_starts(), self.line_in_text(position) as usize);
        let (start, end) = (starts[line - 1], starts.get(line).copied().unwrap_or(self.text.len()));
        (start, self.text[start..end].trim_end_matches(['\r', '\n']))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = (0..bytes.len()).filter(|&position| ends_line(bytes, position));
            std::iter::once(0).chain(ends.map(|end| end + 1)).collect()
        })
    }
}

/// Whether the byte at `position` is the last of a line ending.
fn ends_line(bytes: &[u8], position: usize) -> bool {
    bytes[position] == b'\n'
        || (bytes[position] == b'\r' && bytes.get(position + 1) != Some(&b'\n'))
}
