//! Compiles or preprocesses one source text.

use std::fmt;

use shakedown_ir::Shader;
use shakedown_syntax::{SourceFile, SourceMap, parse_file, preprocess_file};
use shakedown_typed_tree::Unit;

use crate::diagnostic::warnings;
use crate::{Diagnostic, Error, Options, Stage};

/// Compiles one shader. `name` is for diagnostics, and for [the resolver](Options::includes).
///
/// # Errors
///
/// If the text is not valid GLSL, or is past one of the compiler's limits.
pub fn compile(name: &str, source: &str, stage: Stage, options: &Options) -> Result<Object, Error> {
    let mut sources = SourceMap::new(SourceFile::new(name, source));
    let parsed = parse_file(&mut sources, &options.inner(stage));
    let (unit, diagnostics) = shakedown_check::check(parsed);
    let warnings = warnings(&diagnostics, &sources)?;
    Ok(Object { unit, stage, warnings, sources: sources.into_owned(), debug: options.debug })
}

/// A compiled shader, which can be linked into any number of programs.
pub struct Object {
    pub(crate) unit: Unit,
    stage: Stage,
    warnings: Vec<Diagnostic>,
    /// For link errors to quote.
    pub(crate) sources: SourceMap<'static>,
    debug: bool,
}

impl Object {
    /// The stage it was compiled for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The names of the files that it includes, each once, in the order of reading.
    pub fn included_files(&self) -> impl Iterator<Item = &str> {
        included_files(&self.sources)
    }

    /// The `constant_id` of each of its specialisation constants, local sizes included.
    pub fn spec_constant_ids(&self) -> impl Iterator<Item = u32> {
        self.unit.variables.iter().filter_map(|(_, it)| it.qualifiers.layout.constant_id)
    }

    /// Its IR, as text for people to read. The format may change in any release.
    pub fn ir(&self) -> String {
        self.lower().to_string()
    }

    /// Each link lowers afresh. That costs less than a copy, and nothing if the shader is only checked.
    pub(crate) fn lower(&self) -> Shader {
        let locate = |offset| self.sources.presumed(offset);
        shakedown_lower::lower_with_lines(&self.unit, self.debug.then_some(&locate))
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Object").field("stage", &self.stage).finish_non_exhaustive()
    }
}

fn included_files<'a>(sources: &'a SourceMap<'_>) -> impl Iterator<Item = &'a str> {
    sources.files()[1..].iter().map(SourceFile::name)
}

/// Runs the preprocessor alone. `name` is as for [`compile`].
///
/// # Errors
///
/// If a directive or a token is malformed, `#error` is reached, or a limit is passed.
pub fn preprocess(
    name: &str,
    source: &str,
    stage: Stage,
    options: &Options,
) -> Result<Preprocessed, Error> {
    let mut sources = SourceMap::new(SourceFile::new(name, source));
    let (text, diagnostics) = preprocess_file(&mut sources, &options.inner(stage));
    let warnings = warnings(&diagnostics, &sources)?;
    let included_files = included_files(&sources).map(str::to_owned).collect();
    Ok(Preprocessed { text, warnings, included_files })
}

/// A shader after preprocessing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preprocessed {
    text: String,
    warnings: Vec<Diagnostic>,
    included_files: Vec<String>,
}

impl Preprocessed {
    /// GLSL with no macros, conditionals, includes or comments.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the files that were included, each once, in the order of reading.
    pub fn included_files(&self) -> impl Iterator<Item = &str> {
        self.included_files.iter().map(String::as_str)
    }

    /// What the preprocessor warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
