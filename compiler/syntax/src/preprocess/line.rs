//! `#line`.

use super::evaluate::Evaluator;
use super::{Preprocessor, Step};
use crate::literal::unquoted;
use crate::source_map::{Alias, Piece};
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Extension, Span};

/// What `#line` has made of `__LINE__` and `__FILE__` in one file.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbering {
    /// `__LINE__` minus the physical line.
    pub(super) line_shift: i64,
    /// `__FILE__`
    pub(super) source_string: i64,
}

impl Preprocessor<'_, '_> {
    /// `line` follows the directive's name, and `end` is the offset of its end.
    pub(super) fn line(
        &mut self,
        span: Span,
        end: u32,
        line: &mut Vec<Token>,
    ) -> Step<Result<(), Diagnostic>> {
        let expanded = self.expand_within(line, 0..line.len(), false)?;
        Ok(self.renumber(span, end, &line[expanded]))
    }

    fn renumber(&mut self, span: Span, end: u32, tokens: &[Token]) -> Result<(), Diagnostic> {
        if tokens.iter().any(|token| token.kind == TokenKind::Error) {
            return Ok(());
        }
        let mut evaluator = Evaluator::new(tokens, span, &self.shader.interner, true);
        let line = evaluator.expression()?;
        let (mut string, mut name) = (self.numbering.source_string, None);
        match evaluator.rest() {
            [] => name = self.sources.last_piece().alias.as_ref().map(|it| it.name.clone()),
            &[written @ Token { kind: TokenKind::String, .. }, ref rest @ ..] => {
                self.expect_end(rest)?;
                name = Some(unquoted(self.text(written)).into());
                let extensions = [Extension::GoogleCppStyleLineDirective];
                self.expect_extension(&extensions, "a file name in `#line`", written.span);
            }
            _ => {
                string = evaluator.expression()?;
                self.expect_end(evaluator.rest())?;
            }
        }
        let allowed = 0..=i64::from(i32::MAX);
        if !allowed.contains(&line) || !allowed.contains(&string) {
            let message = format!("the numbers of `#line` must be from 0 to {}", i32::MAX);
            return Err(Diagnostic::error(span, message));
        }
        let numbers_next_line = self.shader.version.line_numbers_next_line();
        let line_shift = line - self.physical_line(end) - i64::from(numbers_next_line);
        self.numbering = Numbering { line_shift, source_string: string };
        let &Piece { file, origin, ref alias, .. } = self.sources.last_piece();
        if name.is_some() || alias.is_some() {
            let alias = name.map(|name| Alias { name, line_shift });
            self.sources.add_piece(Piece { start: end, file, origin, alias });
        }
        Ok(())
    }
}
