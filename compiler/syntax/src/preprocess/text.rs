//! Writes the preprocessor's tokens back as text.

use crate::token::TokenKind;
use crate::{
    Diagnostics, Extension, ExtensionDirective, Options, SourceFile, SourceMap, Span, Version,
};

/// The most empty lines that are written where a `#line` would do as well.
const MAX_GAP: u32 = 8;
/// What lets `#line` name a file.
const NAMING: Extension = Extension::GoogleCppStyleLineDirective;

/// [`preprocess_file`] for a single text.
pub fn preprocess(source: &str, options: &Options<'_>) -> (String, Diagnostics) {
    preprocess_file(&mut SourceMap::new(SourceFile::new("", source)), options)
}

/// Preprocesses the first file of `sources` into text that compiles as it does.
///
/// The text starts with a `#version` line, keeps `#extension` and `#pragma`, and has no comment.
/// Tokens stay on their lines, unless the source has code on its first. If they come from several
/// files, a `#line` names each.
pub fn preprocess_file(
    sources: &mut SourceMap<'_>,
    options: &Options<'_>,
) -> (String, Diagnostics) {
    let (tokens, shader) = super::run(sources, options);
    let enable_naming = format!("#extension {NAMING} : enable");
    let has_names = !sources.is_single_file();
    let extension = |it: &ExtensionDirective| {
        let affected = it.extension.map(Extension::with_implied);
        let ends_naming =
            affected.is_none_or(|it| it.contains(NAMING)) && !it.state.enabled.contains(NAMING);
        let again = (has_names && ends_naming).then(|| (it.span, enable_naming.clone()));
        std::iter::once((it.span, it.to_string())).chain(again)
    };
    let pragmas = shader.pragmas.iter().map(|it| (it.span, it.to_string()));
    let mut directives: Vec<_> =
        shader.extensions.iter().flat_map(extension).chain(pragmas).collect();
    directives.sort_by_key(|&(span, _)| span);
    let mut directives = directives.into_iter().peekable();

    let mut output = Output {
        sources,
        version: shader.version,
        text: shader.version.directive() + "\n",
        name: None,
        line: 2,
    };
    if has_names {
        output.text += &enable_naming;
        output.end_line();
    }
    let mut previous = TokenKind::End;
    for token in tokens {
        let is_end = token.kind == TokenKind::End;
        while let Some((span, directive)) = directives.next_if(|it| is_end || it.0 < token.span) {
            output.end_line();
            // Until it is on again, no `#line` can have a name.
            if !has_names || directive != enable_naming {
                output.move_to(span);
            }
            output.text += &directive;
            output.end_line();
        }
        if is_end {
            output.end_line();
            break;
        }
        output.move_to(token.span);
        if output.is_at_line_start() {
            output.indent_like(token.span);
        } else if token.follows_space || previous.must_be_apart_from(token.kind) {
            output.text.push(' ');
        }
        output.text += token.text(&shader.interner);
        previous = token.kind;
    }
    (output.text, shader.diagnostics)
}

struct Output<'a> {
    sources: &'a SourceMap<'a>,
    version: Version,
    text: String,
    /// The file that the last `#line` named.
    name: Option<&'a str>,
    /// The line that `text` ends on.
    line: u32,
}

impl<'a> Output<'a> {
    fn is_at_line_start(&self) -> bool {
        self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
            self.line += 1;
        }
    }

    fn move_to(&mut self, span: Span) {
        let line = if self.sources.is_single_file() {
            self.sources.line_in_text(span.start).max(self.line)
        } else {
            let (name, line) = self.sources.presumed(span.start);
            if self.name != Some(name) || !(self.line..=self.line + MAX_GAP).contains(&line) {
                self.write_line_directive(name, line);
            }
            line
        };
        self.text.extend((self.line..line).map(|_| '\n'));
        self.line = line;
    }

    fn write_line_directive(&mut self, name: &'a str, line: u32) {
        self.end_line();
        let number = line.saturating_sub(u32::from(!self.version.line_numbers_next_line()));
        let path = name.replace('\\', "/").replace(|it: char| it == '"' || it.is_control(), "?");
        self.text += &format!("#line {number} \"{path}\"\n");
        (self.name, self.line) = (Some(name), line);
    }

    fn indent_like(&mut self, span: Span) {
        let (file, position) = self.sources.position(span.start);
        let (_, line) = self.sources[file].line_around(position);
        self.text.extend(line.chars().take_while(|character| matches!(character, ' ' | '\t')));
    }
}
