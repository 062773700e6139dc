//! Splits text into preprocessing tokens, dropping comments and line continuations.

mod scan;

pub(crate) use scan::scan;
use scan::{run_length, string_length};

use crate::limits::MAX_TOKENS;
use crate::source_file::Text;
use crate::token::{Token, TokenKind};
use crate::tree::BinaryOp;
use crate::{Interner, Span, Symbol};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A place where a line continuation was removed.
struct Splice {
    /// The offset in the joined text.
    at: u32,
    /// The bytes removed here and before.
    removed: u32,
}

pub(crate) struct Lexer<'a> {
    /// The source without its line continuations.
    text: Text<'a>,
    /// An offset in the source map minus its place in the source. It grows past each `#include`.
    pub(crate) origin: u32,
    splices: Vec<Splice>,
    position: usize,
    at_line_start: bool,
    /// The start of a block comment that ran to the end of the text.
    pub(crate) open_comment: Option<Span>,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(source: Text<'a>, origin: u32) -> Self {
        let (text, splices) = join_lines(source);
        let mut lexer =
            Self { text, origin, splices, position: 0, at_line_start: true, open_comment: None };
        lexer.rewind();
        lexer
    }

    /// Goes back to the start of the text.
    pub(crate) fn rewind(&mut self) {
        let has_mark = self.text.starts_with(BYTE_ORDER_MARK);
        self.position = if has_mark { BYTE_ORDER_MARK.len_utf8() } else { 0 };
        self.at_line_start = true;
    }

    /// The next token, on this line or a later one.
    #[inline]
    pub(crate) fn next(&mut self, interner: &mut Interner) -> Token {
        let before = self.position;
        self.skip_blanks();
        while matches!(self.byte(0), b'\n' | b'\r') {
            self.position += 1;
            self.at_line_start = true;
            self.skip_blanks();
        }
        self.token(before, interner)
    }

    /// Appends what [`Self::next`] would give, for as long as that is plain code. It stops before
    /// a comment, a directive, a macro, a string, a stray character or the limit on tokens.
    ///
    /// Nearly every token comes this way, in a loop that keeps its state in registers.
    pub(crate) fn take_plain(
        &mut self,
        interner: &mut Interner,
        output: &mut Vec<Token>,
        is_macro: impl Fn(Symbol) -> bool,
    ) {
        let text = &*self.text;
        let (mut position, mut rest) = (self.position, &text.as_bytes()[self.position..]);
        let first = output.len();
        while output.len() < MAX_TOKENS {
            let mut start = position;
            while let [b' ' | b'\n' | b'\t' | b'\r', after @ ..] = rest {
                (start, rest) = (start + 1, after);
            }
            let (kind, length) = scan(rest);
            let symbol = match kind {
                TokenKind::Identifier | TokenKind::Number => {
                    let symbol = interner.intern_part(text, start..start + length);
                    if is_macro(symbol) {
                        break;
                    }
                    symbol
                }
                TokenKind::String | TokenKind::Stray | TokenKind::Paste | TokenKind::End => break,
                TokenKind::Binary(BinaryOp::Divide) if matches!(rest, [_, b'/' | b'*', ..]) => {
                    break;
                }
                _ => Symbol::EMPTY,
            };
            let span = Span::new(start as u32, (start + length) as u32);
            output
                .push(Token { follows_space: start > position, ..Token::new(kind, symbol, span) });
            (position, rest) = (start + length, &rest[length..]);
        }
        // Done apart, so that a lone file with no line continuation pays nothing for it.
        if self.origin > 0 || !self.splices.is_empty() {
            for Token { span, .. } in &mut output[first..] {
                *span = self.place(span.start, span.end);
            }
        }
        self.at_line_start &= position == self.position;
        self.position = position;
    }

    /// The next token of this line, or [`TokenKind::End`], which is not consumed.
    pub(crate) fn next_on_line(&mut self, interner: &mut Interner) -> Token {
        let before = self.position;
        self.skip_blanks();
        self.token(before, interner)
    }

    /// Takes `"path"` or `<path>` from this line, and gives it with its delimiters.
    pub(crate) fn header_name(&mut self) -> Option<(String, Span)> {
        self.skip_blanks();
        let (start, rest) = (self.position, &self.text[self.position..]);
        let closer = match rest.bytes().next()? {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let is_inside = |byte| byte != closer && !matches!(byte, b'\n' | b'\r');
        let last = 1 + run_length(&rest.as_bytes()[1..], is_inside);
        let name = rest.get(..=last).filter(|name| name.as_bytes()[last] == closer)?.to_owned();
        self.position += name.len();
        Some((name, self.span_from(start)))
    }

    /// Moves past the `#` of the next directive and gives its span, or `None` at the end of the text.
    pub(crate) fn skip_to_directive(&mut self) -> Option<Span> {
        loop {
            self.skip_blanks();
            let rest = &self.text.as_bytes()[self.position..];
            let &byte = rest.first()?;
            // A string may hold what looks like the start of a comment.
            self.position += if byte == b'"' { string_length(rest).unwrap_or(1) } else { 1 };
            let was_first =
                std::mem::replace(&mut self.at_line_start, matches!(byte, b'\n' | b'\r'));
            if was_first && byte == b'#' {
                return Some(self.span_from(self.position - 1));
            }
        }
    }

    /// The byte `ahead` places on, or 0 past the end.
    #[inline]
    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.position + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn skip_blanks(&mut self) {
        loop {
            let rest = &self.text.as_bytes()[self.position..];
            let blanks = run_length(rest, |byte| matches!(byte, b' ' | b'\t' | 0x0b | 0x0c));
            self.position += blanks;
            match rest[blanks..] {
                [b'/', b'/' | b'*', ..] => self.skip_comment(),
                _ => return,
            }
        }
    }

    #[inline(never)]
    fn skip_comment(&mut self) {
        let start = self.position;
        let is_block = self.byte(1) == b'*';
        self.position += 2;
        let rest = &self.text[self.position..];
        self.position += if !is_block {
            run_length(rest.as_bytes(), |byte| !matches!(byte, b'\n' | b'\r'))
        } else if let Some((slash, _)) =
            rest.match_indices('/').find(|&(slash, _)| rest[..slash].ends_with('*'))
        {
            slash + 1
        } else {
            self.open_comment = Some(self.span_from(start));
            rest.len()
        };
    }

    #[inline]
    fn token(&mut self, before_blanks: usize, interner: &mut Interner) -> Token {
        let start = self.position;
        let (mut kind, mut length) = scan(&self.text.as_bytes()[start..]);
        if self.at_line_start && self.byte(0) == b'#' {
            (kind, length) = (TokenKind::Directive, 1);
        }
        self.at_line_start = false;
        self.position += length;
        let symbol = match kind {
            TokenKind::Identifier | TokenKind::Number | TokenKind::String | TokenKind::Stray => {
                interner.intern(&self.text[start..self.position])
            }
            _ => Symbol::EMPTY,
        };
        let follows_space = start > before_blanks;
        Token { kind, follows_space, is_hidden: false, symbol, span: self.span_from(start) }
    }

    /// The place in the source of the joined text from `start` to the current position.
    #[inline]
    fn span_from(&self, start: usize) -> Span {
        self.place(start as u32, self.position as u32)
    }

    #[inline]
    fn place(&self, start: u32, end: u32) -> Span {
        if self.splices.is_empty() {
            return Span::new(self.origin + start, self.origin + end);
        }
        let in_source = |offset: u32| {
            let passed = self.splices.partition_point(|splice| splice.at <= offset);
            let removed = self.splices[..passed].last().map_or(0, |splice| splice.removed);
            self.origin + offset + removed
        };
        Span::new(
            in_source(start),
            if end > start { in_source(end - 1) + 1 } else { in_source(end) },
        )
    }
}

/// Removes line continuations first, so that nothing later has to look for them.
fn join_lines(source: Text<'_>) -> (Text<'_>, Vec<Splice>) {
    let mut joined = String::new();
    let mut splices = Vec::new();
    let mut copied = 0;
    for (backslash, _) in source.match_indices('\\') {
        let length = match source.as_bytes()[backslash + 1..] {
            [b'\r', b'\n', ..] => 3,
            [b'\r' | b'\n', ..] => 2,
            _ => continue,
        };
        joined.push_str(&source[copied..backslash]);
        copied = backslash + length;
        splices.push(Splice { at: joined.len() as u32, removed: (copied - joined.len()) as u32 });
    }
    if splices.is_empty() {
        return (source, splices);
    }
    (Text::Shared((joined + &source[copied..]).into()), splices)
}
