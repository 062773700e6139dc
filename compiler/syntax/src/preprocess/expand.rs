//! Macro expansion.
//!
//! A replacement is pushed onto the pending tokens above a marker, and read again from there. Until
//! the marker is reached the macro counts as expanding, and any token that names it is hidden for good.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Preprocessor, Step};
use crate::lexer::scan;
use crate::limits::{MAX_MACRO_DEPTH, MAX_MACRO_TOKENS, MAX_STRING_BYTES};
use crate::token::{Token, TokenKind};
use crate::{Span, Symbol};

/// A token costs one more of [`MAX_MACRO_TOKENS`] for each this many bytes of its text.
const BYTES_PER_TOKEN: usize = 16;

/// An argument of a call, as ranges of the call's token buffer.
struct Argument {
    written: Range<usize>,
    /// Filled in on first use.
    expanded: Option<Range<usize>>,
}

type Arguments = SmallVec<[Argument; 4]>;

impl Preprocessor<'_, '_> {
    #[inline]
    pub(super) fn next_unexpanded(&mut self) -> Token {
        while let Some(mut token) = self.pending.pop() {
            if token.kind != TokenKind::EndOfMacro {
                token.is_hidden |= self.macros.is_expanding(token.symbol);
                return token;
            }
            self.macros.set_expanding(token.symbol, false);
        }
        self.lexer.next(&mut self.shader.interner)
    }

    /// Expands the tokens `input` of `buffer` on their own, and appends the result to `buffer`.
    /// In a condition, the operator `defined` is applied as well.
    pub(super) fn expand_within(
        &mut self,
        buffer: &mut Vec<Token>,
        input: Range<usize>,
        is_condition: bool,
    ) -> Step<Range<usize>> {
        self.pending.push(Token::marker(TokenKind::End, Span::default()));
        self.pending.extend(buffer[input].iter().rev());
        let start = buffer.len();
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => return Ok(start..buffer.len()),
                TokenKind::Identifier if is_condition && token.symbol == Symbol::DEFINED => {
                    buffer.push(self.apply_defined(token.span));
                }
                TokenKind::Identifier => buffer.extend(self.expand(token)?),
                _ => buffer.push(token),
            }
        }
    }

    fn next_if(&mut self, kind: TokenKind) -> Option<Token> {
        let token = self.next_unexpanded();
        if token.kind != kind {
            self.pending.push(token);
        }
        (token.kind == kind).then_some(token)
    }

    fn apply_defined(&mut self, span: Span) -> Token {
        let is_enclosed = self.next_if(TokenKind::OpenParen).is_some();
        if let Some(name) = self.next_if(TokenKind::Identifier)
            && (!is_enclosed || self.next_if(TokenKind::CloseParen).is_some())
        {
            let value =
                if self.macros.is_defined(name.symbol) { Symbol::ONE } else { Symbol::ZERO };
            return Token::new(TokenKind::Number, value, span);
        }
        self.error(span, "`defined` takes one name, as in `defined NAME` or `defined(NAME)`");
        Token::marker(TokenKind::Error, span)
    }

    /// Starts to expand the identifier `name`. Gives the token to pass on, or `None` if what it
    /// stands for is now pending.
    pub(super) fn expand(&mut self, name: Token) -> Step<Option<Token>> {
        let Some(definition) = self.macros.find(name.symbol).filter(|_| !name.is_hidden) else {
            return Ok(Some(name));
        };
        if let Some(value) = self.computed_value(name) {
            let symbol = self.shader.interner.intern(&value.to_string());
            return Ok(Some(Token { kind: TokenKind::Number, symbol, ..name }));
        }
        let parameter_count =
            self.macros.definitions[definition].parameters.as_ref().map(|it| it.len());
        self.with_buffer(|this, buffer| {
            let mut call = name;
            let mut arguments = Arguments::new();
            if let Some(count) = parameter_count {
                if this.next_if(TokenKind::OpenParen).is_none() {
                    return Ok(Some(name));
                }
                if !this.read_arguments(&mut call, count, buffer, &mut arguments)? {
                    return Ok(Some(Token::marker(TokenKind::Error, call.span)));
                }
            }
            this.with_buffer(|this, replacement| {
                this.substitute(call, definition, buffer, &mut arguments, replacement)?;
                this.push_replacement(call, replacement)?;
                Ok(None)
            })
        })
    }

    fn computed_value(&self, name: Token) -> Option<i64> {
        match name.symbol {
            Symbol::LINE_MACRO => {
                Some(self.physical_line(name.span.start) + self.numbering.line_shift)
            }
            Symbol::FILE_MACRO => Some(self.numbering.source_string),
            Symbol::VERSION_MACRO => Some(self.shader.version.number.into()),
            _ => None,
        }
    }

    /// Reads from after the `(` to the `)`, and extends the span of `call` over them. Reports an
    /// error and gives false unless there are `count` arguments.
    fn read_arguments(
        &mut self,
        call: &mut Token,
        count: usize,
        buffer: &mut Vec<Token>,
        arguments: &mut Arguments,
    ) -> Step<bool> {
        let (mut depth, mut start) = (0_usize, 0);
        loop {
            self.spend(1, call.span)?;
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    let message =
                        format!("this call of the macro `{}` has no `)`", self.text(*call));
                    self.error(call.span, message);
                    return Ok(false);
                }
                TokenKind::Directive => {
                    let was_in_call = std::mem::replace(&mut self.is_in_call, true);
                    self.directive(token.span)?;
                    self.is_in_call = was_in_call;
                }
                TokenKind::Comma | TokenKind::CloseParen if depth == 0 => {
                    arguments.push(Argument { written: start..buffer.len(), expanded: None });
                    start = buffer.len();
                    if token.kind == TokenKind::CloseParen {
                        call.span = call.span.to(token.span);
                        break;
                    }
                }
                kind => {
                    depth += usize::from(kind == TokenKind::OpenParen);
                    depth -= usize::from(kind == TokenKind::CloseParen);
                    buffer.push(token);
                }
            }
        }
        let is_empty_call = count == 0 && arguments.len() == 1 && buffer.is_empty();
        let given = if is_empty_call { 0 } else { arguments.len() };
        if given != count {
            let (name, plural) = (self.text(*call), if count == 1 { "" } else { "s" });
            let message = format!("the macro `{name}` takes {count} argument{plural}, not {given}");
            self.error(call.span, message);
        }
        Ok(given == count)
    }

    /// Writes the body of a macro to `replacement`, with arguments put in and `##` applied.
    fn substitute(
        &mut self,
        call: Token,
        definition: usize,
        buffer: &mut Vec<Token>,
        arguments: &mut Arguments,
        replacement: &mut Vec<Token>,
    ) -> Step {
        let body = self.macros.definitions[definition].body.clone();
        self.spend(body.len() + 1, call.span)?;
        // Where the run of operands joined by `##` starts. An empty operand adds nothing to it.
        let mut run_start = 0;
        let mut is_pasting = false;
        for index in body.clone() {
            let token = self.macros.bodies[index];
            if token.kind == TokenKind::Paste {
                is_pasting = true;
                continue;
            }
            let start = replacement.len();
            if let TokenKind::Parameter(position) = token.kind {
                let next = self.macros.bodies[index + 1..body.end].first();
                let argument = &mut arguments[usize::from(position)];
                let tokens = if is_pasting || next.is_some_and(|it| it.kind == TokenKind::Paste) {
                    argument.written.clone()
                } else {
                    self.expanded_argument(argument, buffer, call.span)?
                };
                self.spend(tokens.len(), call.span)?;
                replacement.extend_from_slice(&buffer[tokens]);
                if let Some(first) = replacement.get_mut(start) {
                    first.follows_space = token.follows_space;
                }
            } else if let TokenKind::Stringify(position) = token.kind {
                let written = &buffer[arguments[usize::from(position)].written.clone()];
                let symbol = self.stringify(written, call.span)?;
                replacement.push(Token { kind: TokenKind::String, symbol, ..token });
            } else {
                replacement.push(token);
            }
            if !std::mem::take(&mut is_pasting) {
                run_start = start;
            } else if run_start < start && start < replacement.len() {
                let right = replacement.remove(start);
                replacement[start - 1] = self.paste(replacement[start - 1], right, call.span)?;
            }
        }
        Ok(())
    }

    fn expanded_argument(
        &mut self,
        argument: &mut Argument,
        buffer: &mut Vec<Token>,
        call: Span,
    ) -> Step<Range<usize>> {
        if let Some(expanded) = &argument.expanded {
            return Ok(expanded.clone());
        }
        if self.argument_depth == MAX_MACRO_DEPTH {
            let message = format!("macro calls nest deeper than the limit of {MAX_MACRO_DEPTH}");
            return Err(self.stop(call, message));
        }
        self.argument_depth += 1;
        let expanded = self.expand_within(buffer, argument.written.clone(), false)?;
        self.argument_depth -= 1;
        Ok(argument.expanded.insert(expanded).clone())
    }

    /// The string that spells `tokens`.
    fn stringify(&mut self, tokens: &[Token], call: Span) -> Step<Symbol> {
        self.spend(tokens.iter().map(|&token| self.text(token).len()).sum(), call)?;
        let escaped = self.join(tokens, true).replace('\\', "\\\\").replace('"', "\\\"");
        let text = format!("\"{escaped}\"");
        if text.len() > MAX_STRING_BYTES {
            let message = format!("`#` makes a string past the limit of {MAX_STRING_BYTES} bytes");
            return Err(self.stop(call, message));
        }
        Ok(self.shader.interner.intern(&text))
    }

    fn paste(&mut self, left: Token, right: Token, call: Span) -> Step<Token> {
        if left.kind == TokenKind::Error || right.kind == TokenKind::Error {
            return Ok(Token::marker(TokenKind::Error, call));
        }
        let text = [self.text(left), self.text(right)].concat();
        self.spend(text.len(), call)?;
        let (kind, symbol) = match scan(text.as_bytes()) {
            (kind, length) if length < text.len() || kind == TokenKind::Paste => {
                let (left, right) = (self.text(left), self.text(right));
                self.error(call, format!("`##` cannot make one token of `{left}` and `{right}`"));
                return Ok(Token::marker(TokenKind::Error, call));
            }
            (kind, _) if kind.fixed_text().is_some() => (kind, Symbol::EMPTY),
            (kind, _) => (kind, self.shader.interner.intern(&text)),
        };
        Ok(Token { kind, symbol, is_hidden: false, ..left })
    }

    fn push_replacement(&mut self, call: Token, replacement: &mut [Token]) -> Step {
        let surcharge =
            |token: &Token| self.shader.interner.resolve(token.symbol).len() / BYTES_PER_TOKEN;
        self.spend(replacement.iter().map(surcharge).sum(), call.span)?;
        if let Some(first) = replacement.first_mut() {
            first.follows_space = call.follows_space;
        }
        self.macros.set_expanding(call.symbol, true);
        self.pending.push(Token { kind: TokenKind::EndOfMacro, ..call });
        self.pending.extend(replacement.iter().rev().map(|&it| Token { span: call.span, ..it }));
        Ok(())
    }

    fn spend(&mut self, tokens: usize, call: Span) -> Step {
        if tokens > self.budget {
            let message =
                format!("macros expand to more than the limit of {MAX_MACRO_TOKENS} tokens");
            return Err(self.stop(call, message));
        }
        self.budget -= tokens;
        Ok(())
    }
}
