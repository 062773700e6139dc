//! What `check` says about lines of the user's files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shakedown_invent as invent;
use shakedown_syntax::{Diagnostic, SourceFile, SourceMap, Span};
use shakedown_test_files::lines;

use crate::plain::{Place, Program, Source, line_at, place_of};

/// What a [`Remark`] is about. The names are those of `check --json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// The compiler's.
    Error,
    Warning,
    /// Undefined behaviour that every input meets.
    Undefined,
    /// Undefined behaviour that only some do.
    Hazard,
    /// A result that the specification leaves open.
    Doubt,
    /// Why there is no test.
    Obstacle,
    Note,
}

/// A diagnostic.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub topic: Topic,
    /// It has no place and no count.
    pub message: String,
    pub place: Option<Place>,
    /// How many inputs met it.
    pub inputs: Option<u32>,
    /// All of that for people, with the line quoted.
    pub text: String,
}

impl Remark {
    pub(super) fn note(message: String) -> Self {
        let text = format!("note: {message}");
        Self { topic: Topic::Note, message, place: None, inputs: None, text }
    }

    pub(super) fn of_compiler(diagnostic: &shakedown_compiler::Diagnostic) -> Self {
        let is_error = diagnostic.severity() == shakedown_compiler::Severity::Error;
        Self {
            topic: if is_error { Topic::Error } else { Topic::Warning },
            message: diagnostic.message().into(),
            place: place_of(diagnostic),
            inputs: None,
            text: diagnostic.to_string(),
        }
    }
}

/// Lines that follow each other in one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    pub file: String,
    pub line: u32,
    pub last_line: u32,
}

/// Takes places in a program's texts back to the files that it was read from.
pub(super) struct Locator<'a> {
    pub(super) program: &'a Program,
    pub(super) sources: &'a [Source],
}

impl Locator<'_> {
    pub(super) fn place(&self, place: &invent::Place) -> Option<Place> {
        self.program.place(place.shader, place.line)
    }

    fn text(&self, place: &invent::Place) -> &str {
        let section = self.program.sections.get(place.shader);
        section.and_then(|it| it.source.get(place.bytes.clone())).unwrap_or_default()
    }

    /// A hazard or a doubt, which some of `tried` inputs met.
    pub(super) fn met(&self, topic: Topic, met: &invent::Met<impl ToString>, tried: u32) -> Remark {
        let mut notes = vec![match met.inputs {
            inputs if inputs >= tried => "on every input that was tried".into(),
            inputs => format!("on {inputs} of the {tried} inputs that were tried"),
        }];
        let declared = met.declaration.as_ref().and_then(|it| self.place(it));
        notes.extend(declared.map(|place| format!("the variable is declared at {place}")));
        let remark = self.remark(topic, met.cause.to_string(), met.place.as_ref(), notes);
        Remark { inputs: Some(met.inputs), ..remark }
    }

    pub(super) fn remark(
        &self,
        topic: Topic,
        message: String,
        at: Option<&invent::Place>,
        notes: Vec<String>,
    ) -> Remark {
        let (label, lead) = match topic {
            Topic::Undefined => ("error", "undefined behaviour: "),
            Topic::Hazard => ("note", "undefined for some inputs: "),
            Topic::Doubt => ("note", "the reference cannot tell a result: "),
            _ => ("note", ""),
        };
        let headline = format!("{lead}{message}");
        let place = at.and_then(|at| self.place(at));
        let quoted = place.as_ref().zip(at).and_then(|(place, at)| {
            let line = line_at(place, self.sources)?;
            let marked = Diagnostic::error(self.span_in(&line, at), &headline);
            let marked = notes.iter().fold(marked, Diagnostic::with_note);
            let file = SourceFile::new(&place.file, &line).starting_on_line(place.line);
            Some(marked.render_in(&SourceMap::new(file)).replacen("error", label, 1))
        });
        let text = quoted.unwrap_or_else(|| {
            notes.iter().fold(format!("{label}: {headline}"), |text, it| text + "\n  = " + it)
        });
        Remark { topic, message, place, inputs: None, text: text.trim_end().into() }
    }

    /// Where the user's `line` has the text of `at`, or all of it if that came from a macro.
    fn span_in(&self, line: &str, at: &invent::Place) -> Span {
        let wanted = self.text(at).lines().next().unwrap_or_default();
        let before =
            self.program.sections.get(at.shader).and_then(|it| it.source.get(..at.bytes.start));
        let column = before.and_then(|it| it.rsplit('\n').next()).map_or(0, str::len);
        let found = line.match_indices(wanted).map(|it| it.0).min_by_key(|it| it.abs_diff(column));
        let (start, length) = match found.filter(|_| !wanted.is_empty()) {
            Some(start) => (start, wanted.len()),
            None => (line.len() - line.trim_start().len(), line.trim().len()),
        };
        Span::new(start as u32, (start + length) as u32)
    }

    /// The lines that `statements` lie on. Empty lines and comments part no two.
    pub(super) fn lines_of(&self, statements: &[invent::Place]) -> Vec<Lines> {
        let mut found: Vec<Lines> = Vec::new();
        for (shader, section) in self.program.sections.iter().enumerate() {
            let own = statements.iter().filter(|it| it.shader == shader);
            let rows =
                |it: &invent::Place| it.line..it.line + self.text(it).lines().count().max(1) as u32;
            let wanted: BTreeSet<u32> = own.flat_map(rows).collect();
            let mut is_open = false;
            for (number, text) in lines(&section.source) {
                let place = self.program.place(shader, number).filter(|_| wanted.contains(&number));
                let Some(Place { file, line }) = place else {
                    is_open &= text.trim().is_empty() || text.trim().starts_with("//");
                    continue;
                };
                match found
                    .last_mut()
                    .filter(|it| is_open && it.file == file && it.last_line <= line)
                {
                    Some(last) => last.last_line = line,
                    None => found.push(Lines { file, line, last_line: line }),
                }
                is_open = true;
            }
        }
        found
    }
}
