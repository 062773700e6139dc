//! The shape of each kind of token.

use crate::limits::MAX_STRING_BYTES;
use crate::token::TokenKind;
use crate::tree::BinaryOp;

/// The kind and length of the token that `text` starts with.
#[inline(always)]
pub(crate) fn scan(text: &[u8]) -> (TokenKind, usize) {
    use BinaryOp::*;
    use TokenKind::*;
    let assignable = |op, length: usize| match text.get(length) {
        Some(b'=') => (CompoundAssign(op), length + 1),
        _ => (Binary(op), length),
    };
    match text {
        [] | [b'\n' | b'\r', ..] => (End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Identifier, run_length(text, is_word_byte)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Number, number_length(text)),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b';', ..] => (Semicolon, 1),
        [b',', ..] => (Comma, 1),
        [b'.', ..] => (Dot, 1),
        [b'?', ..] => (Question, 1),
        [b':', ..] => (Colon, 1),
        [b'~', ..] => (Tilde, 1),
        [b'=', b'=', ..] => (Binary(Equal), 2),
        [b'=', ..] => (Assign, 1),
        [b'!', b'=', ..] => (Binary(NotEqual), 2),
        [b'!', ..] => (Bang, 1),
        [b'+', b'+', ..] => (Increment, 2),
        [b'+', ..] => assignable(Add, 1),
        [b'-', b'-', ..] => (Decrement, 2),
        [b'-', ..] => assignable(Subtract, 1),
        [b'*', ..] => assignable(Multiply, 1),
        [b'/', ..] => assignable(Divide, 1),
        [b'%', ..] => assignable(Remainder, 1),
        [b'<', b'<', ..] => assignable(ShiftLeft, 2),
        [b'<', b'=', ..] => (Binary(LessEqual), 2),
        [b'<', ..] => (Binary(Less), 1),
        [b'>', b'>', ..] => assignable(ShiftRight, 2),
        [b'>', b'=', ..] => (Binary(GreaterEqual), 2),
        [b'>', ..] => (Binary(Greater), 1),
        [b'&', b'&', ..] => (Binary(LogicalAnd), 2),
        [b'&', ..] => assignable(BitAnd, 1),
        [b'|', b'|', ..] => (Binary(LogicalOr), 2),
        [b'|', ..] => assignable(BitOr, 1),
        [b'^', b'^', ..] => (Binary(LogicalXor), 2),
        [b'^', ..] => assignable(BitXor, 1),
        [b'#', b'#', ..] => (Paste, 2),
        [b'"', ..] => string_length(text).map_or((Stray, 1), |length| (String, length)),
        [0x80..=0xff, ..] => (Stray, run_length(text, |byte| !byte.is_ascii())),
        [_, ..] => (Stray, 1),
    }
}

/// Unlike in C, a number ends where GLSL's grammar ends it: `0xE+1` is a sum and `1.0.x` a swizzle.
/// Any letters that follow are taken as its suffix.
fn number_length(text: &[u8]) -> usize {
    let digits_end = |from: usize| from + run_length(&text[from..], |byte| byte.is_ascii_digit());
    let mut length = digits_end(0);
    if text.get(length) == Some(&b'.') {
        length = digits_end(length + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[length..] {
        length += 2;
    }
    length + run_length(&text[length..], is_word_byte)
}

/// The length of the string that `text` starts with, if it ends on its line.
#[cold]
pub(super) fn string_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += match text.get(length..MAX_STRING_BYTES.min(text.len()))? {
            [] | [b'\n' | b'\r', ..] => return None,
            [b'"', ..] => return Some(length + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}

#[inline]
pub(super) fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
