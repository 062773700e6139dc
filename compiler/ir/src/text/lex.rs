//! Splits the text form into tokens, and reads them one by one.

use std::str::FromStr;

/// Why a text is not IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

pub(super) type Parsed<T = ()> = Result<T, ParseError>;

/// A word, a name with its sigil, or one mark. The end of the text is the empty token.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) line: usize,
}

impl Token<'_> {
    pub(super) fn error(self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.line, message: message.into() }
    }

    pub(super) fn unexpected(self, wanted: &str) -> ParseError {
        match self.text {
            "" => self.error(format!("expected {wanted}, found the end of the text")),
            text => self.error(format!("expected {wanted}, found `{}`", text.escape_debug())),
        }
    }
}

pub(super) struct Tokens<'a> {
    all: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let in_word = |c: char| c.is_ascii_alphanumeric() || "_.+-\\".contains(c);
        let mut all = Vec::new();
        for (line, content) in (1..).zip(text.lines()) {
            let mut rest = content.split("//").next().unwrap_or_default().trim_start();
            while let Some(first) = rest.chars().next() {
                let mut length = first.len_utf8();
                if in_word(first) || "%$@#&^!".contains(first) {
                    length += rest[1..].find(|c| !in_word(c)).unwrap_or(rest.len() - 1);
                }
                all.push(Token { text: &rest[..length], line });
                rest = rest[length..].trim_start();
            }
        }
        Self { all, next: 0 }
    }

    pub(super) fn all(&self) -> &[Token<'a>] {
        &self.all
    }

    /// The token `skipped` places after the next one.
    pub(super) fn look_ahead(&self, skipped: usize) -> Token<'a> {
        let end = || Token { text: "", line: self.all.last().map_or(1, |last| last.line) };
        self.all.get(self.next + skipped).copied().unwrap_or_else(end)
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.look_ahead(0)
    }

    pub(super) fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += 1;
        token
    }

    /// Takes the next token if it starts with `!`, and gives it without that.
    pub(super) fn mark(&mut self) -> Option<Token<'a>> {
        let text = self.peek().text.strip_prefix('!')?;
        Some(Token { text, ..self.take() })
    }

    /// Takes the next token if it is `text`.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.next += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.peek().unexpected(&format!("`{text}`"))) }
    }

    /// Takes a token, which `interpret` must accept.
    pub(super) fn read<T>(
        &mut self,
        wanted: &str,
        interpret: impl FnOnce(&'a str) -> Option<T>,
    ) -> Parsed<T> {
        let token = self.take();
        interpret(token.text).ok_or_else(|| token.unexpected(wanted))
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.read("a number in range", |text| text.parse().ok())
    }

    /// Takes a name with this sigil, and returns what it stands for in the source.
    pub(super) fn name(&mut self, sigil: char) -> Parsed<String> {
        let token = self.take();
        let name = token.text.strip_prefix(sigil).and_then(super::names::unescaped);
        name.ok_or_else(|| token.unexpected(&format!("a name that starts with `{sigil}`")))
    }

    /// Reads items with commas between them, up to and including the mark `close`.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
