//! Edits of a given shader that leave each of its lines where it is.

use std::ops::Range;

use shakedown_syntax::tree::{DeclKind, QualifierKind, QualifierWord};
use shakedown_test_files::{Section, Stage};
use shakedown_typed_tree::Unit;

use super::side::Given;

/// What a given `main` is called once a supplied one calls it.
const GIVEN_MAIN: &str = "shakedown_main";

/// A given shader with its edits, or a supplied one.
#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub(super) stage: Stage,
    given: Option<&'a Given<'a>>,
    /// Bytes of the given text, and what takes their place.
    edits: Vec<(Range<usize>, String)>,
    /// What follows the given text.
    tail: String,
}

/// Leads from an edited text back to the given one.
pub(super) struct Origin {
    shader: usize,
    length: usize,
    /// In the order of the text: bytes of the given one, and the length of what took their place.
    edits: Vec<(Range<usize>, usize)>,
}

impl<'a> Draft<'a> {
    pub(super) fn of(given: &'a Given<'a>) -> Self {
        Self { stage: given.unit.stage, given: Some(given), edits: Vec::new(), tail: String::new() }
    }

    pub(super) fn supplied(stage: Stage, text: String) -> Self {
        Self { stage, given: None, edits: Vec::new(), tail: text }
    }

    /// The given shader as it was checked.
    pub(super) fn unit(&self) -> Option<&'a Unit> {
        self.given.map(|it| it.unit)
    }

    pub(super) fn has_main(&self) -> bool {
        self.unit().is_some_and(|it| it.main.is_some())
    }

    fn source(&self) -> &'a str {
        self.given.map_or("", |it| &it.section.source)
    }

    /// Replaces a word wherever it stands, in macros too. Returns whether it stands anywhere.
    pub(super) fn rename(&mut self, word: &str, new: &str) -> bool {
        let (source, before) = (self.source(), self.edits.len());
        let places = tokens(source).filter(|it| source[it.clone()] == *word);
        self.edits.extend(places.map(|it| (it, new.to_owned())));
        self.edits.len() > before
    }

    pub(super) fn names(&self, word: &str) -> bool {
        tokens(self.source()).any(|it| self.source()[it] == *word)
    }

    /// Puts declarations before all others, on the line of the first.
    pub(super) fn declare(&mut self, text: &str) {
        let Some(tree) = self.given.map(|it| &it.parsed.tree) else { return };
        let start = tree.globals.first().map(|&id| tree[id].span.range().start);
        self.edits.extend(start.map(|at| (at..at, text.replace('\n', " "))));
    }

    pub(super) fn append(&mut self, text: &str) {
        self.tail.push_str(text);
    }

    /// Supplies a `main` that calls the given one, and then runs these statements.
    pub(super) fn wrap_main(&mut self, statements: &[String]) {
        self.rename("main", GIVEN_MAIN);
        let all = [&[format!("{GIVEN_MAIN}();")], statements].concat();
        self.append(&function("main", &all));
    }

    /// Gives a redeclared block of builtin outputs this member, unless it has it.
    pub(super) fn require_builtin(&mut self, ty: &str, name: &str) {
        let Some(Given { parsed, .. }) = self.given else { return };
        let (tree, source) = (&parsed.tree, self.source());
        for &id in &tree.globals {
            let DeclKind::Block(block) = tree[id].kind else { continue };
            let members = &tree[block.members];
            let mut names = members.iter().flat_map(|it| &tree[it.declarators]);
            let is_lacking = parsed.interner.resolve(block.name.symbol) == "gl_PerVertex"
                && block.instance.is_none()
                && names.all(|it| parsed.interner.resolve(it.name.symbol) != name);
            let span = tree[id].span.range();
            let text = source.get(span.clone()).filter(|_| is_lacking).unwrap_or_default();
            let close = tokens(text).filter(|it| &text[it.clone()] == "}").last();
            let at = close.map(|it| span.start + it.start);
            self.edits.extend(at.map(|at| (at..at, format!("{ty} {name}; "))));
        }
    }

    /// Makes plain globals of the outputs that it declares.
    pub(super) fn demote_outputs(&mut self) {
        let Some(Given { parsed, .. }) = self.given else { return };
        let tree = &parsed.tree;
        for &id in &tree.globals {
            let DeclKind::Variables { ty, declarators } = tree[id].kind else { continue };
            let qualifiers = &tree[ty.qualifiers];
            let mut names = tree[declarators].iter().map(|it| it.name.symbol);
            if qualifiers.iter().all(|it| it.kind != QualifierKind::Word(QualifierWord::Out))
                || names.any(|name| parsed.interner.resolve(name).starts_with("gl_"))
            {
                continue;
            }
            for it in qualifiers.iter().filter(|it| !matches!(it.kind, QualifierKind::Precision(_)))
            {
                let text = self.source().get(it.span.range()).unwrap_or_default();
                self.edits.push((it.span.range(), text.matches(['\r', '\n']).collect()));
            }
        }
    }

    pub(super) fn finish(mut self) -> (Section, Option<Origin>) {
        let Some(given) = self.given else { return (Section::new(self.stage, self.tail), None) };
        let source = self.source();
        self.edits.sort_by_key(|it| (it.0.start, it.0.end));
        let (mut text, mut edits, mut done) = (String::new(), Vec::new(), 0);
        for (bytes, new) in self.edits {
            // The tokens of one macro all have the place of its call.
            let Some(kept) = source.get(done..bytes.start) else { continue };
            if source.is_char_boundary(bytes.end) {
                text.extend([kept, &new]);
                done = bytes.end;
                edits.push((bytes, new.len()));
            }
        }
        text.push_str(&source[done..]);
        if !self.tail.is_empty() {
            text.extend([if source.ends_with('\n') { "\n" } else { "\n\n" }, &self.tail]);
        }
        let origin = Origin { shader: given.index, length: source.len(), edits };
        (Section { source: text, stage: self.stage, ..*given.section }, Some(origin))
    }
}

impl Origin {
    /// The given shader, and the bytes of it that these of the edited one stand for.
    pub(super) fn of(&self, bytes: Range<usize>) -> Option<(usize, Range<usize>)> {
        let last = bytes.end.checked_sub(1).filter(|&last| last >= bytes.start)?;
        let given = self.byte(bytes.start).start..self.byte(last).end;
        (!given.is_empty() && given.end <= self.length).then_some((self.shader, given))
    }

    /// The bytes that one stands for.
    fn byte(&self, at: usize) -> Range<usize> {
        // The ends of the latest edit, in the given text and in the edited one.
        let (mut given, mut edited) = (0, 0);
        for (bytes, length) in &self.edits {
            let start = edited + bytes.start - given;
            if at < start {
                break;
            } else if at < start + length {
                return bytes.clone();
            }
            (given, edited) = (bytes.end, start + length);
        }
        given + at - edited..given + at - edited + 1
    }
}

/// A function with no parameter and no result.
pub(super) fn function(name: &str, statements: &[String]) -> String {
    let body: String = statements.iter().flat_map(|it| ["    ", it, "\n"]).collect();
    format!("void {name}() {{\n{body}}}\n")
}

/// The words and the other characters of a text, less its comments and strings.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let past = |skipped: usize, found: Option<usize>, end: usize| {
                found.map_or(rest.len(), |it| skipped + it + end)
            };
            let first = rest.chars().next()?;
            if rest.starts_with("//") {
                at += past(0, rest.find(['\r', '\n']), 0);
            } else if let Some(comment) = rest.strip_prefix("/*") {
                at += past(2, comment.find("*/"), 2);
            } else if let Some(string) = rest.strip_prefix('"') {
                at += past(1, string.find(['"', '\r', '\n']), 1);
            } else {
                let word = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
                at += past(0, word, 0).max(first.len_utf8());
                return Some(start..at);
            }
        }
    })
}
