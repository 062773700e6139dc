//! Writes statements.

use super::{Branch, Printer};
use crate::ast::{Case, ExprId, Loop, LoopForm, Statement};

/// The one statement that stands for a loop's body, if it is printed without braces.
fn braceless_body(the_loop: &Loop) -> Option<&Statement> {
    match &the_loop.body[..] {
        [only] if the_loop.is_braceless && !matches!(only, Statement::Declare(_)) => Some(only),
        _ => None,
    }
}

/// Whether an `else` after this statement would attach to an `if` inside it.
fn ends_in_open_if(statement: &Statement) -> bool {
    match statement {
        Statement::If { otherwise, .. } => otherwise.as_deref().is_none_or(ends_in_open_if),
        Statement::Loop(the_loop) if the_loop.form != LoopForm::DoWhile => {
            braceless_body(the_loop).is_some_and(ends_in_open_if)
        }
        _ => false,
    }
}

/// Whether a statement is a jump, or a block that has one among its own statements.
fn jumps(statement: &Statement) -> bool {
    match statement {
        Statement::Block(statements) => statements.iter().any(jumps),
        _ => matches!(
            statement,
            Statement::Break | Statement::Continue | Statement::Discard(_) | Statement::Return(_)
        ),
    }
}

impl Printer<'_> {
    fn indented(&mut self, statements: &[Statement]) {
        self.depth += 1;
        for statement in statements {
            self.new_line();
            self.statement(statement);
        }
        self.depth -= 1;
    }

    /// What follows an opening brace.
    pub(super) fn rest_of_block(&mut self, statements: &[Statement]) {
        self.indented(statements);
        self.new_line();
        self.text("}");
    }

    fn braced(&mut self, statements: &[Statement]) {
        self.text(" {");
        self.rest_of_block(statements);
    }

    fn body(&mut self, body: &Statement) {
        match body {
            Statement::Block(statements) => self.braced(statements),
            _ => self.indented(std::slice::from_ref(body)),
        }
    }

    /// Starts the keyword that follows a body.
    fn after_body(&mut self) {
        if self.listing.text.ends_with('}') { self.text(" ") } else { self.new_line() }
    }

    fn statement(&mut self, statement: &Statement) {
        let hint = match statement {
            Statement::If { condition: tested, .. }
            | Statement::Switch { selector: tested, .. } => {
                self.program.branch_hints.get(tested).copied()
            }
            Statement::Loop(the_loop) => the_loop.hint,
            _ => None,
        };
        hint.inspect(|hint| self.show(format_args!("[[{hint}]] ")));
        match statement {
            Statement::Block(statements) => {
                self.text("{");
                return self.rest_of_block(statements);
            }
            Statement::If { condition, then, otherwise } => {
                return self.branch(*condition, then, otherwise.as_deref());
            }
            Statement::Switch { selector, cases } => {
                self.text("switch (");
                self.expression(*selector);
                return self.cases(cases);
            }
            Statement::Loop(the_loop) => return self.any_loop(the_loop),
            Statement::Empty => {}
            Statement::Declare(variables) => self.declaration(variables),
            Statement::Expression(expression) => self.expression(*expression),
            Statement::Break => self.text("break"),
            Statement::Continue => self.text("continue"),
            Statement::Discard(_) | Statement::Demote if !self.program.discards => {}
            Statement::Discard(keyword) => self.text(keyword),
            Statement::Demote => self.text("demote"),
            Statement::Return(None) => self.text("return"),
            Statement::Return(Some(value)) => {
                self.text("return ");
                self.expression(*value);
            }
        }
        self.text(";");
    }

    fn branch(&mut self, condition: ExprId, then: &Statement, otherwise: Option<&Statement>) {
        let start = self.listing.text.len();
        self.text("if (");
        self.expression(condition);
        self.text(")");
        let then_jumps = jumps(then);
        let then = self.measured(|printer| match otherwise {
            Some(_) if ends_in_open_if(then) => printer.braced(std::slice::from_ref(then)),
            _ => printer.body(then),
        });
        let otherwise =
            self.measured(|printer| otherwise.into_iter().for_each(|arm| printer.otherwise(arm)));
        self.listing.branches.push(Branch { condition, start, then, otherwise, then_jumps });
    }

    fn otherwise(&mut self, arm: &Statement) {
        self.after_body();
        self.text("else");
        if let Statement::If { .. } = arm {
            self.text(" ");
            self.statement(arm);
        } else {
            self.body(arm);
        }
    }

    fn cases(&mut self, cases: &[Case]) {
        self.text(") {");
        for case in cases {
            self.new_line();
            match case.label {
                Some(label) => {
                    self.text("case ");
                    self.argument(label);
                    self.text(":");
                }
                None => self.text("default:"),
            }
            self.indented(&case.body);
        }
        self.new_line();
        self.text("}");
    }

    fn loop_condition(&mut self, the_loop: &Loop) {
        let Some(condition) = the_loop.condition else { return };
        match the_loop.condition_variable {
            Some(variable) => {
                self.declaration(&[variable]);
                self.text(" = ");
                self.argument(condition);
            }
            None => self.expression(condition),
        }
    }

    fn any_loop(&mut self, the_loop: &Loop) {
        let start = self.listing.text.len();
        match the_loop.form {
            LoopForm::For => {
                self.text("for (");
                if !the_loop.counters.is_empty() {
                    self.declaration(&the_loop.counters);
                }
                self.text(if the_loop.condition.is_some() { "; " } else { ";" });
                self.loop_condition(the_loop);
                self.text(";");
                if let Some(step) = the_loop.step {
                    self.text(" ");
                    self.expression(step);
                }
                self.text(")");
            }
            LoopForm::While => {
                self.text("while (");
                self.loop_condition(the_loop);
                self.text(")");
            }
            LoopForm::DoWhile => self.text("do"),
        }
        let body = self.measured(|printer| match braceless_body(the_loop) {
            Some(only) => printer.indented(std::slice::from_ref(only)),
            None => printer.braced(&the_loop.body),
        });
        if let Some(condition) = the_loop.condition {
            let otherwise = body.end..body.end;
            self.listing.branches.push(Branch {
                condition,
                start,
                then: body,
                otherwise,
                then_jumps: false,
            });
        }
        if the_loop.form == LoopForm::DoWhile {
            self.after_body();
            self.text("while (");
            self.loop_condition(the_loop);
            self.text(");");
        }
    }
}
