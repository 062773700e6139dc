//! Reads a directive's line and hands it to the code for its kind. `#version` is here too.

use super::{Preprocessor, Step, Stopped};
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Profile, Span, Version};

/// What a directive does, as its name tells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Directive {
    Define,
    Undef,
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Error,
    Pragma,
    Extension,
    Version,
    Line,
    Include,
    /// A `#` alone on its line.
    Empty,
    Unknown,
}

impl Preprocessor<'_, '_> {
    /// Reads the name after a `#`.
    pub(super) fn directive_name(&mut self) -> (Directive, Token) {
        let name = self.lexer.next_on_line(&mut self.shader.interner);
        let directive = match self.text(name) {
            "define" => Directive::Define,
            "undef" => Directive::Undef,
            "if" => Directive::If,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "elif" => Directive::Elif,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            "error" => Directive::Error,
            "pragma" => Directive::Pragma,
            "extension" => Directive::Extension,
            "version" => Directive::Version,
            "line" => Directive::Line,
            "include" => Directive::Include,
            "" => Directive::Empty,
            _ => Directive::Unknown,
        };
        (directive, name)
    }

    /// Appends the rest of the line to `line`. Gives `start` extended over it, and the line's end.
    fn read_line(&mut self, start: Span, line: &mut Vec<Token>) -> (Span, u32) {
        loop {
            let token = self.lexer.next_on_line(&mut self.shader.interner);
            if token.kind == TokenKind::End {
                return (line.last().map_or(start, |last| start.to(last.span)), token.span.start);
            }
            line.push(token);
        }
    }

    /// Carries out the directive whose `#` was just read, and passes any group that it makes skipped.
    pub(super) fn directive(&mut self, hash: Span) -> Step {
        let (directive, name) = self.directive_name();
        self.carry_out(directive, name, hash)?;
        self.pass_skipped_groups()
    }

    pub(super) fn carry_out(&mut self, directive: Directive, name: Token, hash: Span) -> Step {
        // A path is not made of tokens: `//` and `\` mean nothing in it.
        let header = if directive == Directive::Include { self.lexer.header_name() } else { None };
        let last = header.as_ref().map_or(name.span, |&(_, span)| span);
        self.with_buffer(|this, line| {
            let (span, line_end) = this.read_line(hash.to(last), line);
            let fail = |message: String| Err(Diagnostic::error(span, message));
            let outcome = match directive {
                Directive::Define => this.define(span, line),
                Directive::Undef => this.undefine(span, line),
                Directive::If | Directive::Ifdef | Directive::Ifndef => {
                    this.open_conditional(directive, span, line)?
                }
                Directive::Elif | Directive::Else => this.next_group(directive, span, line)?,
                Directive::Endif => this.close_conditional(span, line),
                Directive::Error => fail(format!("#error {}", this.join(line, true))),
                Directive::Pragma => this.pragma(span, line),
                Directive::Extension => this.extension(span, line),
                Directive::Version => {
                    // Reading on in the version that was meant avoids errors that only follow from this.
                    _ = this.version(span, line);
                    fail("`#version` must come once, before everything but comments".into())
                }
                Directive::Line => this.line(span, line_end, line)?,
                Directive::Include => return this.include(span, line_end, header, line),
                Directive::Empty => Ok(()),
                Directive::Unknown => fail(format!("there is no directive `#{}`", this.text(name))),
            };
            this.shader.diagnostics.extend(outcome.err());
            if this.shader.diagnostics.is_full() { Err(Stopped) } else { Ok(()) }
        })
    }

    pub(super) fn expect_end(&self, rest: &[Token]) -> Result<(), Diagnostic> {
        let Some(&extra) = rest.first() else { return Ok(()) };
        let message = format!("expected the end of the directive, found `{}`", self.text(extra));
        Err(Diagnostic::error(extra.span, message))
    }

    /// The text of `tokens`, with the spaces as written or else only those that are needed.
    pub(super) fn join(&self, tokens: &[Token], keep_spaces: bool) -> String {
        let mut text = String::new();
        let mut previous = TokenKind::End;
        for &token in tokens {
            let is_apart = keep_spaces || previous.must_be_apart_from(token.kind);
            if is_apart && token.follows_space && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.text(token));
            previous = token.kind;
        }
        text
    }

    /// Reads `#version` if the text starts with it.
    pub(super) fn leading_version(&mut self) {
        let hash = self.lexer.next(&mut self.shader.interner);
        if hash.kind != TokenKind::Directive || self.directive_name().0 != Directive::Version {
            return self.lexer.rewind();
        }
        let outcome = self.with_buffer(|this, line| {
            let (span, _) = this.read_line(hash.span, line);
            // Should the line be wrong, the newest version gives the fewest further errors.
            this.shader.version = Version::desktop(460);
            this.version(span, line)
        });
        self.shader.diagnostics.extend(outcome.err());
    }

    fn version(&mut self, span: Span, line: &[Token]) -> Result<(), Diagnostic> {
        let fail = |message: String| Err(Diagnostic::error(span, message));
        let Some(written) = line.first().filter(|token| token.kind == TokenKind::Number) else {
            return fail("`#version` needs a number, as in `#version 450`".into());
        };
        let written = self.text(*written);
        let mut version = match written.parse().ok().filter(|_| !written.starts_with('0')) {
            Some(number) if Version::DESKTOP_NUMBERS.contains(&number) => Version::desktop(number),
            Some(number) if Version::ES_NUMBERS.contains(&number) => Version::es(number),
            _ => {
                let (desktop, es) = (Version::DESKTOP_NUMBERS, Version::ES_NUMBERS);
                let error = Diagnostic::error(span, format!("there is no GLSL version {written}"));
                return Err(
                    error.with_note(format!("the versions are {desktop:?}, and for ES {es:?}"))
                );
            }
        };
        self.shader.version = version;
        let has_profiles = version.at_least(150, 300);
        match line.get(1).map(|&profile| self.text(profile)) {
            Some(_) if !has_profiles => return fail(format!("{version} takes no profile")),
            Some("es") if version.is_es() => {}
            _ if version.is_es() && has_profiles => {
                return fail(format!("{version} is selected by `{}`", version.directive()));
            }
            None | Some("core") => {}
            Some("compatibility") => version.profile = Profile::Compatibility,
            Some(_) => {
                return fail(format!("the profiles of {version} are `core` and `compatibility`"));
            }
        }
        self.shader.version = version;
        self.expect_end(line.get(2..).unwrap_or_default())
    }
}
