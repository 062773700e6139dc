//! The words of SPIR-V's text. Lines mean nothing to it, except that they end comments.

use crate::ParseError;
use crate::mistake::Mistake;

pub(super) struct Token<'a> {
    /// A string has its quotes.
    pub(super) text: &'a str,
    pub(super) line: u32,
}

impl Token<'_> {
    /// `OpenCL` is an operand.
    pub(super) fn is_opcode(&self) -> bool {
        self.text.strip_prefix("Op").is_some_and(|rest| rest.starts_with(char::is_uppercase))
    }

    /// What stands between its quotes. A backslash keeps the next character, whatever that is.
    pub(super) fn string(&self) -> Option<String> {
        let mut inside = self.text.strip_prefix('"')?.strip_suffix('"')?.chars();
        let next = || inside.next().and_then(|c| if c == '\\' { inside.next() } else { Some(c) });
        Some(std::iter::from_fn(next).collect())
    }

    pub(super) fn instead_of(&self, expected: &str) -> ParseError {
        Mistake::unexpected(expected, self.text).at(self.line)
    }
}

pub(super) fn split(mut rest: &str, mut line: u32) -> Result<Vec<Token<'_>>, ParseError> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let end = match first {
            ';' => rest.find('\n'),
            '"' => {
                let mut is_kept = true;
                let is_last = |c: char| {
                    let was_kept = is_kept;
                    is_kept = !was_kept && c == '\\';
                    !was_kept && c == '"'
                };
                let unclosed = || ParseError::at(line, "this string lacks its `\"`");
                Some(rest.find(is_last).ok_or_else(unclosed)? + 1)
            }
            _ if first.is_whitespace() => Some(first.len_utf8()),
            _ => rest.find(|c: char| c.is_whitespace() || c == ';'),
        };
        let (text, after) = rest.split_at(end.unwrap_or(rest.len()));
        tokens.extend((first != ';' && !first.is_whitespace()).then_some(Token { text, line }));
        (rest, line) = (after, line + text.matches('\n').count() as u32);
    }
    Ok(tokens)
}
