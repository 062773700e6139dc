//! Reads the words that start with `!`: flags, lines and hints.

use crate::instruction::Marks;
use crate::text::lex::{Parsed, Tokens};
use crate::{BranchHint, Flags, LoopHint, LoopHints, SourceLine};

/// The marks of an instruction that has `flags` in any case.
pub(super) fn marks(tokens: &mut Tokens<'_>, mut flags: Flags) -> Parsed<Marks> {
    let mut line = None;
    while let Some(word) = tokens.mark() {
        if word.text == "line" {
            let read = SourceLine::new(tokens.number()?, tokens.number()?);
            line = Some(read.ok_or_else(|| word.error("the file or the line is out of range"))?);
        } else {
            let flag = Flags::from_name(&word.text.to_ascii_uppercase());
            flags |= flag.ok_or_else(|| word.unexpected("a flag or a line"))?;
        }
    }
    Ok(Marks::new(flags, line))
}

pub(super) fn branch_hint(tokens: &mut Tokens<'_>) -> Parsed<Option<BranchHint>> {
    let Some(word) = tokens.mark() else { return Ok(None) };
    BranchHint::from_name(word.text).map(Some).ok_or_else(|| word.unexpected("a hint for an if"))
}

pub(super) fn loop_hints(tokens: &mut Tokens<'_>) -> Parsed<LoopHints> {
    let mut hints = LoopHints::default();
    while let Some(word) = tokens.mark() {
        let hint =
            LoopHint::from_name(word.text).ok_or_else(|| word.unexpected("a hint for a loop"))?;
        hints.set(hint, if hint.takes_count() { tokens.number()? } else { 0 });
    }
    Ok(hints)
}
