//! From a file's name and bytes to the test that it holds.

use std::borrow::Cow;
use std::path::Path;

use crate::{CompileTest, ShaderTest, Stage};

/// Why a test file could not be read.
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
    /// Reads `text` in the format that `path` names. `None` means that it is no test: the name is
    /// of neither format, or it is a shader with no `[config]` comment.
    pub fn parse(path: &Path, text: &str) -> Result<Option<Self>, ParseError> {
        if has_extension(path, "shader_test") {
            return Ok(Some(Self::Shader(ShaderTest::parse(text)?)));
        }
        let Some(stage) = stage_of(path) else { return Ok(None) };
        Ok(CompileTest::parse(text, stage)?.map(Self::Compile))
    }
}

/// Whether a file of this name can hold a test.
pub fn is_test_file(path: &Path) -> bool {
    has_extension(path, "shader_test") || stage_of(path).is_some()
}

/// A file's text: UTF-8, unless a byte order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn stage_of(path: &Path) -> Option<Stage> {
    let name = if has_extension(path, "glsl") { Path::new(path.file_stem()?) } else { path };
    Stage::from_extension(name.extension()?.to_str()?)
}
