//! Reports for browsers and for CI systems. Text from a case or a tool is only ever text in them.
//!
//! This crate is unstable: depend on `shakedown` instead. It reads no file and runs nothing.

mod junit;
mod page;

pub use junit::{Counts, Ending, TestResult, junit};
pub use page::page;

/// `text` with the characters escaped that could drive a terminal, or that XML does not allow.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => safe.push(character),
            '\u{fffe}' | '\u{ffff}' => safe.extend(character.escape_default()),
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}
