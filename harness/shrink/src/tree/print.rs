//! Writes an object in a compact layout, and notes where each node lands.

use shakedown_syntax::Span;

use super::{Kind, Node};

/// A structure or block with no more members than this takes one line.
const MEMBERS_ON_ONE_LINE: usize = 4;

/// Where a node is in the text of its object, without the parentheses around it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) span: Span,
    pub(crate) tokens: usize,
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

/// Whether an `else` after this statement would join an `if` inside it.
pub(crate) fn takes_else(statement: Node) -> bool {
    match statement.kind() {
        Kind::If => statement.get(2).is_none_or(takes_else),
        Kind::While | Kind::For => statement.children().last().is_some_and(takes_else),
        _ => false,
    }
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
        self.tokens += usize::from(!text.trim().is_empty());
        self.text.push_str(text);
    }

    fn put_all(&mut self, texts: &[&str]) {
        texts.iter().for_each(|text| self.put(text));
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent));
    }

    fn node(&mut self, node: Node) {
        let (start, tokens) = (self.text.len() as u32, self.tokens);
        if node.kind().is_expression() {
            self.expression(node);
        } else {
            self.declaration(node);
        }
        let span = Span::new(start, self.text.len() as u32);
        self.extents[node.position] = Extent { span, tokens: self.tokens - tokens };
    }

    fn operand(&mut self, node: Node, needed: Level) {
        let (open, close) = if level(node) < needed { ("(", ")") } else { ("", "") };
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

    fn expression(&mut self, node: Node) {
        let text = node.text();
        match node.kind() {
            Kind::Prefix => {
                // Two signs side by side would read as `++` or `--`.
                let operand = node.child(0);
                let is_doubled = operand.is(Kind::Prefix) && operand.text().starts_with(&text[..1]);
                self.put_all(&[text, if is_doubled { " " } else { "" }]);
                self.operand(operand, Level::Prefix);
            }
            Kind::Binary { precedence } => {
                self.operand(node.child(0), Level::Binary(precedence));
                self.put_all(&[" ", text, " "]);
                self.operand(node.child(1), Level::Binary(precedence + 1));
            }
            Kind::Assign => {
                self.operand(node.child(0), Level::Prefix);
                self.put_all(&[" ", text, " "]);
                self.operand(node.child(1), Level::Assignment);
            }
            Kind::Conditional => {
                self.operand(node.child(0), Level::Binary(0));
                self.optional(" ? ", node.get(1), Level::Sequence);
                self.optional(" : ", node.get(2), Level::Assignment);
            }
            Kind::Postfix | Kind::Index | Kind::Field | Kind::Method => {
                self.operand(node.child(0), Level::Postfix);
                match node.kind() {
                    Kind::Index => self.list("[", node.children().skip(1), "]"),
                    Kind::Field => self.put_all(&[".", text]),
                    Kind::Method => self.put_all(&[".", text, "(", ")"]),
                    _ => self.put(text),
                }
            }
            Kind::Sequence => self.list("", node.children(), ""),
            Kind::List => self.list("{", node.children(), "}"),
            Kind::Call => {
                self.put(text);
                self.list("(", node.children(), ")");
            }
            Kind::Construct => {
                self.node(node.child(0));
                self.list("(", node.operands(), ")");
            }
            _ => self.put(text),
        }
    }

    fn declaration(&mut self, node: Node) {
        let text = node.text();
        match node.kind() {
            Kind::Object { .. } => node.children().for_each(|global| {
                self.node(global);
                self.put(if global.is(Kind::Verbatim) { "" } else { "\n" });
            }),
            Kind::Verbatim | Kind::Directive => {
                self.text.push_str(text);
                self.tokens += text.split_whitespace().count();
                node.children().for_each(|part| self.node(part));
            }
            Kind::Word | Kind::Type | Kind::Sizes => {
                self.put(text);
                node.children().for_each(|child| self.node(child));
            }
            Kind::Variables => self.variables(node),
            Kind::Declarator => {
                self.put(text);
                self.node(node.child(0));
                self.optional(" = ", node.get(1), Level::Assignment);
            }
            Kind::Qualifiers => node.children().for_each(|qualifier| {
                self.node(qualifier);
                let is_alone = node.is_last() && qualifier.is_last();
                self.put(if is_alone { "" } else { " " });
            }),
            Kind::Layout | Kind::Parameters => {
                self.put(text);
                self.list("(", node.children(), ")");
            }
            Kind::Item => {
                self.put(text);
                self.optional(" = ", node.get(0), Level::Conditional);
            }
            Kind::Struct => {
                self.put_all(&["struct ", text, if text.is_empty() { "" } else { " " }]);
                self.node(node.child(1));
                self.node(node.child(0));
            }
            Kind::Size => {
                self.put("[");
                self.optional("", node.get(0), Level::Conditional);
                self.put("]");
            }
            Kind::Members => self.braced(node, node.get(MEMBERS_ON_ONE_LINE).is_none()),
            Kind::Block => {
                self.node(node.child(0));
                self.put_all(&[text, " "]);
                self.node(node.child(1));
                self.optional(" ", node.get(2), Level::Sequence);
                self.put(";");
            }
            Kind::Defaults => {
                self.node(node.child(0));
                self.list("", node.children().skip(1), ";");
            }
            Kind::Function => {
                node.children().take(2).for_each(|child| self.node(child));
                self.put_all(&[" ", text]);
                self.node(node.child(2));
                self.optional(" ", node.get(3), Level::Sequence);
                self.put(if node.get(3).is_some() { "" } else { ";" });
            }
            _ => self.statement(node),
        }
    }

    fn variables(&mut self, node: Node) {
        node.children().take(2).for_each(|child| self.node(child));
        let is_open = matches!(
            (node.parent().kind(), node.rank()),
            (Kind::Parameters, _) | (Kind::While, 0) | (Kind::For, 1)
        );
        let gap = if node.get(2).is_some() { " " } else { "" };
        self.list(gap, node.children().skip(2), if is_open { "" } else { ";" });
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

    fn head(&mut self, keyword: &str, condition: Node) {
        self.put_all(&[keyword, " ("]);
        self.node(condition);
        self.put(")");
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            Kind::Compound => self.braced(node, false),
            Kind::If => {
                self.head("if", node.child(0));
                let (then, otherwise) = (node.child(1), node.get(2));
                let needs_braces = otherwise.is_some() && takes_else(then);
                self.put(if needs_braces { " {" } else { "" });
                self.body(then);
                if let Some(otherwise) = otherwise {
                    self.gap_after(then);
                    self.put_all(&[if needs_braces { "} " } else { "" }, "else"]);
                    self.body(otherwise);
                }
            }
            Kind::Switch | Kind::While => {
                self.head(if node.is(Kind::While) { "while" } else { "switch" }, node.child(0));
                self.body(node.child(1));
            }
            Kind::Do => {
                self.put("do");
                self.body(node.child(0));
                self.gap_after(node.child(0));
                self.head("while", node.child(1));
                self.put(";");
            }
            Kind::For => {
                self.put_all(&["for", " ("]);
                self.node(node.child(0));
                for (rank, after) in [(1, ";"), (2, ")")] {
                    let clause = node.get(rank).filter(|clause| !clause.is(Kind::Empty));
                    self.optional(" ", clause, Level::Sequence);
                    self.put(after);
                }
                self.body(node.child(3));
            }
            Kind::Label => {
                self.put(if node.is_leaf() { "default" } else { "case" });
                self.optional(" ", node.get(0), Level::Sequence);
                self.put(":");
            }
            _ => {
                self.put(node.text());
                let gap = if node.is(Kind::Jump) { " " } else { "" };
                self.optional(gap, node.get(0), Level::Sequence);
                self.put(";");
            }
        }
    }

    /// Writes the statement that a branch or a loop controls.
    fn body(&mut self, body: Node) {
        let is_else_if = body.is(Kind::If) && body.rank() == 2;
        if is_else_if || matches!(body.kind(), Kind::Compound | Kind::Jump | Kind::Empty) {
            return self.optional(" ", Some(body), Level::Sequence);
        }
        self.indent += 1;
        self.new_line();
        self.node(body);
        self.indent -= 1;
    }

    fn gap_after(&mut self, body: Node) {
        if body.is(Kind::Compound) { self.put(" ") } else { self.new_line() }
    }
}
