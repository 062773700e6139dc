//! Conditional directives, and the groups of lines that they skip.

use super::define::macro_name;
use super::directive::Directive;
use super::evaluate::Evaluator;
use super::{Preprocessor, Step};
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Span};

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Conditional {
    pub(super) opening: Span,
    state: State,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No condition has held so far.
    Searching,
    /// The current group is compiled.
    Taking,
    /// An earlier group was compiled.
    Done,
}

impl Conditional {
    pub(super) fn is_skipping(&self) -> bool {
        self.state != State::Taking
    }
}

type Outcome = Result<(), Diagnostic>;

impl Preprocessor<'_, '_> {
    /// Reads only conditional directives, until a group is taken or the text ends.
    pub(super) fn pass_skipped_groups(&mut self) -> Step {
        // Conditionals wholly inside a skipped group need only be counted.
        let mut inner = 0_usize;
        while self.conditionals.last().is_some_and(Conditional::is_skipping)
            && let Some(hash) = self.lexer.skip_to_directive()
        {
            match self.directive_name() {
                (Directive::If | Directive::Ifdef | Directive::Ifndef, _) => inner += 1,
                (Directive::Endif, _) if inner > 0 => inner -= 1,
                (directive @ (Directive::Elif | Directive::Else | Directive::Endif), name)
                    if inner == 0 =>
                {
                    self.carry_out(directive, name, hash)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn open_conditional(
        &mut self,
        directive: Directive,
        span: Span,
        line: &mut Vec<Token>,
    ) -> Step<Outcome> {
        let holds = if directive == Directive::If {
            self.condition(span, line)?
        } else {
            macro_name(span, line).and_then(|(name, rest)| {
                self.expect_end(rest)?;
                Ok(self.macros.is_defined(name.symbol) == (directive == Directive::Ifdef))
            })
        };
        let state = if holds == Ok(true) { State::Taking } else { State::Searching };
        self.conditionals.push(Conditional { opening: span, state, has_else: false });
        Ok(holds.map(drop))
    }

    /// `#elif` or `#else`.
    pub(super) fn next_group(
        &mut self,
        directive: Directive,
        span: Span,
        line: &mut Vec<Token>,
    ) -> Step<Outcome> {
        let is_else = directive == Directive::Else;
        let name = if is_else { "#else" } else { "#elif" };
        let Some(Conditional { opening, state, has_else }) = self.conditionals.pop() else {
            return Ok(Err(Diagnostic::error(
                span,
                format!("this `{name}` has no `#if` before it"),
            )));
        };
        let holds = match state {
            _ if has_else => {
                Err(Diagnostic::error(span, format!("`{name}` cannot follow `#else`")))
            }
            _ if is_else => self.expect_end(line).map(|()| true),
            State::Searching => self.condition(span, line)?,
            State::Taking | State::Done => Ok(false),
        };
        let state = match state {
            State::Searching if holds == Ok(true) => State::Taking,
            State::Searching => State::Searching,
            State::Taking | State::Done => State::Done,
        };
        self.conditionals.push(Conditional { opening, state, has_else: has_else || is_else });
        Ok(holds.map(drop))
    }

    pub(super) fn close_conditional(&mut self, span: Span, line: &[Token]) -> Outcome {
        match self.conditionals.pop() {
            Some(_) => self.expect_end(line),
            None => Err(Diagnostic::error(span, "this `#endif` has no `#if` before it")),
        }
    }

    fn condition(&mut self, span: Span, line: &mut Vec<Token>) -> Step<Result<bool, Diagnostic>> {
        let expanded = self.expand_within(line, 0..line.len(), true)?;
        let tokens = &line[expanded];
        if tokens.iter().any(|token| token.kind == TokenKind::Error) {
            return Ok(Ok(false));
        }
        let rejects_names = self.shader.version.is_es();
        let mut evaluator = Evaluator::new(tokens, span, &self.shader.interner, rejects_names);
        let value = evaluator.expression();
        Ok(value.and_then(|value| self.expect_end(evaluator.rest()).map(|()| value != 0)))
    }
}
