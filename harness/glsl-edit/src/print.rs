//! Writes an object in a compact layout, and notes where each node lands.

mod declaration;
mod expression;
mod statement;

use std::fmt;

use shakedown_syntax::{Parsed, Span};

use crate::import::import_within;
use crate::{Kind, Node, Piece, Tree};

/// Where a node is in the text of its object, without the parentheses around it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) span: Span,
    pub(crate) tokens: usize,
}

/// The text of a shader that parsed without errors, however deep it is. Parsing it again gives the
/// same tree, apart from spans. It has no comments or macros, and only the parentheses that it needs.
pub fn reprint(shader: &Parsed) -> String {
    let globals = import_within(usize::MAX, shader, []).expect("nothing is that deep");
    let tree = Tree::new([Piece::new(Kind::Object { origin: 0, stage: shader.stage }, globals)]);
    tree.texts().collect()
}

impl Tree {
    /// The GLSL of each object.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        let mut extents = vec![Extent::default(); self.node_count()];
        self.root().children().map(move |object| print(object, &mut extents))
    }
}

/// A piece that has no [moved](Node::moved) node in it displays as its GLSL.
impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Tree::new([self.clone()]).texts().try_for_each(|text| f.write_str(&text))
    }
}

/// The text of `object`. `extents` is indexed by position.
pub(crate) fn print(object: Node, extents: &mut [Extent]) -> String {
    let mut printer = Printer { text: String::new(), tokens: 0, indent: 0, extents };
    printer.node(object);
    printer.text
}

/// How tightly an expression binds. One that binds less than its place needs gets parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Sequence,
    Assignment,
    Conditional,
    Binary(u8),
    Prefix,
    /// `1.x` would read as `1.` and `x`.
    Literal,
    Postfix,
}

fn level(node: Node) -> Level {
    match node.kind() {
        Kind::Sequence => Level::Sequence,
        Kind::Assign => Level::Assignment,
        Kind::Conditional => Level::Conditional,
        Kind::Binary { precedence } => Level::Binary(precedence),
        Kind::Prefix => Level::Prefix,
        Kind::Literal => Level::Literal,
        _ => Level::Postfix,
    }
}

fn parentheses(node: Node, needed: Level) -> (&'static str, &'static str) {
    if level(node) < needed { ("(", ")") } else { ("", "") }
}

struct Printer<'a> {
    text: String,
    tokens: usize,
    indent: usize,
    extents: &'a mut [Extent],
}

impl Printer<'_> {
    /// Writes one token with any spaces around it, or only spaces.
    fn put(&mut self, text: &str) {
        self.tokens += usize::from(text.bytes().any(|byte| !byte.is_ascii_whitespace()));
        self.text.push_str(text);
    }

    fn put_all(&mut self, texts: &[&str]) {
        texts.iter().for_each(|text| self.put(text));
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent));
    }

    /// An empty extent at the end of the text, whose tokens are all those before it.
    fn here(&self) -> Extent {
        let end = self.text.len() as u32;
        Extent { span: Span::new(end, end), tokens: self.tokens }
    }

    fn note_extent(&mut self, node: Node, start: Extent) {
        let span = Span::new(start.span.start, self.text.len() as u32);
        self.extents[node.position] = Extent { span, tokens: self.tokens - start.tokens };
    }

    fn node(&mut self, node: Node) {
        let start = self.here();
        if node.kind().is_expression() {
            self.expression(node);
        } else {
            self.declaration(node);
        }
        self.note_extent(node, start);
    }

    fn operand(&mut self, node: Node, needed: Level) {
        let (open, close) = parentheses(node, needed);
        self.put(open);
        self.node(node);
        self.put(close);
    }

    fn list<'n>(&mut self, open: &str, items: impl Iterator<Item = Node<'n>>, close: &str) {
        self.put(open);
        for (index, item) in items.enumerate() {
            self.put(if index > 0 { ", " } else { "" });
            self.operand(item, Level::Assignment);
        }
        self.put(close);
    }

    /// Writes `before` and the child, if there is one.
    fn optional(&mut self, before: &str, child: Option<Node>, needed: Level) {
        if let Some(child) = child {
            self.put(before);
            self.operand(child, needed);
        }
    }

    fn braced(&mut self, node: Node, on_one_line: bool) {
        let gap = |printer: &mut Self| match (node.is_leaf(), on_one_line) {
            (true, _) => {}
            (false, true) => printer.put(" "),
            (false, false) => printer.new_line(),
        };
        self.put("{");
        for child in node.children() {
            let indent = usize::from(!child.is(Kind::Label));
            self.indent += indent;
            gap(self);
            self.node(child);
            self.indent -= indent;
        }
        gap(self);
        self.put("}");
    }
}
