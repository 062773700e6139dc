//! Colours for cases and diffs. A case may be invalid or IR, so this is not the compiler's lexer.

use maud::{Markup, html};

const KEYWORDS: &str = "attribute break buffer case centroid coherent const continue default \
    discard do edit else false flat fn for highp if in inout invariant layout loop lowp mediump \
    noperspective out phi precise precision probe readonly restrict return shared smooth struct \
    switch true uniform varying volatile while writeonly";
/// Less their sizes.
const TYPES: &str =
    "atomic_uint bool bvec dmat double dvec float int ivec mat uint uvec vec void sampler image";

/// A test file.
pub(super) fn case(text: &str) -> Markup {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let before = &text[..text.len() - rest.len()];
        let (class, length) = token(rest, before.is_empty() || before.ends_with('\n'));
        pieces.push((class, &rest[..length]));
        rest = &rest[length..];
    }
    spans(pieces)
}

/// The class and the length of the first token of `text`, which is not empty.
fn token(text: &str, starts_line: bool) -> (Option<&'static str>, usize) {
    let line = || text.find('\n').unwrap_or(text.len());
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let run = |goes_on: &dyn Fn(char) -> bool| text.find(|it| !goes_on(it)).unwrap_or(text.len());
    match text.as_bytes() {
        [b'/', b'/', ..] => (Some("comment"), line()),
        [b'/', b'*', ..] => (Some("comment"), text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        [b'[', ..] if starts_line => (Some("heading"), line()),
        [b'#', ..] if starts_line => (Some("directive"), line()),
        [b'0'..=b'9', ..] => (Some("literal"), run(&|it| is_in_word(it) || it == '.')),
        _ => match run(&is_in_word) {
            0 => (None, text.chars().next().map_or(0, char::len_utf8)),
            length => (class_of_word(&text[..length]), length),
        },
    }
}

fn class_of_word(word: &str) -> Option<&'static str> {
    let stem = word.split(|character: char| character.is_ascii_digit()).next();
    let lists = |list: &str, word| list.split(' ').any(|it| Some(it) == word);
    let keyword = lists(KEYWORDS, Some(word)).then_some("keyword");
    keyword.or(lists(TYPES, stem).then_some("type"))
}

/// A message, and after it a unified diff or a listing with its error.
pub(super) fn failure(text: &str) -> Markup {
    let mut is_in_diff = false;
    spans(text.split_inclusive('\n').map(|line| {
        is_in_diff |= line.starts_with("@@");
        let class = match line.as_bytes() {
            [b'@', b'@', ..] => Some("directive"),
            [b'+', ..] if is_in_diff => Some("added"),
            [b'-', ..] if is_in_diff => Some("removed"),
            _ => line.contains("^^^ error").then_some("removed"),
        };
        (class, line)
    }))
}

fn spans<'a>(pieces: impl IntoIterator<Item = (Option<&'static str>, &'a str)>) -> Markup {
    html! {
        @for (class, text) in pieces {
            @if let Some(class) = class { span class=(class) { (text) } } @else { (text) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_get_their_classes_and_stay_text() {
        let shown = case("[test]\nif (é<vec2(1.5)) /*/</pre>*/ a[0]; /* open").into_string();
        let expected = "<heading>[test]</>\n<keyword>if</> (é&lt;<type>vec2</>(<literal>1.5</>)) \
            <comment>/*/&lt;/pre&gt;*/</> a[<literal>0</>]; <comment>/* open</>";
        assert_eq!(brief(&shown), expected);
    }

    #[test]
    fn only_the_lines_of_a_diff_are_added_or_removed() {
        let shown = failure("-1 is <wrong>\n@@ -1 +1 @@\n-a\n+b\n c").into_string();
        let expected =
            "-1 is &lt;wrong&gt;\n<directive>@@ -1 +1 @@\n</><removed>-a\n</><added>+b\n</> c";
        assert_eq!(brief(&shown), expected);
    }

    fn brief(markup: &str) -> String {
        markup.replace("span class=\"", "").replace("\">", ">").replace("</span>", "</>")
    }
}
