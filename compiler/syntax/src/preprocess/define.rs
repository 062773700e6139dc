//! The table of macros, `#define` and `#undef`.

use std::ops::Range;

use smallvec::SmallVec;

use super::{BEGINNING, Preprocessor};
use crate::limits::{MAX_ES_IDENTIFIER_BYTES, MAX_MACRO_PARAMETERS};
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Span, Symbol};

type Parameters = SmallVec<[Symbol; 4]>;

pub(super) struct Macro {
    /// `None` for a macro that is used without parentheses.
    pub(super) parameters: Option<Parameters>,
    /// Its part of [`Macros::bodies`].
    pub(super) body: Range<usize>,
    /// Its name in the `#define`, if the source has one.
    defined_at: Option<Span>,
}

/// Definitions are never removed, so a call survives an `#undef` among its arguments.
#[derive(Default)]
pub(super) struct Macros {
    /// By symbol: its place in `definitions`, counted from 1, or else 0.
    bindings: Vec<u32>,
    /// By symbol.
    expanding: Vec<bool>,
    pub(super) definitions: Vec<Macro>,
    pub(super) bodies: Vec<Token>,
}

impl Macros {
    /// The index in `definitions` of the macro `name`.
    #[inline]
    pub(super) fn find(&self, name: Symbol) -> Option<usize> {
        (*self.bindings.get(name.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.find(name).is_some()
    }

    pub(super) fn is_expanding(&self, name: Symbol) -> bool {
        self.expanding.get(name.index()) == Some(&true)
    }

    pub(super) fn set_expanding(&mut self, name: Symbol, is_expanding: bool) {
        *entry(&mut self.expanding, name) = is_expanding;
    }

    /// Defines `name` as the last of the definitions.
    fn bind_to_last(&mut self, name: Symbol) {
        *entry(&mut self.bindings, name) = self.definitions.len() as u32;
    }

    /// Makes room to bind the first `symbols` symbols.
    pub(super) fn reserve(&mut self, symbols: usize) {
        self.bindings = vec![0; symbols];
    }

    pub(super) fn predefine(&mut self, number: Symbol, names: impl IntoIterator<Item = Symbol>) {
        let body = self.bodies.len()..self.bodies.len() + 1;
        self.bodies.push(Token::new(TokenKind::Number, number, Span::default()));
        self.definitions.push(Macro { parameters: None, body, defined_at: None });
        names.into_iter().for_each(|name| self.bind_to_last(name));
    }

    /// Whether the two have the same parameters, tokens and spacing.
    fn are_alike(&self, old: &Macro, new: &Macro) -> bool {
        let spelling = |definition: &Macro| {
            let body = self.bodies[definition.body.clone()].iter();
            body.map(|token| (token.kind, token.symbol, token.follows_space))
        };
        old.parameters == new.parameters && spelling(old).eq(spelling(new))
    }
}

/// The entry for `name` in a table by symbol, which grows to have it.
#[inline]
fn entry<T: Copy + Default>(table: &mut Vec<T>, name: Symbol) -> &mut T {
    if table.len() <= name.index() {
        table.resize((name.index() + 1).next_power_of_two(), T::default());
    }
    &mut table[name.index()]
}

impl Preprocessor<'_, '_> {
    /// `#define`, where `line` follows that word and `directive` is the whole line.
    pub(super) fn define(&mut self, directive: Span, line: &[Token]) -> Result<(), Diagnostic> {
        let (name, rest) = self.name_to_change(directive, line)?;
        let (parameters, body) = match rest {
            [open, rest @ ..] if open.kind == TokenKind::OpenParen && !open.follows_space => {
                let (parameters, body) = self.parameters(directive, rest)?;
                (Some(parameters), body)
            }
            _ => (None, rest),
        };
        self.check_pastes(body)?;
        let start = self.macros.bodies.len();
        self.store_body(body, parameters.as_deref())?;
        let defined_at = (directive != BEGINNING).then_some(name.span);
        let new = Macro { parameters, body: start..self.macros.bodies.len(), defined_at };
        if let Some(old) = self.macros.find(name.symbol).map(|old| &self.macros.definitions[old])
            && !self.macros.are_alike(old, &new)
        {
            let message = format!("the macro `{}` is defined again, differently", self.text(name));
            let error = Diagnostic::error(name.span, message);
            return Err(match old.defined_at {
                Some(span) => error.with_note_at(span, "the earlier definition"),
                None => error.with_note("it was defined before the shader was read"),
            });
        }
        self.macros.definitions.push(new);
        self.macros.bind_to_last(name.symbol);
        Ok(())
    }

    /// Appends `body` to the bodies, with the uses of `parameters` marked.
    fn store_body(
        &mut self,
        body: &[Token],
        parameters: Option<&[Symbol]>,
    ) -> Result<(), Diagnostic> {
        let position = |token: &Token| {
            parameters?.iter().position(|&name| name == token.symbol).map(|it| it as u8)
        };
        let mut tokens = body.iter().enumerate();
        while let Some((index, &(mut token))) = tokens.next() {
            token.follows_space &= index > 0;
            token.kind = position(&token).map_or(token.kind, TokenKind::Parameter);
            if token.kind == TokenKind::Stray && parameters.is_some() && self.text(token) == "#" {
                let message = "GLSL has no `#` operator";
                let is_possible = self.shader.lenient && !self.shader.version.is_es();
                let operand = tokens.next().and_then(|(_, next)| position(next));
                let operand = operand.filter(|_| is_possible);
                let operand = operand.ok_or_else(|| Diagnostic::error(token.span, message))?;
                self.tolerate(token.span, message);
                token.kind = TokenKind::Stringify(operand);
            }
            self.macros.bodies.push(token);
        }
        Ok(())
    }

    pub(super) fn undefine(&mut self, directive: Span, line: &[Token]) -> Result<(), Diagnostic> {
        let (name, rest) = self.name_to_change(directive, line)?;
        *entry(&mut self.macros.bindings, name.symbol) = 0;
        self.expect_end(rest)
    }

    /// Splits off the name of a macro that a shader may define or undefine.
    fn name_to_change<'t>(
        &mut self,
        directive: Span,
        line: &'t [Token],
    ) -> Result<(Token, &'t [Token]), Diagnostic> {
        let (name, rest) = macro_name(directive, line)?;
        let text = self.text(name);
        let problem = match name.symbol {
            Symbol::DEFINED => "`defined` cannot be the name of a macro".into(),
            Symbol::LINE_MACRO | Symbol::FILE_MACRO | Symbol::VERSION_MACRO => {
                format!("the built-in macro `{text}` cannot be changed")
            }
            _ if self.shader.version.is_es() && text.len() > MAX_ES_IDENTIFIER_BYTES => {
                format!("GLSL ES limits names to {MAX_ES_IDENTIFIER_BYTES} characters")
            }
            _ if text.starts_with("GL_") => "macro names that start with `GL_` are reserved".into(),
            _ => {
                if text.contains("__") {
                    let message =
                        "macro names that contain `__` are reserved for the implementation";
                    self.shader.diagnostics.warning(name.span, message);
                }
                return Ok((name, rest));
            }
        };
        Err(Diagnostic::error(name.span, problem))
    }

    /// Reads the parameters after a `(`, and gives them with the tokens after the `)`.
    fn parameters<'t>(
        &self,
        directive: Span,
        mut line: &'t [Token],
    ) -> Result<(Parameters, &'t [Token]), Diagnostic> {
        let mut parameters = Parameters::new();
        if let [Token { kind: TokenKind::CloseParen, .. }, body @ ..] = line {
            return Ok((parameters, body));
        }
        while let [name @ Token { kind: TokenKind::Identifier, .. }, separator, rest @ ..] = line {
            if parameters.contains(&name.symbol) {
                let message = format!("the macro has two parameters named `{}`", self.text(*name));
                return Err(Diagnostic::error(name.span, message));
            }
            if parameters.len() == MAX_MACRO_PARAMETERS {
                let message = format!(
                    "the macro has more than the limit of {MAX_MACRO_PARAMETERS} parameters"
                );
                return Err(Diagnostic::error(name.span, message));
            }
            parameters.push(name.symbol);
            match separator.kind {
                TokenKind::CloseParen => return Ok((parameters, rest)),
                TokenKind::Comma => line = rest,
                _ => break,
            }
        }
        let span = line.first().map_or(directive, |token| token.span);
        Err(Diagnostic::error(span, "expected parameter names, separated by commas, and then `)`"))
    }

    fn check_pastes(&self, body: &[Token]) -> Result<(), Diagnostic> {
        let is_paste = |token: &&Token| token.kind == TokenKind::Paste;
        if self.shader.version.is_es()
            && let Some(paste) = body.iter().find(is_paste)
        {
            return Err(Diagnostic::error(paste.span, "GLSL ES has no `##` operator"));
        }
        match body.first().filter(is_paste).or(body.last().filter(is_paste)) {
            Some(paste) => Err(Diagnostic::error(paste.span, "`##` needs a token on each side")),
            None => Ok(()),
        }
    }
}

/// Splits off the name that `line` must start with.
pub(super) fn macro_name(directive: Span, line: &[Token]) -> Result<(Token, &[Token]), Diagnostic> {
    match line {
        [name, rest @ ..] if name.kind == TokenKind::Identifier => Ok((*name, rest)),
        _ => {
            let span = line.first().map_or(directive, |token| token.span);
            Err(Diagnostic::error(span, "expected the name of a macro"))
        }
    }
}
