//! Prints statements. It adds braces only where an `else` would join the wrong `if`.

use super::{Level, Printer};
use crate::{Kind, Node};

impl Printer<'_> {
    fn head(&mut self, keyword: &str, condition: Node) {
        self.put_all(&[keyword, " ("]);
        self.node(condition);
        self.put(")");
    }

    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            Kind::Compound => self.braced(node, false),
            Kind::If => self.if_chain(node),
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
            Kind::Attributed => {
                self.node(node.child(0));
                self.optional(" ", node.get(1), Level::Sequence);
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

    /// Each `else if` nests in the `if` before it, so this does not recurse there.
    fn if_chain(&mut self, mut node: Node) {
        let mut unfinished = Vec::new();
        loop {
            self.head("if", node.child(0));
            let (then, otherwise) = (node.child(1), node.get(2));
            let needs_braces = otherwise.is_some() && then.takes_else();
            self.put(if needs_braces { " {" } else { "" });
            self.body(then);
            let Some(otherwise) = otherwise else { break };
            self.gap_after(then);
            self.put_all(&[if needs_braces { "} " } else { "" }, "else"]);
            if !otherwise.is(Kind::If) {
                self.body(otherwise);
                break;
            }
            self.put(" ");
            unfinished.push((otherwise, self.here()));
            node = otherwise;
        }
        unfinished.into_iter().for_each(|(inner, start)| self.note_extent(inner, start));
    }

    /// Writes the statement that a branch or a loop controls.
    fn body(&mut self, body: Node) {
        if matches!(body.kind(), Kind::Compound | Kind::Jump | Kind::Empty) {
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
