//! Prints expressions with the fewest parentheses.

use std::fmt::Debug;

use super::Printer;
use crate::tree::{ExprId, ExprKind, List};

/// How tightly an expression binds. One that binds less than its place needs gets parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Sequence,
    Assignment,
    Conditional,
    Binary(u8),
    Prefix,
    /// An integer cannot take a postfix operator: `1.x` would read as `1.` and `x`.
    Integer,
    Postfix,
}

fn level(kind: ExprKind) -> Level {
    match kind {
        ExprKind::Sequence(_) => Level::Sequence,
        ExprKind::Assign { .. } => Level::Assignment,
        ExprKind::Conditional { .. } => Level::Conditional,
        ExprKind::Binary { op, .. } => Level::Binary(op.precedence()),
        ExprKind::Unary { op, .. } if !op.is_postfix() => Level::Prefix,
        ExprKind::Int(_) => Level::Integer,
        _ => Level::Postfix,
    }
}

impl Printer<'_> {
    /// Prints an expression where any may stand.
    pub(super) fn expression(&mut self, id: ExprId) {
        self.operand(id, Level::Sequence);
    }

    pub(super) fn operand(&mut self, id: ExprId, needed: Level) {
        let is_enclosed = level(self.tree[id].kind) < needed;
        self.put(if is_enclosed { "(" } else { "" });
        self.bare(id);
        self.put(if is_enclosed { ")" } else { "" });
    }

    fn bare(&mut self, id: ExprId) {
        match self.tree[id].kind {
            ExprKind::Name(symbol) => self.put(self.interner.resolve(symbol)),
            ExprKind::Bool(value) => self.show(value),
            ExprKind::Int(value) if value < 0 => self.show(format_args!("{value:#X}")),
            ExprKind::Int(value) => self.show(value),
            ExprKind::Uint(value) => self.show(format_args!("{value}u")),
            ExprKind::Float { value, has_suffix } => {
                self.float(value, if has_suffix { "f" } else { "" })
            }
            ExprKind::Double(value) => self.float(value, "lf"),
            ExprKind::Unary { op, operand } if op.is_postfix() => {
                self.operand(operand, Level::Postfix);
                self.put(op.text());
            }
            ExprKind::Unary { op, operand } => {
                // Two signs side by side would read as `++` or `--`.
                let follows_sign =
                    self.text.ends_with(['+', '-']) && op.text().starts_with(['+', '-']);
                self.put(if follows_sign { " " } else { "" });
                self.put(op.text());
                self.operand(operand, Level::Prefix);
            }
            ExprKind::Binary { .. } => self.binary_chain(id),
            ExprKind::Assign { op, target, value } => {
                self.operand(target, Level::Prefix);
                self.show(format_args!(" {}= ", op.map_or("", |op| op.text())));
                self.operand(value, Level::Assignment);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.operand(condition, Level::Binary(0));
                self.put(" ? ");
                self.expression(then);
                self.put(" : ");
                self.operand(otherwise, Level::Assignment);
            }
            ExprKind::Sequence(items) => self.list("", items, ""),
            ExprKind::Index { base, index } => {
                self.operand(base, Level::Postfix);
                self.put("[");
                self.expression(index);
                self.put("]");
            }
            kind @ (ExprKind::Field { base, name } | ExprKind::Method { base, name }) => {
                self.operand(base, Level::Postfix);
                self.put(".");
                self.name(name);
                self.put(if matches!(kind, ExprKind::Method { .. }) { "()" } else { "" });
            }
            ExprKind::Call { name, arguments } => {
                self.name(name);
                self.list("(", arguments, ")");
            }
            ExprKind::Construct { ty, arguments } => {
                self.type_specifier(ty);
                self.list("(", arguments, ")");
            }
            ExprKind::InitializerList(items) => self.list("{", items, "}"),
        }
    }

    fn float(&mut self, value: impl Into<f64> + Debug + Copy, suffix: &str) {
        if value.into().is_infinite() {
            self.put("1e999");
        } else {
            // `Debug` gives the shortest digits that read back exactly, with a point or an exponent.
            self.show(format_args!("{value:?}"));
        }
        self.put(suffix);
    }

    fn list(&mut self, open: &str, items: List<ExprId>, close: &str) {
        self.put(open);
        self.comma_list(&self.tree[items], |this, item| this.operand(item, Level::Assignment));
        self.put(close);
    }

    fn binary_chain(&mut self, root: ExprId) {
        let (first, links) = self.tree.binary_chain(root);
        let links: Vec<_> = links.collect();
        // Where an operator binds tighter than the one before it, all that came before is enclosed.
        let closes_after = |index: usize| {
            links
                .get(index + 1)
                .is_some_and(|next| next.op.precedence() > links[index].op.precedence())
        };
        self.text.extend((0..links.len()).filter(|&index| closes_after(index)).map(|_| '('));
        self.operand(first, Level::Prefix);
        for (index, link) in links.iter().enumerate() {
            self.show(format_args!(" {} ", link.op.text()));
            self.operand(link.right, Level::Binary(link.op.precedence() + 1));
            self.put(if closes_after(index) { ")" } else { "" });
        }
    }
}
