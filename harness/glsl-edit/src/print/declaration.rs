//! Prints declarations, types and qualifiers.

use super::{Level, Printer};
use crate::{Kind, Node};

/// A structure or block with no more members than this takes one line.
const MEMBERS_ON_ONE_LINE: usize = 4;

impl Printer<'_> {
    pub(super) fn declaration(&mut self, node: Node) {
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
            Kind::Type if node.get(1).is_some() => {
                self.put(text);
                for parameter in node.children().skip(1) {
                    self.put(if parameter.rank() == 1 { "<" } else { ", " });
                    self.operand(parameter, Level::Prefix);
                }
                self.put(">");
                self.node(node.child(0));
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
            Kind::Attributes => {
                self.put("[");
                self.list("[", node.children(), "]");
                self.put("]");
            }
            Kind::Item if node.parent().is(Kind::Attributes) && !node.is_leaf() => {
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
}
