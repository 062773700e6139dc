//! Errors and warnings, and the capped list that collects them.

use crate::Span;
use crate::limits::MAX_DIAGNOSTICS;

/// How bad a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The shader still compiles.
    Warning,
    /// The shader does not compile.
    Error,
}

/// More about a diagnostic: advice, or another place that matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// What to tell the user.
    pub message: String,
    /// The place it speaks of, if any.
    pub span: Option<Span>,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The broken rule in plain words, in lower case and with no full stop.
    pub message: String,
    /// The offending text.
    pub span: Span,
    /// Advice and related places.
    pub notes: Vec<Note>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, message, span, notes: Vec::new() }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds advice.
    #[must_use]
    pub fn with_note(mut self, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span: None });
        self
    }

    /// Points at a second place, such as an earlier declaration.
    #[must_use]
    pub fn with_note_at(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span: Some(span) });
        self
    }
}

/// The diagnostics of one shader in the order found: up to [`MAX_DIAGNOSTICS`] errors and as many
/// warnings, so that warnings never crowd out an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// Adds `diagnostic`, or only counts it when there are too many of its severity.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let count = match diagnostic.severity {
            Severity::Warning => &mut self.warnings,
            Severity::Error => &mut self.errors,
        };
        *count += 1;
        if *count <= MAX_DIAGNOSTICS {
            self.kept.push(diagnostic);
        }
    }

    /// Adds an error with no notes.
    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    /// Adds a warning with no notes.
    #[cold]
    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(span, message));
    }

    /// Whether there is any error.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The number of errors, including those that were not kept.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether further errors would be dropped, so that looking for more is pointless.
    pub fn is_full(&self) -> bool {
        self.errors > MAX_DIAGNOSTICS
    }

    /// The number of diagnostics that were counted but not kept.
    pub(crate) fn dropped(&self) -> usize {
        self.errors + self.warnings - self.kept.len()
    }

    /// Puts the diagnostics in source order.
    pub fn sort(&mut self) {
        self.kept.sort_by_key(|diagnostic| diagnostic.span.start);
    }

    /// The diagnostics that were kept.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.kept.iter()
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
