//! Lowers statements to the IR's ifs and endless loops. No statement is emitted twice.

use shakedown_ir::{BranchHint, Jump, LoopHints, Op, Operand, Root, Type};
use shakedown_typed_tree::{Arm, Case, Condition, ExprId, StmtId, StmtKind, Unit};

use crate::function::FunctionLowering;

/// How many `else if` arms nest in the IR before the chain goes on beside them.
const NESTED_ARMS: usize = 16;

/// A statement that `break` leaves. Each becomes one IR loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breakable {
    Loop,
    /// A `continue` inside leaves the switch with this flag set.
    Switch {
        continuing: Option<Root>,
    },
}

impl FunctionLowering<'_, '_> {
    pub(crate) fn statement(&mut self, statement: StmtId) {
        let unit = self.unit;
        self.move_to(unit[statement].span);
        match unit[statement].kind {
            StmtKind::Block(statements) => self.statements(&unit[statements]),
            StmtKind::Declare(variable) => self.declare(variable),
            StmtKind::Expr(expr) => self.effects(expr),
            StmtKind::If { arms, otherwise } => self.if_chain(&unit[arms], otherwise),
            StmtKind::Loop { condition, test_first, body, step, hints } => {
                let hints = hints.map(|id| unit.loop_hints[id]);
                self.repeat(condition, test_first, body, step, hints);
            }
            StmtKind::Switch { selector, cases, hint } => {
                self.switch(selector, &unit[cases], continues(unit, statement), hint);
            }
            StmtKind::Break => self.builder.jump(Jump::Break, None),
            StmtKind::Continue => self.next_iteration(),
            StmtKind::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.leave(value);
            }
            StmtKind::Discard => self.builder.jump(Jump::Discard, None),
        }
    }

    fn statements(&mut self, statements: &[StmtId]) {
        statements.iter().for_each(|&statement| self.statement(statement));
    }

    /// A new `bool` variable, set to false here.
    fn flag(&mut self, name: &str) -> Root {
        let flag = Root::Local(self.builder.local(name, Type::BOOL));
        self.set(flag, false);
        flag
    }

    fn set(&mut self, flag: Root, value: bool) {
        let value = self.builder.bool(value);
        self.builder.store(flag, &[], value);
    }

    fn push_if_set(&mut self, flag: Root) {
        let condition = self.builder.load(flag, &[]);
        self.builder.push_if(condition);
    }

    /// Nests the arms in groups, so that the depth of the IR does not grow with the chain.
    fn if_chain(&mut self, arms: &[Arm], otherwise: Option<StmtId>) {
        let mut groups = arms.chunks(NESTED_ARMS).peekable();
        let mut reached = None;
        while let Some(group) = groups.next() {
            let unmatched = groups.peek().map(|_| self.flag("unmatched"));
            if let Some(reached) = reached {
                self.push_if_set(reached);
            }
            for arm in group {
                let condition = self.value(arm.condition);
                self.builder.push_if(condition);
                self.builder.hint_if(arm.hint);
                self.statement(arm.body);
                self.builder.push_else();
            }
            match unmatched {
                Some(unmatched) => self.set(unmatched, true),
                None => self.statements(otherwise.as_slice()),
            }
            for _ in 0..group.len() + usize::from(reached.is_some()) {
                self.builder.pop_if();
            }
            reached = unmatched;
        }
    }

    /// The IR's `continue` goes straight to the top of the loop. So in a loop that has one, what
    /// follows the body moves to the top, where the first iteration skips it.
    fn repeat(
        &mut self,
        condition: Option<Condition>,
        test_first: bool,
        body: StmtId,
        step: Option<ExprId>,
        hints: Option<LoopHints>,
    ) {
        let (before, after) = if test_first { (condition, None) } else { (None, condition) };
        let rotated = (step.is_some() || after.is_some()) && continues(self.unit, body);
        let started = rotated.then(|| self.flag("started"));
        self.builder.push_loop();
        if let Some(hints) = hints {
            self.builder.hint_loop(hints);
        }
        self.enclosing.push(Breakable::Loop);
        if let Some(started) = started {
            self.push_if_set(started);
            self.between_iterations(step, after);
            self.builder.pop_if();
            self.set(started, true);
        }
        self.between_iterations(None, before);
        self.statement(body);
        if !rotated && !self.builder.has_jumped() {
            self.between_iterations(step, after);
        }
        self.enclosing.pop();
        self.builder.pop_loop();
    }

    fn between_iterations(&mut self, step: Option<ExprId>, test: Option<Condition>) {
        if let Some(step) = step {
            self.effects(step);
        }
        if let Some(Condition { declaration, value }) = test {
            self.statements(declaration.as_slice());
            let condition = self.value(value);
            self.builder.push_if(condition);
            self.builder.push_else();
            self.builder.jump(Jump::Break, None);
            self.builder.pop_if();
        }
    }

    fn next_iteration(&mut self) {
        if let Some(&Breakable::Switch { continuing: Some(flag) }) = self.enclosing.last() {
            self.set(flag, true);
            self.builder.jump(Jump::Break, None);
        } else {
            self.builder.jump(Jump::Continue, None);
        }
    }

    /// A loop that runs once, with an if for each case: it runs if it or an earlier one is chosen.
    fn switch(
        &mut self,
        selector: ExprId,
        cases: &[Case],
        has_continue: bool,
        hint: Option<BranchHint>,
    ) {
        let selector = self.value(selector);
        let continuing = has_continue.then(|| self.flag("continuing"));
        self.builder.push_loop();
        self.enclosing.push(Breakable::Switch { continuing });
        let mut entered = None;
        for (index, case) in cases.iter().enumerate() {
            let chosen = match case.label {
                Some(label) => self.compare_label(Op::Equal, selector, label),
                None => self.matches_none(selector, &cases[index + 1..]),
            };
            let runs = self.accumulate(Op::LogicalOr, &mut entered, chosen);
            if !self.unit[case.body].is_empty() {
                self.builder.push_if(runs);
                self.builder.hint_if(hint);
                self.statements(&self.unit[case.body]);
                self.builder.pop_if();
            }
        }
        self.builder.jump(Jump::Break, None);
        self.enclosing.pop();
        self.builder.pop_loop();
        if let Some(continuing) = continuing {
            self.push_if_set(continuing);
            self.next_iteration();
            self.builder.pop_if();
        }
    }

    fn compare_label(&mut self, op: Op, selector: Operand, label: ExprId) -> Operand {
        let label = self.value(label);
        self.builder.op(op, &[selector, label])
    }

    fn matches_none(&mut self, selector: Operand, cases: &[Case]) -> Operand {
        let mut none = None;
        for label in cases.iter().filter_map(|case| case.label) {
            let differs = self.compare_label(Op::NotEqual, selector, label);
            self.accumulate(Op::LogicalAnd, &mut none, differs);
        }
        none.unwrap_or_else(|| self.builder.bool(true))
    }

    fn accumulate(&mut self, op: Op, total: &mut Option<Operand>, next: Operand) -> Operand {
        let combined = total.map_or(next, |so_far| self.builder.op(op, &[so_far, next]));
        *total.insert(combined)
    }
}

/// Whether the statement holds a `continue` of a loop around it.
fn continues(unit: &Unit, statement: StmtId) -> bool {
    let any = |statements: &[StmtId]| statements.iter().any(|&inner| continues(unit, inner));
    match unit[statement].kind {
        StmtKind::Continue => true,
        StmtKind::Block(statements) => any(&unit[statements]),
        StmtKind::If { arms, otherwise } => {
            unit[arms].iter().any(|arm| continues(unit, arm.body)) || any(otherwise.as_slice())
        }
        StmtKind::Switch { cases, .. } => unit[cases].iter().any(|case| any(&unit[case.body])),
        StmtKind::Loop { .. }
        | StmtKind::Declare(_)
        | StmtKind::Expr(_)
        | StmtKind::Break
        | StmtKind::Return(_)
        | StmtKind::Discard => false,
    }
}
