//! The directives of any text, found without the preprocessor, which may crash on it.

use std::ops::Range;

use shakedown_syntax::ExtensionSet;
use shakedown_test_files::{Stage, Version};

/// One directive, whether or not its group is skipped.
pub(crate) struct Directive {
    /// All its lines, with the end of the last.
    pub(crate) range: Range<usize>,
    pub(crate) name: String,
    /// What follows the name, without comments and line continuations.
    pub(crate) rest: String,
}

impl Directive {
    pub(crate) fn opens_conditional(&self) -> bool {
        matches!(self.name.as_str(), "if" | "ifdef" | "ifndef")
    }
}

pub(crate) fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub(crate) fn directives(text: &[u8]) -> Vec<Directive> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let (code, length) = first_line(&text[start..]);
        if let Some(code) = code.trim_ascii_start().strip_prefix(b"#") {
            let code = String::from_utf8_lossy(code.trim_ascii());
            let (name, rest) = code.split_at(code.find(|it| !is_in_name(it)).unwrap_or(code.len()));
            let range = start..start + length;
            found.push(Directive { range, name: name.into(), rest: rest.trim_start().into() });
        }
        start += length;
    }
    found
}

/// The code on the first line, which continuations and comments may prolong, and the line's length.
fn first_line(text: &[u8]) -> (Vec<u8>, usize) {
    enum Place {
        Code,
        LineComment,
        Comment { follows_star: bool },
    }
    let (mut code, mut place, mut rest) = (Vec::new(), Place::Code, text);
    loop {
        let byte = match rest {
            [] => break,
            [b'\\', b'\r', b'\n', more @ ..] | [b'\\', b'\r' | b'\n', more @ ..] => {
                rest = more;
                continue;
            }
            [b'\r', byte @ b'\n', more @ ..] | [byte, more @ ..] => {
                rest = more;
                *byte
            }
        };
        match (&place, byte) {
            (Place::Comment { follows_star: true }, b'/') => place = Place::Code,
            (Place::Comment { .. }, _) => place = Place::Comment { follows_star: byte == b'*' },
            (_, b'\n' | b'\r') => break,
            (Place::LineComment, _) => {}
            (Place::Code, b'/' | b'*') if code.pop_if(|last| *last == b'/').is_some() => {
                code.push(b' ');
                let comment = Place::Comment { follows_star: false };
                place = if byte == b'/' { Place::LineComment } else { comment };
            }
            (Place::Code, _) => code.push(byte),
        }
    }
    (code, text.len() - rest.len())
}

pub(crate) fn version_line(source: &str) -> Option<Directive> {
    directives(source.as_bytes()).into_iter().find(|directive| directive.name == "version")
}

pub(crate) fn stated_version(source: &str) -> Option<Version> {
    let number = version_line(source)?.rest.split_whitespace().next()?.parse().ok()?;
    if Version::ES_NUMBERS.contains(&number) {
        return Some(Version::es(number));
    }
    Version::DESKTOP_NUMBERS.contains(&number).then(|| Version::desktop(number))
}

pub(crate) fn has_unknown_extension(source: &str) -> bool {
    directives(source.as_bytes()).iter().filter(|it| it.name == "extension").any(|directive| {
        let name = directive.rest.split(|it| !is_in_name(it)).next().unwrap_or_default();
        name.starts_with("GL_") && ExtensionSet::ALL.iter().all(|known| known.name() != name)
    })
}

/// The stage that the first `#pragma shader_stage` names.
pub(crate) fn stated_stage(text: &[u8]) -> Option<Stage> {
    let mut pragmas = directives(text).into_iter().filter(|directive| directive.name == "pragma");
    pragmas.find_map(|pragma| shakedown_syntax::stage_of_pragma(&pragma.rest))
}

/// `source` with `lines` as early as they may stand. All other lines keep their numbers, if
/// anything asks for those.
pub(crate) fn with_prelude(source: &str, lines: &str) -> String {
    let (head, rest) = source.split_at(version_line(source).map_or(0, |it| it.range.end));
    let gap = if head.is_empty() || head.ends_with(['\n', '\r']) { "" } else { "\n" };
    let mut text = format!("{head}{gap}{lines}");
    if rest.contains("__LINE__") {
        // In older versions, `#line` gives the number of its own line.
        let is_of_next = stated_version(head).is_some_and(|version| version.at_least(330, 100));
        text += &format!("#line {}\n", head.lines().count() + usize::from(is_of_next));
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_continuations_neither_hide_nor_fake_a_directive() {
        let text = "/*\n#a\n*/ # i\\\nf/**/A // B\r\n// \\\n#b\nx #c\n/*/ */#end\\\r\nif";
        let found = directives(text.as_bytes());
        let found = found.iter().map(|it| (&*it.name, &*it.rest, it.range.clone()));
        assert_eq!(Vec::from_iter(found), [("if", "A", 0..27), ("endif", "", 40..text.len())]);
    }

    #[test]
    fn a_prelude_follows_the_version_and_moves_no_line() {
        for (source, expected) in [
            ("x", "#p\nx"),
            ("//\n#version 450", "//\n#version 450\n#p\n"),
            ("#version 450\n__LINE__", "#version 450\n#p\n#line 2\n__LINE__"),
            ("#version 150\n__LINE__", "#version 150\n#p\n#line 1\n__LINE__"),
        ] {
            assert_eq!(with_prelude(source, "#p\n"), expected);
        }
    }
}
