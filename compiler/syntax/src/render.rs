//! Shows diagnostics with the source lines that they speak of.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, Config};

use crate::{Diagnostic, Diagnostics, LineIndex, Location, Severity, Span};

/// The most bytes of a long line that are quoted on each side of the place where a span starts.
const CONTEXT_BYTES: usize = 100;
/// The most characters of a message that are shown, since it may quote any amount of source.
const MESSAGE_CHARACTERS: usize = 500;
const ELLIPSIS: &str = "...";

impl Diagnostics {
    /// Every diagnostic, as plain text that is safe to write to a terminal.
    pub fn render(&self, file_name: &str, source: &str) -> String {
        self.render_at(file_name, source, 1)
    }

    /// Like [`render`](Self::render), for a shader that starts on line `first_line` of its file.
    pub fn render_at(&self, file_name: &str, source: &str, first_line: u32) -> String {
        let file = File::new(file_name, source, first_line);
        let mut text: String = self.iter().map(|diagnostic| render(diagnostic, &file)).collect();
        if self.dropped() > 0 {
            text += "note: there are more problems than are shown\n";
        }
        text
    }
}

impl Diagnostic {
    /// This diagnostic, as plain text that is safe to write to a terminal.
    pub fn render(&self, file_name: &str, source: &str) -> String {
        self.render_at(file_name, source, 1)
    }

    /// Like [`render`](Self::render), for a shader that starts on line `first_line` of its file.
    pub fn render_at(&self, file_name: &str, source: &str, first_line: u32) -> String {
        render(self, &File::new(file_name, source, first_line))
    }
}

struct File<'a> {
    name: String,
    source: &'a str,
    lines: LineIndex<'a>,
    first_line: u32,
}

impl<'a> File<'a> {
    fn new(name: &str, source: &'a str, first_line: u32) -> Self {
        Self { name: printable(name), source, lines: LineIndex::new(source), first_line }
    }
}

fn render(diagnostic: &Diagnostic, file: &File<'_>) -> String {
    let mut excerpts = Excerpts { file_name: &file.name, excerpts: Vec::new() };
    let mut quote = |style, span| {
        let (excerpt, marked) = Excerpt::new(file, span);
        excerpts.excerpts.push(excerpt);
        Label::new(style, excerpts.excerpts.len() - 1, marked)
    };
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
    term::emit_into_string(&Config::default(), &excerpts, &report)
        .expect("every label lies inside its own excerpt")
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
    text: String,
    location: Location,
}

impl Excerpt {
    /// Quotes the line where `span` starts, and gives the range of the quotation to mark.
    fn new(file: &File<'_>, span: Span) -> (Self, Range<usize>) {
        let File { source, lines, first_line, .. } = file;
        let line = lines.line_around(span.start);
        let within = |offset: usize| source.floor_char_boundary(offset.clamp(line.start, line.end));
        let start = within(span.start as usize);
        let shown = within(start.saturating_sub(CONTEXT_BYTES))..within(start + CONTEXT_BYTES);
        let end = within(span.end as usize).clamp(start, shown.end);

        let mut text = String::from(if shown.start > line.start { ELLIPSIS } else { "" });
        text += &printable(&source[shown.start..start]);
        let marked_from = text.len();
        text += &printable(&source[start..end]);
        let marked = marked_from..text.len();
        text += &printable(&source[end..shown.end]);
        text += if shown.end < line.end { ELLIPSIS } else { "" };
        let mut location = lines.locate(span.start);
        location.line = first_line.saturating_add(location.line - 1);
        (Self { text, location }, marked)
    }
}

/// Presents each excerpt as a file of one line that knows its true place.
struct Excerpts<'a> {
    file_name: &'a str,
    excerpts: Vec<Excerpt>,
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, _: usize) -> Result<&'a str, Error> {
        Ok(self.file_name)
    }

    fn source(&'a self, excerpt: usize) -> Result<&'a str, Error> {
        Ok(&self.excerpts[excerpt].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, excerpt: usize, _: usize) -> Result<usize, Error> {
        Ok(self.excerpts[excerpt].location.line as usize)
    }

    fn column_number(&'a self, excerpt: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.excerpts[excerpt].location.column as usize)
    }

    fn line_range(&'a self, excerpt: usize, line: usize) -> Result<Range<usize>, Error> {
        match line {
            0 => Ok(0..self.excerpts[excerpt].text.len()),
            given => Err(Error::LineTooLarge { given, max: 0 }),
        }
    }
}
