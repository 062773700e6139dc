//! Prints statements. Braces are nodes of the tree, so none is added or dropped.

use super::Printer;
use crate::tree::{Condition, ExprId, IfArm, List, StmtId, StmtKind};

impl Printer<'_> {
    pub(super) fn block(&mut self, statements: List<StmtId>) {
        self.braced(&self.tree[statements], Self::statement);
    }

    fn statement(&mut self, id: StmtId) {
        match self.tree[id].kind {
            StmtKind::Empty => self.put(";"),
            StmtKind::Expr(expression) => self.between("", expression, ";"),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Block(statements) => self.block(statements),
            StmtKind::If { arms, otherwise } => self.if_chain(arms, otherwise),
            StmtKind::Switch { selector, body } => {
                self.between("switch (", selector, ") ");
                self.block(body);
            }
            StmtKind::Case(value) => self.between("case ", value, ":"),
            StmtKind::Default => self.put("default:"),
            StmtKind::While { condition, body } => {
                self.put("while (");
                self.condition(condition);
                self.put(")");
                self.body(body);
            }
            StmtKind::DoWhile { body, condition } => {
                self.put("do");
                self.body(body);
                self.gap_after(body);
                self.between("while (", condition, ");");
            }
            StmtKind::For { init, condition, step, body } => {
                self.put("for (");
                self.statement(init);
                if let Some(condition) = condition {
                    self.put(" ");
                    self.condition(condition);
                }
                match step {
                    Some(step) => self.between("; ", step, ")"),
                    None => self.put(";)"),
                }
                self.body(body);
            }
            StmtKind::Break => self.put("break;"),
            StmtKind::Continue => self.put("continue;"),
            StmtKind::Return(None) => self.put("return;"),
            StmtKind::Return(Some(value)) => self.between("return ", value, ";"),
            StmtKind::Discard => self.put("discard;"),
        }
    }

    fn between(&mut self, before: &str, expression: ExprId, after: &str) {
        self.put(before);
        self.expression(expression);
        self.put(after);
    }

    fn if_chain(&mut self, arms: List<IfArm>, otherwise: Option<StmtId>) {
        for (index, arm) in self.tree[arms].iter().enumerate() {
            self.between(if index == 0 { "if (" } else { "else if (" }, arm.condition, ")");
            self.body(arm.body);
            if index + 1 < arms.len() || otherwise.is_some() {
                self.gap_after(arm.body);
            }
        }
        if let Some(otherwise) = otherwise {
            self.put("else");
            self.body(otherwise);
        }
    }

    fn condition(&mut self, condition: Condition) {
        match condition {
            Condition::Expr(expression) => self.expression(expression),
            Condition::Declaration(declaration) => self.unterminated_declaration(declaration),
        }
    }

    /// Writes the statement that a branch or a loop controls.
    fn body(&mut self, id: StmtId) {
        if let StmtKind::Block(statements) = self.tree[id].kind {
            self.put(" ");
            self.block(statements);
        } else {
            self.indented(&[id], Self::statement);
        }
    }

    /// Separates a body from the `else` or `while` that follows it.
    fn gap_after(&mut self, body: StmtId) {
        match self.tree[body].kind {
            StmtKind::Block(_) => self.put(" "),
            _ => self.new_line(),
        }
    }
}
