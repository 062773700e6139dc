//! Errors and warnings.

use std::fmt;

use shakedown_link::LinkError;
use shakedown_syntax::{self as syntax, Location, SourceMap, Span};

use crate::Object;

/// How bad a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The shader still compiles.
    Warning,
    /// The shader does not compile, or the program does not link.
    Error,
}

/// One error or warning.
///
/// It displays as lines of plain text that name the file and quote the source. The wording of
/// messages may change in any release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    file: Option<String>,
    location: Option<Location>,
    rendered: String,
}

impl Diagnostic {
    fn new(diagnostic: &syntax::Diagnostic, sources: &SourceMap<'_>) -> Self {
        let location = sources.locate(diagnostic.span.start);
        Self {
            severity: match diagnostic.severity {
                syntax::Severity::Warning => Severity::Warning,
                syntax::Severity::Error => Severity::Error,
            },
            message: diagnostic.message.clone(),
            file: Some(sources[location.file].name().to_owned()),
            location: Some(location),
            rendered: diagnostic.render_in(sources),
        }
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The name of the shader, or of the included file, that it is in. A link error has none.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line in the text of that file, from 1, whatever `#line` says. A link error has none.
    pub fn line(&self) -> Option<u32> {
        self.location.map(|location| location.line)
    }

    /// The column in characters, from 1. A link error has none.
    pub fn column(&self) -> Option<u32> {
        self.location.map(|location| location.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.rendered.trim_end())
    }
}

/// Why a shader did not compile, or a program did not link or has no SPIR-V. It displays as all its
/// diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    kind: Kind,
}

/// What a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Invalid,
    Unsupported,
    Unlocated,
}

impl Error {
    /// At least one error, and any warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether the input uses something that this compiler does not support yet. If so it may be
    /// valid GLSL, and the other errors may only follow from that.
    pub fn is_unsupported(&self) -> bool {
        self.kind == Kind::Unsupported
    }

    /// Whether [`LinkOptions::auto_locations`](crate::LinkOptions::auto_locations) would lift it.
    pub fn needs_locations(&self) -> bool {
        self.kind == Kind::Unlocated
    }

    pub(crate) fn unlocated(varying: &str) -> Self {
        let message = format_args!(
            "`{varying}` has no `location`, and SPIR-V does not match varyings by name: \
             link the stages together, or give each varying a location"
        );
        Self { kind: Kind::Unlocated, ..Self::without_place(&message) }
    }

    pub(crate) fn in_source(error: &syntax::Diagnostic, sources: &SourceMap<'_>) -> Self {
        Self { diagnostics: vec![Diagnostic::new(error, sources)], kind: Kind::Invalid }
    }

    /// `places` are the declarations that it is about.
    pub(crate) fn from_link(error: &LinkError, places: &[(&Object, Span)]) -> Self {
        let kind = if error.is_unsupported() { Kind::Unsupported } else { Kind::Invalid };
        let mut error = Self { kind, ..Self::without_place(error) };
        if let ([diagnostic], [_, ..]) = (&mut error.diagnostics[..], places) {
            let places = places.iter().map(|&(object, span)| (&object.sources, span));
            diagnostic.rendered = syntax::render_across(&diagnostic.message, places);
        }
        error
    }

    pub(crate) fn without_place(error: &dyn fmt::Display) -> Self {
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            message: error.to_string(),
            file: None,
            location: None,
            rendered: format!("error: {error}"),
        };
        Self { diagnostics: vec![diagnostic], kind: Kind::Invalid }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(formatter, "{}{diagnostic}", if index == 0 { "" } else { "\n\n" })?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// The warnings of a step, unless it had an error.
pub(crate) fn warnings(
    diagnostics: &syntax::Diagnostics,
    sources: &SourceMap<'_>,
) -> Result<Vec<Diagnostic>, Error> {
    let converted = diagnostics.iter().map(|it| Diagnostic::new(it, sources)).collect();
    if diagnostics.has_errors() {
        return Err(Error { diagnostics: converted, kind: Kind::Invalid });
    }
    Ok(converted)
}
