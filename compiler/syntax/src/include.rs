//! How the preprocessor asks its caller for the file of an `#include`.

use std::fmt;
use std::sync::Arc;

/// One `#include` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Include<'a> {
    /// What stands between the quotes or the angle brackets.
    pub path: &'a str,
    /// The name of the file that has the directive.
    pub includer: &'a str,
    /// The names of the files that led to the includer, innermost first.
    pub outer: &'a [&'a str],
    /// Whether it is `"path"`, which is looked for beside the includer first, and not `<path>`.
    pub is_quoted: bool,
}

/// The file that an `#include` stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IncludedFile {
    /// Its name in diagnostics. `#pragma once` takes files of one name for the same file.
    pub name: String,
    /// All its text.
    pub text: Arc<str>,
}

impl IncludedFile {
    /// The file of this name and text.
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// Finds the files of `#include`. Any function with the signature of `resolve` is one.
pub trait IncludeResolver: Send + Sync {
    /// The file that `include` names.
    ///
    /// # Errors
    ///
    /// Why there is none, in words for the user.
    fn resolve(&self, include: &Include<'_>) -> Result<IncludedFile, String>;
}

impl<F: Fn(&Include<'_>) -> Result<IncludedFile, String> + Send + Sync> IncludeResolver for F {
    fn resolve(&self, include: &Include<'_>) -> Result<IncludedFile, String> {
        self(include)
    }
}

impl fmt::Debug for dyn IncludeResolver + '_ {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("IncludeResolver")
    }
}
