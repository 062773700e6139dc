//! From a file's name and bytes to the test that it holds.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{CompileTest, ShaderTest, Stage};

const MAX_FILE_SIZE: u64 = 64 << 20;

/// Why a test file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Parse(#[from] ParseError),
}

/// A mistake in a test file's own syntax.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

impl ParseError {
    pub(crate) fn at(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

/// A test in either format.
#[derive(Clone, Debug, PartialEq)]
pub enum TestFile {
    Compile(CompileTest),
    Shader(ShaderTest),
}

impl TestFile {
    /// Reads the file in the format that its name gives. `None` means that it is no test: the name
    /// is of neither format, or it is a shader with no `[config]` comment.
    pub fn read(path: &Path) -> Result<Option<Self>, ReadError> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("shader_test")) {
            return Ok(Some(Self::Shader(ShaderTest::parse(&read_text(path)?)?)));
        }
        let Some(stage) = Stage::from_path(path) else { return Ok(None) };
        Ok(CompileTest::parse(&read_text(path)?, stage)?.map(Self::Compile))
    }
}

/// A file's text. A file over 64 MiB is refused.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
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
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
