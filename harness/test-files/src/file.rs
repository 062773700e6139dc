//! A file's bytes as text and as numbered lines.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_FILE_SIZE: u64 = 64 << 20;

/// A mistake in a test file's own syntax.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

impl ParseError {
    pub fn at(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

/// A file's text. A file over 64 MiB is refused.
pub fn read_text(path: &Path) -> io::Result<String> {
    read_text_from(File::open(path)?)
}

/// [`read_text`] for what is open already.
pub fn read_text_from(reader: impl Read) -> io::Result<String> {
    // Most files then take one read.
    let mut bytes = Vec::with_capacity(16 << 10);
    reader.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!(
            "it is over the limit of {} MiB",
            MAX_FILE_SIZE >> 20
        )));
    }
    Ok(decode(&bytes).into_owned())
}

/// Bytes as text: UTF-8, unless a byte order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Numbered lines. As in GLSL, a lone carriage return ends a line too.
pub fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
