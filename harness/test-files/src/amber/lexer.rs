//! The words of a script. A command ends with its line, unless that ends in a backslash.

use super::number::Number;
use super::{FIRST_LINE, MARK};
use crate::ParseError;
use crate::mistake::Mistake;

pub(super) type Parsed<T = ()> = Result<T, ParseError>;

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    rest: &'a str,
    pub(super) line: u32,
    /// Whether this command is in a comment for us.
    pub(super) is_marked: bool,
}

fn is_blank(c: char) -> bool {
    c != '\n' && c.is_whitespace()
}

/// What follows the mark, if this comment is a command and not prose about us.
fn marked(text: &str) -> Option<&str> {
    let is_command = |it: &&str| {
        let word = it.split_whitespace().next().unwrap_or_default();
        word == "pass" || (word.len() > 2 && !word.contains(char::is_lowercase))
    };
    text.strip_prefix(MARK).filter(is_command)
}

impl<'a> Lexer<'a> {
    /// Every line of `text` ends in a line feed.
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, is_marked: false }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.rest = rest;
        taken
    }

    /// All up to the end of the line, as it is.
    pub(super) fn rest_of_line(&mut self) -> &'a str {
        self.advance(self.rest.find('\n').unwrap_or(self.rest.len()))
    }

    /// Returns false at the end of the text.
    fn next_line(&mut self) -> bool {
        self.rest_of_line();
        self.advance(self.rest.len().min(1));
        !self.rest.is_empty()
    }

    /// The comment at the top, without its `#` marks.
    pub(super) fn header(&mut self) -> Vec<String> {
        let mut header = Vec::new();
        while self.rest.starts_with('#') && marked(self.rest).is_none() {
            let line = self.rest_of_line().trim_end();
            if line != FIRST_LINE {
                header.push(line.strip_prefix("# ").unwrap_or(&line[1..]).to_owned());
            }
            self.next_line();
        }
        header
    }

    /// The next word of this command.
    pub(super) fn word(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start_matches(is_blank);
        while self
            .rest
            .strip_prefix('\\')
            .is_some_and(|after| after.trim_start_matches(is_blank).starts_with('\n'))
        {
            self.next_line();
            self.rest = self.rest.trim_start_matches(is_blank);
        }
        let first = self.rest.chars().next().filter(|first| !"#\n".contains(*first))?;
        if first == '"'
            && let Some(length) = self.rest[1..].find(['"', '\n'])
            && self.rest[1 + length..].starts_with('"')
        {
            return Some(&self.advance(length + 2)[1..=length]);
        }
        // These end a number, but may be part of a name.
        let is_number = first.is_ascii_digit() || "-.".contains(first);
        let ends = |c: char| c.is_whitespace() || (is_number && "#%".contains(c));
        Some(self.advance(self.rest.find(ends).unwrap_or(self.rest.len())))
    }

    pub(super) fn peek(&self) -> Option<&'a str> {
        self.clone().word()
    }

    /// Passes over the next word if it is `word`.
    pub(super) fn take(&mut self, word: &str) -> bool {
        self.peek() == Some(word) && self.word().is_some()
    }

    /// The first word of the next command.
    pub(super) fn command(&mut self) -> Option<&'a str> {
        loop {
            self.rest = self.rest.trim_start_matches(is_blank);
            let own = marked(self.rest);
            (self.rest, self.is_marked) = (own.unwrap_or(self.rest), own.is_some());
            match self.word() {
                None if self.next_line() => {}
                word => return word,
            }
        }
    }

    /// The next word of a block that started on the line `start`, or none at its `END`.
    pub(super) fn in_block(&mut self, start: u32) -> Parsed<Option<&'a str>> {
        loop {
            match self.word() {
                Some("END") => return Ok(None),
                Some(word) => return Ok(Some(word)),
                None if !self.next_line() => return Err(unclosed(start)),
                None if self.is_marked => {
                    self.rest = self.rest.strip_prefix(MARK).unwrap_or(self.rest);
                }
                None => {}
            }
        }
    }

    /// Passes over a block that holds no other.
    pub(super) fn skip_block(&mut self) -> Parsed {
        let start = self.line;
        while self.in_block(start)?.is_some() {}
        Ok(())
    }

    pub(super) fn skip_command(&mut self) {
        while self.word().is_some() {}
    }

    pub(super) fn skip_everything(&mut self) {
        self.rest = "";
    }

    /// The lines up to `END` with the number of the first. As in Amber, it may be inside a word.
    pub(super) fn text(&mut self) -> Parsed<(u32, &'a str)> {
        let start = self.line;
        self.end()?;
        self.next_line();
        let first_line = self.line;
        let text = self.advance(self.rest.find("END").ok_or_else(|| unclosed(start))?);
        if self.word() != Some("END") || self.peek().is_some() {
            return Err(self.error("Amber ends a shader at the first `END`, wherever that is"));
        }
        Ok((first_line, text))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError::at(self.line, message)
    }

    pub(super) fn unexpected(&self, expected: &str, found: &str) -> ParseError {
        Mistake::unexpected(expected, found).at(self.line)
    }

    pub(super) fn unknown(&self, what: &str, word: &str) -> ParseError {
        self.error(format!("`{}` is no {what} that Amber or Shakedown has", word.escape_debug()))
    }

    /// The command must have no more words.
    pub(super) fn end(&mut self) -> Parsed {
        self.word().map_or(Ok(()), |word| Err(self.unexpected("the end of the line", word)))
    }

    pub(super) fn read<T>(&mut self, what: &str, read: impl Fn(&'a str) -> Option<T>) -> Parsed<T> {
        let word = self.word().ok_or_else(|| Mistake::Missing(what.into()).at(self.line))?;
        read(word).ok_or_else(|| self.unexpected(what, word))
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<&'a str> {
        self.read(what, Some)
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> Parsed {
        self.read(&format!("`{keyword}`"), |word| (word == keyword).then_some(()))
    }

    /// One of the words of a table.
    pub(super) fn choice<T: Copy>(&mut self, table: &[(T, &str)]) -> Parsed<T> {
        let words: Vec<_> = table.iter().map(|row| row.1).collect();
        let find = |word| table.iter().find(|row| row.1 == word).map(|row| row.0);
        self.read(&format!("one of {}", words.join(", ")), find)
    }

    pub(super) fn switch(&mut self) -> Parsed<bool> {
        self.choice(&[(true, "on"), (false, "off")])
    }

    pub(super) fn count(&mut self, what: &str) -> Parsed<u32> {
        self.read(what, |word| word.parse().ok())
    }

    /// A keyword, and the count after it.
    pub(super) fn labelled(&mut self, keyword: &str) -> Parsed<u32> {
        self.keyword(keyword)?;
        self.count(&format!("a number after `{keyword}`"))
    }

    pub(super) fn positive(&mut self, what: &str) -> Parsed<u32> {
        self.read(what, |word| word.parse().ok().filter(|&count| count > 0))
    }

    pub(super) fn number(&mut self) -> Parsed<Number> {
        self.read("a number", Number::parse)
    }

    pub(super) fn float(&mut self) -> Parsed<f32> {
        Ok(self.number()?.to_f64() as f32)
    }

    /// A channel of a colour.
    pub(super) fn channel(&mut self) -> Parsed<f32> {
        let step: u8 = self.read("a whole number from 0 to 255", |word| word.parse().ok())?;
        Ok(f32::from(step) / 255.0)
    }
}

fn unclosed(start: u32) -> ParseError {
    ParseError::at(start, "this block lacks its `END`")
}
