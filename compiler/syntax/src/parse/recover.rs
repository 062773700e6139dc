//! Syntax errors: what they say, and where parsing goes on after one.

use super::{Failed, Parse, Parser};
use crate::limits::MAX_NESTING;
use crate::token::{Keyword, Token, TokenKind};
use crate::words::Word;
use crate::{Diagnostic, Span};

/// How far back from an error a word of a later version is suspected of causing it.
const ADVICE_REACH: usize = 12;

impl Parser<'_> {
    /// Reports `error`, unless it only follows from an earlier one.
    #[cold]
    pub(super) fn fail(&mut self, error: Diagnostic) -> Failed {
        let previous = self.last_failure.replace(self.position);
        let follows_from_earlier = match self.kind() {
            TokenKind::Error => true,
            TokenKind::End => previous.is_some(),
            _ => previous == Some(self.position),
        };
        if !follows_from_earlier {
            self.diagnostics.push(error);
        }
        if self.diagnostics.is_full() {
            self.position = self.tokens.len() - 1;
        }
        Failed
    }

    #[cold]
    pub(super) fn fail_at(&mut self, span: Span, message: &str) -> Failed {
        self.fail(Diagnostic::error(span, message))
    }

    /// Reports the limit on nesting and gives up on the rest of the shader.
    #[cold]
    pub(super) fn too_deep(&mut self) -> Failed {
        let message = format!("the code nests deeper than the limit of {MAX_NESTING}");
        self.fail_at(self.token().span, &message);
        self.position = self.tokens.len() - 1;
        Failed
    }

    #[cold]
    pub(super) fn expected_token(&mut self, kind: TokenKind) -> Failed {
        self.expected(&format!("`{}`", kind.fixed_text().unwrap_or_default()))
    }

    #[cold]
    pub(super) fn expected(&mut self, wanted: &str) -> Failed {
        let token = self.token();
        let text = token.text(self.interner);
        let (span, found) = match token.kind {
            TokenKind::End => (self.previous_span(), "the end of the shader".into()),
            TokenKind::Identifier => (token.span, format!("`{text}`")),
            _ if Word::of(token.symbol).is_some() => (token.span, format!("the keyword `{text}`")),
            _ => (token.span, format!("`{text}`")),
        };
        let error = Diagnostic::error(span, format!("expected {wanted}, found {found}"));
        self.fail(self.version_advice().into_iter().fold(error, Diagnostic::with_note))
    }

    fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// Explains a nearby identifier that a later version or an extension would have read as a keyword.
    fn version_advice(&self) -> Option<String> {
        let recent = self.tokens[..self.position].iter().rev().take(ADVICE_REACH);
        recent
            .take_while(|token| token.kind != TokenKind::Semicolon)
            .filter(|token| token.kind == TokenKind::Identifier)
            .find_map(|token| Word::of(token.symbol)?.advice(self.version, self.environment))
    }

    /// Takes a `;`. One that is missing at the end of a line is reported and then assumed.
    #[inline]
    pub(super) fn semicolon(&mut self) -> Parse<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Parse<()> {
        let (previous, Token { kind, span, .. }) = (self.previous_span(), self.token());
        let gap = self.sources.text(Span::new(previous.end, span.start)).unwrap_or_default();
        let may_follow = matches!(
            kind,
            TokenKind::Identifier | TokenKind::Keyword(_) | TokenKind::CloseBrace | TokenKind::End
        ) || self.is_at_declaration();
        if !may_follow || !gap.contains(['\n', '\r']) || self.version_advice().is_some() {
            return Err(self.expected_token(TokenKind::Semicolon));
        }
        self.fail_at(previous, "expected `;` after this");
        Ok(())
    }

    /// Moves past the statement or declaration that starts at `start` and has failed, but never past
    /// the `}` of the enclosing block.
    #[cold]
    pub(super) fn skip_statement(&mut self, start: usize) {
        let failure = self.position;
        if self.kind() == TokenKind::End {
            return;
        }
        let (mut braces, mut parentheses) = (0_usize, 0_usize);
        // The semicolons in the head of a `for` do not end it.
        let mut head_semicolons = 0;
        self.position = start;
        loop {
            let kind = self.kind();
            if kind == TokenKind::End || (kind == TokenKind::CloseBrace && braces == 0) {
                return;
            }
            self.position += 1;
            match kind {
                TokenKind::Keyword(Keyword::For) if self.starts_statement(start) => {
                    head_semicolons = 2
                }
                TokenKind::OpenParen => parentheses += 1,
                TokenKind::CloseParen => parentheses = parentheses.saturating_sub(1),
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces -= 1,
                TokenKind::Semicolon if parentheses > 0 && head_semicolons > 0 => {
                    head_semicolons -= 1;
                    continue;
                }
                _ => {}
            }
            let may_end = matches!(kind, TokenKind::Semicolon | TokenKind::CloseBrace);
            if may_end && braces == 0 && self.position > failure && !self.goes_on_after(kind) {
                return;
            }
        }
    }

    /// Whether the token just passed is the first of the statement at `start`, but for attributes.
    fn starts_statement(&self, start: usize) -> bool {
        self.position == start + 1
            || (self.tokens[start].kind == TokenKind::OpenBracket
                && self.tokens[self.position - 2].kind == TokenKind::CloseBracket)
    }

    /// Whether the current token belongs to the construct that the `;` or `}` before it seems to end.
    fn goes_on_after(&self, ending: TokenKind) -> bool {
        use TokenKind::{CloseBrace, CloseParen, Comma, Identifier, OpenBracket, Semicolon};
        match self.kind() {
            TokenKind::Keyword(Keyword::Else) => true,
            Semicolon | Comma | CloseParen => ending == CloseBrace,
            Identifier => {
                ending == CloseBrace
                    && matches!(self.kind_ahead(1), Semicolon | Comma | OpenBracket)
            }
            _ => false,
        }
    }
}
