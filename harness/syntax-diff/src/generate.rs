//! Generates text that follows the grammar of GLSL 4.60, and need not pass the checker.
//!
//! Most declarations avoid the few constructs that `glsl` misreads, and are compared. The others
//! use the whole grammar, and test only the round trip.

mod declaration;
mod expression;
mod statement;

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};

/// The time that `glsl` takes doubles with each level.
const MAX_DEPTH: usize = 7;

/// Some begin like keywords, literals or their suffixes.
const NAMES: &str = "a b c S e1 f lf u x0 _ iffy int_ in2 dot returned trueish vec5 elsewhere";

/// Generated text. `Debug` prints it.
#[derive(Clone, Default)]
pub struct Source {
    /// Every declaration, one a line.
    pub(crate) whole: String,
    /// The lines that `glsl` reads too.
    pub(crate) compared: String,
}

impl Source {
    /// The text that `bytes` choose. Any bytes give valid text.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::generate(&mut Unstructured::new(bytes))
    }

    fn generate(choices: &mut Unstructured<'_>) -> Self {
        let mut source = Self::default();
        while !choices.is_empty() {
            let mut writer = Writer { choices, tokens: Vec::new(), depth: 0, is_compared: true };
            writer.is_compared = !writer.one_in(4);
            let is_tight = writer.one_in(2);
            writer.global();
            let line = join(&writer.tokens, is_tight);
            if writer.is_compared {
                source.compared += &format!("{line}\n");
                source.whole += &format!("{line}\n");
            } else {
                source.whole += &format!("{line} // round trip only\n");
            }
        }
        source
    }
}

impl<'a> Arbitrary<'a> for Source {
    fn arbitrary(choices: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self::generate(choices))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.whole)
    }
}

/// Puts spaces between tokens: if `is_tight`, only where two could be read as one.
fn join(tokens: &[String], is_tight: bool) -> String {
    let is_word = |token: &str| token.contains(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_number = |token: &str| token.trim_start_matches('.').starts_with(char::is_numeric);
    let mut text = String::new();
    let mut previous = "";
    for token in tokens {
        let would_merge = (is_word(previous) && is_word(token))
            || (is_number(previous) && token == ".")
            || (matches!(previous, "+" | "-") && token.starts_with(previous));
        // `glsl` takes no space before the comma operator.
        let is_attached = previous.is_empty() || token == "," || token == ";";
        text += if would_merge || !(is_tight || is_attached) { " " } else { "" };
        text += token;
        previous = token;
    }
    text
}

/// Writes the tokens of one global declaration.
struct Writer<'a, 'data> {
    choices: &'a mut Unstructured<'data>,
    tokens: Vec<String>,
    depth: usize,
    /// Whether to avoid what `glsl` misreads.
    is_compared: bool,
}

impl Writer<'_, '_> {
    /// A number below `limit`. Zero is the simplest choice, and comes once the input is used up.
    fn below(&mut self, limit: usize) -> usize {
        self.choices.choose_index(limit).unwrap_or(0)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    /// Whether a rule may use itself again.
    fn has_room(&self) -> bool {
        self.depth < MAX_DEPTH
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self)) {
        self.depth += 1;
        rule(self);
        self.depth -= 1;
    }

    /// One of the space-separated `words`.
    fn pick(&mut self, words: &'static str) -> &'static str {
        let words: Vec<_> = words.split_whitespace().collect();
        words[self.below(words.len())]
    }

    /// Writes all of the space-separated `tokens`.
    fn put(&mut self, tokens: &str) {
        self.tokens.extend(tokens.split_whitespace().map(str::to_owned));
    }

    fn put_one_of(&mut self, tokens: &'static str) {
        let token = self.pick(tokens);
        self.put(token);
    }

    fn name(&mut self) {
        self.put_one_of(NAMES);
    }

    fn sometimes(&mut self, odds: usize, rule: impl FnOnce(&mut Self)) {
        if self.one_in(odds) {
            rule(self);
        }
    }

    fn between(&mut self, open: &str, rule: impl FnOnce(&mut Self), close: &str) {
        self.put(open);
        self.nested(rule);
        self.put(close);
    }

    /// One item or more.
    fn list(&mut self, separator: &str, item: impl Fn(&mut Self)) {
        item(self);
        while self.one_in(3) {
            self.put(separator);
            item(self);
        }
    }
}
