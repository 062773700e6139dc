//! Shows diagnostics with the source lines that they speak of.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, Config};

use crate::{Diagnostic, Diagnostics, Location, Severity, SourceFile, SourceMap, Span};

/// The most bytes of a long line that are quoted on each side of the place where a span starts.
const CONTEXT_BYTES: usize = 100;
/// The most characters of a message that are shown, since it may quote any amount of source.
const MESSAGE_CHARACTERS: usize = 500;
const ELLIPSIS: &str = "...";

impl Diagnostics {
    /// Every diagnostic, as plain text that is safe to write to a terminal.
    pub fn render_in(&self, sources: &SourceMap<'_>) -> String {
        let mut text: String = self.iter().map(|it| it.render_in(sources)).collect();
        if self.dropped() > 0 {
            text += "note: there are more problems than are shown\n";
        }
        text
    }

    /// [`render_in`](Self::render_in) a single file.
    pub fn render(&self, file_name: &str, source: &str) -> String {
        self.render_in(&SourceMap::new(SourceFile::new(file_name, source)))
    }
}

impl Diagnostic {
    /// This diagnostic, as plain text that is safe to write to a terminal.
    pub fn render_in(&self, sources: &SourceMap<'_>) -> String {
        render(self, sources)
    }
}

fn render(diagnostic: &Diagnostic, sources: &SourceMap<'_>) -> String {
    let mut excerpts = Excerpts(Vec::new());
    let mut quote = |style, span| excerpts.quote(style, sources, span);
    let mut report = match diagnostic.severity {
        Severity::Warning => codespan::Diagnostic::warning(),
        Severity::Error => codespan::Diagnostic::error(),
    };
    report.message = shortened(&diagnostic.message);
    report.labels.push(quote(codespan::LabelStyle::Primary, diagnostic.span));
    for note in &diagnostic.notes {
        let message = shortened(&note.message);
        match note.span {
            Some(span) => {
                report
                    .labels
                    .push(quote(codespan::LabelStyle::Secondary, span).with_message(message));
            }
            None => report.notes.push(message),
        }
    }
    let Location { file, line, .. } = sources.locate(diagnostic.span.start);
    let name = sources[file].name();
    if sources.presumed(diagnostic.span.start) != (name, line) {
        report.notes.push(shortened(&format!("without `#line`, this is line {line} of {name}")));
    }
    excerpts.emit(&report)
}

/// An error about places in several shaders, as plain text that is safe to write to a terminal.
pub fn render_across<'a>(
    message: &str,
    places: impl IntoIterator<Item = (&'a SourceMap<'a>, Span)>,
) -> String {
    let mut excerpts = Excerpts(Vec::new());
    let quote = |(sources, span)| excerpts.quote(codespan::LabelStyle::Primary, sources, span);
    let labels = places.into_iter().map(quote).collect();
    excerpts
        .emit(&codespan::Diagnostic::error().with_message(shortened(message)).with_labels(labels))
}

/// Replaces the characters that could move the cursor, change colours or reorder text.
fn printable(text: &str) -> String {
    let is_unsafe = |character: char| match character {
        '\t' => false,
        '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    };
    text.replace(is_unsafe, "\u{fffd}")
}

fn shortened(message: &str) -> String {
    match message.char_indices().nth(MESSAGE_CHARACTERS) {
        Some((end, _)) => printable(&message[..end]) + ELLIPSIS,
        None => printable(message),
    }
}

/// The part of a line that is quoted for one label.
struct Excerpt {
    file_name: String,
    text: String,
    location: Location,
}

impl Excerpt {
    /// Quotes the line where `span` starts, and gives the range of the quotation to mark.
    fn new(sources: &SourceMap<'_>, span: Span) -> (Self, Range<usize>) {
        let (file, position) = sources.position(span.start);
        let (line_start, line) = sources[file].line_around(position);
        let (file_name, number) = sources.presumed(span.start);
        let location = Location { line: number, ..sources.locate(span.start) };
        let within = |position: usize| line.floor_char_boundary(position);
        let start = within(position - line_start);
        let shown = within(start.saturating_sub(CONTEXT_BYTES))..within(start + CONTEXT_BYTES);
        let end = within(start + span.range().len()).clamp(start, shown.end);

        let mut text = String::from(if shown.start > 0 { ELLIPSIS } else { "" });
        text += &printable(&line[shown.start..start]);
        let marked_from = text.len();
        text += &printable(&line[start..end]);
        let marked = marked_from..text.len();
        text += &printable(&line[end..shown.end]);
        text += if shown.end < line.len() { ELLIPSIS } else { "" };
        (Self { file_name: printable(file_name), text, location }, marked)
    }
}

/// Presents each excerpt as a file of one line that knows its true place.
struct Excerpts(Vec<Excerpt>);

impl Excerpts {
    fn quote(
        &mut self,
        style: codespan::LabelStyle,
        sources: &SourceMap<'_>,
        span: Span,
    ) -> Label<usize> {
        let (excerpt, marked) = Excerpt::new(sources, span);
        self.0.push(excerpt);
        Label::new(style, self.0.len() - 1, marked)
    }

    fn emit(&self, report: &codespan::Diagnostic<usize>) -> String {
        term::emit_into_string(&Config::default(), self, report)
            .expect("every label lies inside its own excerpt")
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, excerpt: usize) -> Result<&'a str, Error> {
        Ok(&self.0[excerpt].file_name)
    }

    fn source(&'a self, excerpt: usize) -> Result<&'a str, Error> {
        Ok(&self.0[excerpt].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, excerpt: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[excerpt].location.line as usize)
    }

    fn column_number(&'a self, excerpt: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[excerpt].location.column as usize)
    }

    fn line_range(&'a self, excerpt: usize, line: usize) -> Result<Range<usize>, Error> {
        match line {
            0 => Ok(0..self.0[excerpt].text.len()),
            given => Err(Error::LineTooLarge { given, max: 0 }),
        }
    }
}
