//! Translates statements.

use shakedown_syntax::Span;
use shakedown_typed_tree::{Case, Condition, ExprId, StmtId, StmtKind, Storage};

use super::{Compiler, Tangles};
use crate::code::Instruction;
use crate::hazard::HazardCause;

impl Compiler<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let unit = self.unit;
        let (kind, span) = (unit[id].kind, unit[id].span);
        if !matches!(kind, StmtKind::Block(_)) {
            self.emit(Instruction::Statement(self.code.statements.len() as u32), span);
            self.code.statements.push(self.object.span(span));
        }
        match kind {
            StmtKind::Block(body) => unit[body].iter().for_each(|&inner| self.statement(inner)),
            StmtKind::Declare(variable) if unit[variable].storage == Storage::Const => {}
            StmtKind::Declare(variable) => self.declare(variable),
            StmtKind::Expr(expr) => self.evaluate(expr, false),
            StmtKind::If { arms, otherwise } => {
                let mut to_end = Vec::new();
                for (index, arm) in unit[arms].iter().enumerate() {
                    let to_next = self.branch(arm.condition, false);
                    self.statement(arm.body);
                    if otherwise.is_some() || index + 1 < unit[arms].len() {
                        to_end.push(self.emit(Instruction::Jump(0), span));
                    }
                    self.land(to_next);
                }
                if let Some(otherwise) = otherwise {
                    self.statement(otherwise);
                }
                self.land_all(Some(to_end));
            }
            StmtKind::Loop { condition, test_first, body, step, .. } => {
                self.repeat(condition, test_first, body, step, span);
            }
            StmtKind::Switch { selector, cases, .. } => self.switch(selector, &unit[cases]),
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(kind, StmtKind::Break);
                if !is_break {
                    for _ in 0..self.open_switches {
                        self.emit(Instruction::ExitLoop, span);
                    }
                    self.emit_if(self.tangles == Tangles::Uniform, Instruction::Detour, span);
                }
                let jump = self.emit(Instruction::Jump(0), span);
                let waiting = if is_break { &mut self.breaks } else { &mut self.continues };
                if let Some(jumps) = waiting.last_mut() {
                    jumps.push(jump);
                }
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    self.inherit(value, self.function.and_then(|it| it.return_precision));
                    self.value(value);
                }
                self.leave(span);
            }
            StmtKind::Discard => {
                self.emit(Instruction::Discard, span);
            }
        }
    }

    fn land_all(&mut self, jumps: Option<Vec<u32>>) {
        jumps.into_iter().flatten().for_each(|jump| self.land(jump));
    }

    /// The test follows the body, and a loop that tests first starts by jumping there.
    fn repeat(
        &mut self,
        condition: Option<Condition>,
        test_first: bool,
        body: StmtId,
        step: Option<ExprId>,
        span: Span,
    ) {
        let counted = self.counts_iterations;
        self.emit_if(counted, Instruction::EnterLoop, span);
        let to_test = test_first.then(|| self.emit(Instruction::Jump(0), span));
        let target = self.here();
        self.emit_if(counted, Instruction::NextIteration, span);
        self.breaks.push(Vec::new());
        self.continues.push(Vec::new());
        let outer_switches = std::mem::take(&mut self.open_switches);
        self.statement(body);
        self.open_switches = outer_switches;
        let continues = self.continues.pop();
        self.land_all(continues);
        if let Some(step) = step {
            self.evaluate(step, false);
        }
        if let Some(to_test) = to_test {
            self.land(to_test);
        }
        if let Some(Condition { declaration, value }) = condition {
            if let Some(declaration) = declaration {
                self.statement(declaration);
            }
            self.value(value);
            self.emit(Instruction::Branch { when: true, target }, self.unit[value].span);
        } else {
            self.emit(Instruction::Jump(target), span);
        }
        let breaks = self.breaks.pop();
        self.land_all(breaks);
        self.emit_if(counted, Instruction::ExitLoop, span);
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        let (unit, span) = (self.unit, self.unit[selector].span);
        self.value(selector);
        let is_noted = self.tangles != Tangles::Unused;
        self.emit_if(is_noted, Instruction::EnterSwitch, span);
        self.open_switches += usize::from(is_noted);
        cases.iter().for_each(|case| self.skip_declarations(&unit[case.body]));
        let labelled: Vec<Option<u32>> = (cases.iter())
            .map(|case| {
                self.value(case.label?);
                // In GLSL ES the comparison may be made at the selector's precision.
                self.narrow(unit[selector].ty, unit[selector].precision, span);
                Some(self.emit(Instruction::Case(0), span))
            })
            .collect();
        self.emit(Instruction::Pop(1), span);
        let to_default = self.emit(Instruction::Jump(0), span);
        let has_default = labelled.contains(&None);
        self.breaks.push(if has_default { Vec::new() } else { vec![to_default] });
        for (case, jump) in cases.iter().zip(labelled) {
            self.land(jump.unwrap_or(to_default));
            unit[case.body].iter().for_each(|&inner| self.statement(inner));
        }
        let breaks = self.breaks.pop();
        self.land_all(breaks);
        self.open_switches -= usize::from(is_noted);
        self.emit_if(is_noted, Instruction::ExitLoop, span);
    }

    /// Takes the values of the variables whose declarations a switch may jump over.
    fn skip_declarations(&mut self, statements: &[StmtId]) {
        let unit = self.unit;
        for &statement in statements {
            match unit[statement].kind {
                StmtKind::Block(body) => self.skip_declarations(&unit[body]),
                StmtKind::Declare(id) if unit[id].storage != Storage::Const => {
                    let cause = match unit[id].initializer {
                        Some(_) => HazardCause::SkippedInitializer,
                        None => HazardCause::UninitializedVariable,
                    };
                    self.unset(id, cause);
                }
                _ => {}
            }
        }
    }
}
