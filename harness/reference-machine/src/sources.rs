//! Puts the reference's findings into words, with the lines of the test file.

use std::fmt::Display;

use shakedown_reference::{Doubt, Hazard, HazardCause, Reason};
use shakedown_syntax::{SourceFile, SourceMap, Span};
use shakedown_test_files::{Section, Stage, Stop};

/// How much of a source line a message quotes, in characters.
const MAX_QUOTE: usize = 120;

/// The text of a program.
pub(crate) struct Sources<'a> {
    pub(crate) sections: &'a [&'a Section],
    /// Turns a span of the program into the position of a section and a span in that.
    pub(crate) locate: &'a dyn Fn(Span) -> (usize, Span),
}

/// A piece of a shader.
struct Excerpt<'a> {
    stage: Stage,
    line: u32,
    text: &'a str,
}

impl Sources<'_> {
    pub(crate) fn stop_for(&self, doubt: Doubt) -> Stop {
        match doubt.reason {
            Reason::Unsupported | Reason::Unlinked => Stop::Unsupported(self.doubt(doubt)),
            _ => Stop::Inconclusive(self.doubt(doubt)),
        }
    }

    pub(crate) fn doubt(&self, Doubt { reason, span }: Doubt) -> String {
        self.describe(reason, span)
    }

    /// The fault may lie in an earlier stage than the read that it spoils, so that is named too.
    pub(crate) fn hazard(&self, Hazard { cause, span, declaration }: Hazard) -> String {
        let description = self.describe(cause, span);
        match (cause, declaration.and_then(|span| self.excerpt(span))) {
            (
                HazardCause::UnwrittenOutput | HazardCause::OutputAfterEmit,
                Some(Excerpt { stage, line, .. }),
            ) => {
                format!("{description}, from line {line} in the {stage} shader")
            }
            _ => description,
        }
    }

    fn excerpt(&self, span: Span) -> Option<Excerpt<'_>> {
        let (position, span) = (self.locate)(span);
        let section = self.sections.get(position)?;
        let file = SourceFile::new("", &section.source).starting_on_line(section.first_line);
        let sources = SourceMap::new(file);
        let text = section.source.get(span.range()).filter(|text| !text.is_empty())?;
        let line = sources.locate(span.start).line;
        Some(Excerpt { stage: section.stage, line, text })
    }

    /// Says `what` happened, with the file's line and the text at fault if there is any.
    fn describe(&self, what: impl Display, span: Span) -> String {
        let Some(Excerpt { stage, line, text }) = self.excerpt(span) else {
            return what.to_string();
        };
        let quote: String = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let ellipsis = if quote.chars().count() > MAX_QUOTE { "..." } else { "" };
        let place = match stage {
            Stage::Compute => String::new(),
            _ => format!(" in the {stage} shader"),
        };
        format!("line {line}: {what}: `{quote:.MAX_QUOTE$}{ellipsis}`{place}")
    }
}
