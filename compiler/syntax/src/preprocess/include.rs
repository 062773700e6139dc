//! `#include`: enters a file, and at its end goes on with the one that included it.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use super::conditional::Conditional;
use super::line::Numbering;
use super::{Preprocessor, Step, Stopped, check_text};
use crate::lexer::Lexer;
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDED_BYTES, MAX_INCLUDES};
use crate::source_file::Text;
use crate::source_map::Piece;
use crate::token::Token;
use crate::{
    Diagnostic, Extension, FileId, Include, IncludeResolver, IncludedFile, SourceFile, Span,
};

/// A file that waits for the end of one that it includes.
struct Includer<'a> {
    lexer: Lexer<'a>,
    conditionals: Vec<Conditional>,
    numbering: Numbering,
    /// The piece of the source map that has the directive.
    piece: Piece,
    /// The offset of the end of the directive's line.
    end: u32,
}

pub(super) struct Includes<'a, 'm> {
    resolver: Option<&'m dyn IncludeResolver>,
    /// Outermost first.
    waiting: Vec<Includer<'a>>,
    by_name: FxHashMap<String, FileId>,
    /// The files that have said `#pragma once`.
    only_once: FxHashSet<FileId>,
    count: usize,
    bytes: usize,
}

impl<'m> Includes<'_, 'm> {
    pub(super) fn new(resolver: Option<&'m dyn IncludeResolver>) -> Self {
        let (by_name, only_once) = Default::default();
        Self { resolver, waiting: Vec::new(), by_name, only_once, count: 0, bytes: 0 }
    }
}

impl Preprocessor<'_, '_> {
    /// `header` is the path with its delimiters, `rest` what follows it, and `end` the line's end.
    pub(super) fn include(
        &mut self,
        span: Span,
        end: u32,
        header: Option<(String, Span)>,
        rest: &[Token],
    ) -> Step {
        let extensions = [Extension::GoogleIncludeDirective, Extension::ArbShadingLanguageInclude];
        // Whatever follows a file that is missing would only give errors that follow from that.
        let entered = self.find_file(span, header, rest).and_then(|file| {
            self.expect_extension(&extensions, "`#include`", span);
            if self.includes.only_once.contains(&file) {
                Ok(())
            } else {
                self.enter(file, span, end)
            }
        });
        entered.map_err(|error| {
            self.shader.diagnostics.push(error);
            Stopped
        })
    }

    fn find_file(
        &mut self,
        span: Span,
        header: Option<(String, Span)>,
        rest: &[Token],
    ) -> Result<FileId, Diagnostic> {
        let fail = |message: String| Err(Diagnostic::error(span, message));
        let Some((header, header_span)) = header.filter(|(header, _)| header.len() > 2) else {
            return fail("expected `#include \"FILE\"` or `#include <FILE>`".into());
        };
        self.expect_end(rest)?;
        if self.is_in_call {
            return fail("`#include` cannot be among the arguments of a macro".into());
        }
        self.includes.count += 1;
        if self.includes.count > MAX_INCLUDES {
            return fail(format!("the shader has more than the limit of {MAX_INCLUDES} includes"));
        }
        let waiting = self.includes.waiting.iter().rev();
        let outer: Vec<_> = waiting.map(|it| self.sources[it.piece.file].name()).collect();
        let include = Include {
            outer: &outer,
            path: &header[1..header.len() - 1],
            includer: self.sources[self.sources.last_piece().file].name(),
            is_quoted: header.starts_with('"'),
        };
        let found = match self.includes.resolver {
            Some(resolver) => resolver.resolve(&include),
            None => Err("there are no files to include here".into()),
        };
        let IncludedFile { name, text } = found.map_err(|reason| {
            Diagnostic::error(header_span, format!("cannot include {header}: {reason}"))
        })?;
        let first = &self.sources[FileId::FIRST];
        if name == first.name() && *text == *first.text() {
            return Ok(FileId::FIRST);
        }
        let known = self.includes.by_name.get(&name).copied();
        Ok(known.filter(|&file| *self.sources[file].text() == *text).unwrap_or_else(|| {
            let file = SourceFile::of(Text::Shared(name.as_str().into()), Text::Shared(text));
            let file = self.sources.add_file(file);
            self.includes.by_name.insert(name, file);
            file
        }))
    }

    fn enter(&mut self, file: FileId, span: Span, end: u32) -> Result<(), Diagnostic> {
        if self.includes.waiting.len() == MAX_INCLUDE_DEPTH {
            return Err(self.too_deep(file, span));
        }
        let text = self.sources[file].text.clone();
        self.includes.bytes += text.len();
        if self.includes.bytes > MAX_INCLUDED_BYTES {
            let message =
                format!("the shader includes more than the limit of {MAX_INCLUDED_BYTES} bytes");
            return Err(Diagnostic::error(span, message));
        }
        // The end of a line or a file is a place in it, so what follows starts one further on.
        let (piece, origin) = (self.sources.last_piece().clone(), end + 1);
        self.sources.add_piece(Piece { start: origin, file, origin, alias: None });
        check_text(&text, origin)?;
        let numbering = Numbering { line_shift: 0, ..self.numbering };
        self.includes.waiting.push(Includer {
            lexer: replace(&mut self.lexer, Lexer::new(text, origin)),
            conditionals: take(&mut self.conditionals),
            numbering: replace(&mut self.numbering, numbering),
            piece,
            end,
        });
        Ok(())
    }

    /// A guard ends a cycle in time, so only this limit tells that one has none.
    fn too_deep(&self, file: FileId, span: Span) -> Diagnostic {
        let waiting = self.includes.waiting.iter().map(|includer| includer.piece.file);
        let open: Vec<FileId> = waiting.chain([self.sources.last_piece().file]).collect();
        let message = format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}");
        let error = Diagnostic::error(span, message);
        let Some(start) = open.iter().rposition(|&it| it == file) else { return error };
        let cycle = open[start..].iter().chain([&file]).map(|&it| self.sources[it].name());
        error
            .with_note(format!(
                "they form a cycle: {}",
                cycle.collect::<Vec<_>>().join(" includes ")
            ))
            .with_note("`#pragma once` or an `#ifndef` guard would end it")
    }

    /// Goes back to the file that included the one that ends at `end`, if there is one.
    pub(super) fn leave_included_file(&mut self, end: u32) -> bool {
        let Some(includer) = self.includes.waiting.pop() else { return false };
        (self.lexer, self.conditionals) = (includer.lexer, includer.conditionals);
        self.numbering = includer.numbering;
        let start = end + 1;
        self.lexer.origin += start - includer.end;
        self.sources.add_piece(Piece { start, origin: self.lexer.origin, ..includer.piece });
        true
    }

    /// Carries out `#pragma once`, and tells whether the current file is an included one.
    pub(super) fn include_only_once(&mut self) -> bool {
        self.includes.only_once.insert(self.sources.last_piece().file);
        !self.includes.waiting.is_empty()
    }
}
