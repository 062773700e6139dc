//! Statements, and what they need to know of the function around them.

mod attribute;
mod switch;

use shakedown_syntax::tree as syntax;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{
    Arm, Condition, DeviceFunction, FunctionId, Id, List, LoopHints, Stmt, StmtId, StmtKind, TypeId,
};

use crate::checker::{Checked, Checker, Reported};
use crate::features::Feature;

/// What statements need to know about their surroundings.
#[derive(Default)]
pub(crate) struct FunctionState {
    /// `None` outside functions, and if the declaration had an error.
    pub(crate) id: Option<FunctionId>,
    /// `None` if it had an error.
    pub(crate) return_type: Option<TypeId>,
    pub(crate) has_return: bool,
    loops: u32,
    pub(crate) switches: u32,
}

impl FunctionState {
    pub(crate) fn of(id: Option<FunctionId>, return_type: Option<TypeId>) -> Self {
        Self { id, return_type, ..Self::default() }
    }
}

impl Checker<'_> {
    /// Adds a statement to the innermost open list.
    pub(crate) fn emit(&mut self, kind: StmtKind, span: Span) {
        let id = self.unit.stmts.push(Stmt { kind, span });
        self.open_statements.push(id);
    }

    /// Checks `statements` in the current scope.
    pub(crate) fn statements(&mut self, statements: &[syntax::StmtId]) -> List<StmtId> {
        let start = self.open_statements.len();
        for &statement in statements {
            self.statement(statement);
        }
        self.close_list(start)
    }

    fn close_list(&mut self, start: usize) -> List<StmtId> {
        self.unit.stmt_lists.push_list(self.open_statements.drain(start..))
    }

    /// Checks `statements` in the current scope, as one block.
    pub(crate) fn block(&mut self, statements: syntax::List<syntax::StmtId>, span: Span) -> StmtId {
        let kind = StmtKind::Block(self.statements(&self.tree[statements]));
        self.unit.stmts.push(Stmt { kind, span })
    }

    /// Makes one statement of all that `check` emits.
    fn as_one_statement(&mut self, span: Span, check: impl FnOnce(&mut Self)) -> StmtId {
        let start = self.open_statements.len();
        check(self);
        if self.open_statements.len() == start + 1 {
            return self.open_statements.swap_remove(start);
        }
        let kind = StmtKind::Block(self.close_list(start));
        self.unit.stmts.push(Stmt { kind, span })
    }

    /// Checks the body of an `if`, `else` or `do`, which is a scope of its own.
    fn nested(&mut self, id: syntax::StmtId) -> StmtId {
        self.scoped(|checker| checker.unscoped(id))
    }

    /// Checks a statement whose braces, if it has any, open no scope.
    fn unscoped(&mut self, id: syntax::StmtId) -> StmtId {
        let syntax::Stmt { kind, span } = self.tree[id];
        match kind {
            syntax::StmtKind::Block(statements) => self.block(statements, span),
            _ => self.as_one_statement(span, |checker| checker.statement(id)),
        }
    }

    fn statement(&mut self, id: syntax::StmtId) {
        self.attributed_statement(id, &[]);
    }

    fn attributed_statement(&mut self, id: syntax::StmtId, attributes: &[syntax::Attribute]) {
        use syntax::StmtKind as Syntax;
        let syntax::Stmt { kind, span } = self.tree[id];
        let kind = match kind {
            Syntax::Empty => return,
            Syntax::Declaration(declaration) => return self.declaration(declaration),
            Syntax::Attributed { attributes, statement } => {
                let attributes = &self.tree[attributes];
                let first = attributes.first().map_or(span, |first| first.span);
                let _reported = self.require(Feature::ControlFlowAttributes, first);
                return self.attributed_statement(statement, attributes);
            }
            Syntax::Expr(expr) => self.value(expr).map(StmtKind::Expr),
            Syntax::Block(statements) => Ok(StmtKind::Block(
                self.scoped(|checker| checker.statements(&checker.tree[statements])),
            )),
            Syntax::If { arms, otherwise } => self.if_chain(arms, otherwise, attributes),
            Syntax::Switch { selector, body } => {
                let hint = self.branch_hint(attributes);
                self.switch(selector, body, hint)
            }
            Syntax::Case(_) | Syntax::Default => {
                self.fail(span, "a label must be directly inside a `switch`")
            }
            Syntax::While { condition, body } => {
                let hints = self.loop_hints(attributes);
                self.scoped(|checker| checker.leading_test_loop(Some(condition), None, body, hints))
            }
            Syntax::DoWhile { body, condition } => {
                let hints = self.loop_hints(attributes);
                self.do_loop(body, condition, hints)
            }
            Syntax::For { init, condition, step, body } => self.scoped(|checker| {
                let start = checker.open_statements.len();
                let hints = checker.loop_hints(attributes);
                checker.statement(init);
                if let Ok(kind) = checker.leading_test_loop(condition, step, body, hints) {
                    checker.emit(kind, span);
                }
                Ok(StmtKind::Block(checker.close_list(start)))
            }),
            Syntax::Break => {
                let is_inside = self.current_function.loops + self.current_function.switches > 0;
                self.ensure(is_inside, span, "`break` must be in a loop or `switch`")
                    .and(Ok(StmtKind::Break))
            }
            Syntax::Continue => {
                let is_inside = self.current_function.loops > 0;
                self.ensure(is_inside, span, "`continue` must be in a loop")
                    .and(Ok(StmtKind::Continue))
            }
            Syntax::Return(value) => self.return_statement(value, span),
            Syntax::Discard => {
                let is_fragment = self.unit.stage == Stage::Fragment;
                self.ensure(is_fragment, span, "`discard` is only for fragment shaders")
                    .and(Ok(StmtKind::Discard))
            }
            Syntax::Demote => {
                self.device_jump(DeviceFunction::Demote, Stage::Fragment, Feature::Demote, span)
            }
            Syntax::TerminateInvocation => self.device_jump(
                DeviceFunction::TerminateInvocation,
                Stage::Fragment,
                Feature::TerminateInvocation,
                span,
            ),
            Syntax::IgnoreIntersection => self.device_jump(
                DeviceFunction::IgnoreIntersection,
                Stage::AnyHit,
                Feature::RayTracing,
                span,
            ),
            Syntax::TerminateRay => self.device_jump(
                DeviceFunction::TerminateRay,
                Stage::AnyHit,
                Feature::RayTracing,
                span,
            ),
        };
        if let Ok(kind) = kind {
            self.emit(kind, span);
        }
    }

    /// A statement that is one keyword, and is only for `stage`.
    fn device_jump(
        &mut self,
        function: DeviceFunction,
        stage: Stage,
        feature: Feature,
        span: Span,
    ) -> Checked<StmtKind> {
        if self.unit.stage != stage {
            return self.fail(span, format!("`{}` is only for {stage} shaders", function.name()));
        }
        self.require(feature, span)?;
        Ok(StmtKind::Expr(self.add_device_call(function, &[], TypeId::VOID, span)))
    }

    fn if_chain(
        &mut self,
        arms: syntax::List<syntax::IfArm>,
        otherwise: Option<syntax::StmtId>,
        attributes: &[syntax::Attribute],
    ) -> Checked<StmtKind> {
        let mut first_hint = self.branch_hint(attributes);
        let arms = self.check_each(&self.tree[arms], |checker, arm| {
            let condition = checker.condition(arm.condition);
            let body = checker.nested(arm.body);
            Ok(Arm { condition: condition?, body, hint: first_hint.take() })
        });
        let otherwise = otherwise.map(|otherwise| self.nested(otherwise));
        Ok(StmtKind::If { arms: self.unit.arms.push_list(arms?), otherwise })
    }

    fn leading_test_loop(
        &mut self,
        condition: Option<syntax::Condition>,
        step: Option<syntax::ExprId>,
        body: syntax::StmtId,
        hints: Option<Id<LoopHints>>,
    ) -> Checked<StmtKind> {
        let condition = condition.map(|condition| self.loop_condition(condition)).transpose();
        let step = step.map(|step| self.value(step)).transpose();
        self.current_function.loops += 1;
        let shares_scope = self.has(Feature::LoopBodySharesScope);
        let is_block = matches!(self.tree[body].kind, syntax::StmtKind::Block(_));
        let body = if shares_scope || !is_block { self.unscoped(body) } else { self.nested(body) };
        self.current_function.loops -= 1;
        Ok(StmtKind::Loop { condition: condition?, test_first: true, body, step: step?, hints })
    }

    fn do_loop(
        &mut self,
        body: syntax::StmtId,
        condition: syntax::ExprId,
        hints: Option<Id<LoopHints>>,
    ) -> Checked<StmtKind> {
        self.current_function.loops += 1;
        let body = self.nested(body);
        self.current_function.loops -= 1;
        let condition = Condition { declaration: None, value: self.condition(condition)? };
        Ok(StmtKind::Loop {
            condition: Some(condition),
            test_first: false,
            body,
            step: None,
            hints,
        })
    }

    fn loop_condition(&mut self, condition: syntax::Condition) -> Checked<Condition> {
        match condition {
            syntax::Condition::Expr(expr) => {
                Ok(Condition { declaration: None, value: self.condition(expr)? })
            }
            syntax::Condition::Declaration(id) => {
                let span = self.tree[id].span;
                let declaration = self.as_one_statement(span, |checker| checker.declaration(id));
                let StmtKind::Declare(variable) = self.unit[declaration].kind else {
                    return Err(Reported);
                };
                let value = self.variable_use(variable, span);
                self.require_bool(value)?;
                Ok(Condition { declaration: Some(declaration), value })
            }
        }
    }

    fn return_statement(&mut self, value: Option<syntax::ExprId>, span: Span) -> Checked<StmtKind> {
        self.current_function.has_return = true;
        let value = value.map(|value| self.value(value)).transpose()?;
        match (value, self.current_function.return_type.ok_or(Reported)?) {
            (None, ty) if ty == TypeId::VOID => Ok(StmtKind::Return(None)),
            (Some(_), ty) if ty == TypeId::VOID => {
                self.fail(span, "a `void` function cannot return a value")
            }
            (None, ty) => self.fail(
                span,
                format!("this function must return a value of type `{}`", self.unit.type_name(ty)),
            ),
            (Some(value), ty) => {
                let converted = self.coerce(value, ty, "the returned value")?;
                if converted != value {
                    self.require(Feature::ReturnConversion, span)?;
                }
                Ok(StmtKind::Return(Some(converted)))
            }
        }
    }
}
