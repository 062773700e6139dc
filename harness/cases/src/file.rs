//! From a file's name and bytes to the test that it holds.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use shakedown_syntax::ZERO_BYTE_MESSAGE;

use crate::{CfgTest, CompileTest, Section, ShaderTest, Stage};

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

/// A test in any format.
#[derive(Clone, Debug, PartialEq)]
pub enum TestFile {
    Compile(CompileTest),
    Shader(ShaderTest),
    Cfg(CfgTest),
    /// Any text: a compiler may reject it, but must not go wrong on it.
    Source(String),
}

impl TestFile {
    /// What the name of a [`TestFile::Source`] ends in.
    pub const SOURCE_EXTENSION: &str = "source_test";

    /// Reads the file in the format that its name gives. `None` means that it is no test: the name
    /// is of no format, or it is a shader with no `[config]` comment.
    pub fn read(path: &Path) -> Result<Option<Self>, ReadError> {
        let Some(format) = Format::of(&Self::extension_of(path)) else { return Ok(None) };
        Ok(format.parse(&read_text(path)?)?)
    }

    /// The part of a file's name that gives its format, for [`TestFile::parse`].
    pub fn extension_of(path: &Path) -> String {
        match Stage::from_path(path) {
            Some(stage) => stage.file_extension().to_owned(),
            None => path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase(),
        }
    }

    /// Whether a file with this extension may hold a test.
    pub fn has_format(extension: &str) -> bool {
        Format::of(extension).is_some()
    }

    /// Reads the text of a file with this extension, as [`TestFile::read`] would.
    pub fn parse(text: &str, extension: &str) -> Result<Option<Self>, ParseError> {
        Format::of(extension).map_or(Ok(None), |format| format.parse(text))
    }

    /// What the name of a file that holds it must end in.
    pub fn extension(&self) -> &'static str {
        match self {
            Self::Compile(test) => test.shader.stage.file_extension(),
            Self::Shader(_) => ShaderTest::EXTENSION,
            Self::Cfg(_) => CfgTest::EXTENSION,
            Self::Source(_) => Self::SOURCE_EXTENSION,
        }
    }

    /// Its GLSL shaders.
    pub fn shaders(&self) -> &[Section] {
        match self {
            Self::Compile(test) => std::slice::from_ref(&test.shader),
            Self::Shader(test) => &test.shaders,
            Self::Cfg(_) | Self::Source(_) => &[],
        }
    }

    /// What starts a comment line at the top of its text.
    pub fn comment_mark(&self) -> &'static str {
        match self {
            Self::Compile(_) | Self::Cfg(_) | Self::Source(_) => "//",
            Self::Shader(_) => "#",
        }
    }
}

impl fmt::Display for TestFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compile(test) => f.write_str(&test.shader.source),
            Self::Shader(test) => test.fmt(f),
            Self::Cfg(test) => test.fmt(f),
            Self::Source(text) => f.write_str(text),
        }
    }
}

/// What an extension says of a file's text.
enum Format {
    Compile(Stage),
    Shader,
    Cfg,
    Source,
}

impl Format {
    fn of(extension: &str) -> Option<Self> {
        match extension {
            ShaderTest::EXTENSION => Some(Self::Shader),
            TestFile::SOURCE_EXTENSION => Some(Self::Source),
            CfgTest::EXTENSION => Some(Self::Cfg),
            _ => Stage::from_file_extension(extension).map(Self::Compile),
        }
    }

    fn parse(self, text: &str) -> Result<Option<TestFile>, ParseError> {
        if !matches!(self, Self::Source)
            && let Some((line, _)) = lines(text).find(|(_, content)| content.contains('\0'))
        {
            return Err(ParseError::at(line, ZERO_BYTE_MESSAGE));
        }
        Ok(match self {
            Self::Compile(stage) => CompileTest::parse(text, stage)?.map(TestFile::Compile),
            Self::Shader => Some(TestFile::Shader(ShaderTest::parse(text)?)),
            Self::Source => Some(TestFile::Source(text.to_owned())),
            Self::Cfg => {
                let text: String = lines(text).flat_map(|(_, line)| [line, "\n"]).collect();
                let test = CfgTest::parse(&text);
                Some(TestFile::Cfg(test.map_err(|it| ParseError::at(it.line as u32, it.message))?))
            }
        })
    }
}

/// A file's text. A file over 64 MiB is refused.
pub fn read_text(path: &Path) -> io::Result<String> {
    // Most files then take one read.
    let mut bytes = Vec::with_capacity(16 << 10);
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
