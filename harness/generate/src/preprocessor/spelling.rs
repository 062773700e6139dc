//! Writes tokens as lines, with white space, comments and continuations wherever they may be.

use crate::choices::Choices;

const BLANKS: [&str; 3] = ["  ", "\t", " \t "];
/// Each counts as one space.
const COMMENTS: [&str; 7] =
    ["/**/", "/***/", "/* , ) */", "/*/ // */", "/* /* */", "/*\n*/", "/*\n#endif\n*/"];
const LINE_COMMENTS: [&str; 4] = [" // )", "// /*", " // \\\n#error in a comment", " /* end */ "];

/// Tokens on one line, with spaces at least where two would otherwise merge.
pub(super) fn join(choices: &mut Choices, tokens: &[String]) -> String {
    let is_word = |edge: char| edge.is_alphanumeric() || edge == '_';
    let is_tight = choices.one_in(2);
    let mut line = String::new();
    for token in tokens {
        if let (Some(left), Some(right)) = (line.chars().last(), token.chars().next()) {
            // To C++, `0xe+1` is one token.
            let merges = is_word(left) == is_word(right) || left == 'e';
            let is_separate = "(),;".contains(left) || "(),;".contains(right);
            let is_spaced = !is_tight && !"(),;".contains(right) && left != '(';
            if merges && !is_separate || is_spaced != choices.one_in(12) {
                line.push(' ');
            }
        }
        line.push_str(token);
    }
    line
}

/// The oddities that one shader has.
pub(super) struct Style {
    blanks: bool,
    comments: bool,
    continuations: bool,
}

impl Style {
    pub(super) fn draw(choices: &mut Choices) -> Self {
        let [blanks, comments, continuations] = [(); 3].map(|()| choices.one_in(2));
        Self { blanks, comments, continuations }
    }

    /// Text that means the same as `line`, and ends with a new-line.
    pub(super) fn disguise(&self, choices: &mut Choices, line: &str) -> String {
        if !choices.one_in(2) {
            return format!("{line}\n");
        }
        let is_directive = line.starts_with('#');
        let spaced = match line.strip_prefix('#') {
            Some(rest) => format!("{}{rest}", choices.pick(&["#", "#", " #", "# "])),
            None => line.to_owned(),
        };
        let mut text = String::new();
        for character in spaced.chars() {
            match (character, if character == ' ' { choices.below(8) } else { 0 }) {
                (' ', 5) if self.blanks && !is_directive => text.push('\n'),
                (' ', 6) if self.blanks => text.push_str(choices.pick(&BLANKS)),
                (' ', 7) if self.comments && !text.ends_with('/') => {
                    text.push_str(choices.pick(&COMMENTS));
                }
                _ => text.push(character),
            }
        }
        if self.comments && !text.ends_with('/') && choices.one_in(4) {
            text.push_str(choices.pick(&LINE_COMMENTS));
        }
        for _ in 0..if self.continuations { choices.below(3) } else { 0 } {
            let at = choices.below(text.len() as u32 + 1) as usize;
            if !text[..at].ends_with('\\') {
                text.insert_str(at, "\\\n");
            }
        }
        text + "\n"
    }
}
