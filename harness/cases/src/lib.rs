//! A case in any of its formats, from a file's name and bytes.
//!
//! This crate is unstable: depend on `shakedown` instead. It joins the GLSL formats of
//! `shakedown-test-files` and the IR's `.cfg_test`, which must not know each other.

use std::path::Path;
use std::{fmt, io};

pub use shakedown_ir_fuzz::CfgTest;
use shakedown_syntax::ZERO_BYTE_MESSAGE;
use shakedown_test_files::{CompileTest, ParseError, Section, ShaderTest, Stage, lines, read_text};

/// Why a test file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Parse(#[from] ParseError),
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
            Self::Shader(test) => test.extension(),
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

    /// What starts a comment line.
    pub fn comment_mark(&self) -> &'static str {
        match self {
            Self::Compile(_) | Self::Cfg(_) | Self::Source(_) => "//",
            Self::Shader(_) => "#",
        }
    }

    /// Its text, with a line of comment at the top or just after `#!amber`.
    pub fn with_comment(&self, comment: &str) -> String {
        let mut text = self.to_string();
        let start = text.find('\n').filter(|_| text.starts_with("#!")).map_or(0, |end| end + 1);
        text.insert_str(start, &format!("{} {comment}\n", self.comment_mark()));
        text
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
    Amber,
    Cfg,
    Source,
}

impl Format {
    fn of(extension: &str) -> Option<Self> {
        match extension {
            ShaderTest::EXTENSION => Some(Self::Shader),
            ShaderTest::AMBER_EXTENSION => Some(Self::Amber),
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
            Self::Amber => Some(TestFile::Shader(ShaderTest::parse_amber(text)?)),
            Self::Source => Some(TestFile::Source(text.to_owned())),
            Self::Cfg => {
                let text: String = lines(text).flat_map(|(_, line)| [line, "\n"]).collect();
                let test = CfgTest::parse(&text);
                Some(TestFile::Cfg(test.map_err(|it| ParseError::at(it.line as u32, it.message))?))
            }
        })
    }
}
