//! The calls that must run exactly once: tessellation barriers and fragment interlocks.

use shakedown_syntax::{Span, Stage, Symbol};
use shakedown_typed_tree::DeviceFunction::{BeginInvocationInterlock, EndInvocationInterlock};
use shakedown_typed_tree::{Builtin, Callee, ExprId, ExprKind, Modes, StmtId, StmtKind};

use crate::checker::{Checked, Checker};

const INTERLOCKS: Modes = Modes::PIXEL_INTERLOCK_ORDERED
    .union(Modes::PIXEL_INTERLOCK_UNORDERED)
    .union(Modes::SAMPLE_INTERLOCK_ORDERED)
    .union(Modes::SAMPLE_INTERLOCK_UNORDERED);

impl Checker<'_> {
    fn placement_rule(&self) -> &'static str {
        match self.unit.stage {
            Stage::Fragment => {
                "an interlock must be in `main`, outside control flow and before any `return`"
            }
            _ => {
                "in this stage `barrier` must be in `main`, outside control flow and before any `return`"
            }
        }
    }

    /// Checks as much of where `call` stands as is known before its function ends.
    pub(super) fn note_placement(
        &mut self,
        callee: Callee,
        call: ExprId,
        span: Span,
    ) -> Checked<()> {
        let earlier_calls = match callee {
            Callee::Builtin(Builtin::Barrier) if self.unit.stage == Stage::TessControl => None,
            Callee::Device(BeginInvocationInterlock) => Some(0),
            Callee::Device(EndInvocationInterlock) => Some(1),
            _ => return Ok(()),
        };
        let is_main = self.current_function.id.is_some_and(|id| self.unit[id].name == Symbol::MAIN);
        self.ensure(is_main && !self.current_function.has_return, span, self.placement_rule())?;
        if let Some(count) = earlier_calls {
            let message = "an interlock must begin once, and then end once";
            self.ensure(self.patch_barriers.len() == count, span, message)?;
            if !self.unit.layout.modes.intersects(INTERLOCKS) {
                self.unit.layout.modes |= Modes::PIXEL_INTERLOCK_ORDERED;
            }
        }
        self.patch_barriers.insert(call);
        Ok(())
    }

    /// Reports the calls of this kind that `body` has in control flow.
    pub(crate) fn refuse_conditional_barriers(&mut self, body: StmtId) {
        if self.patch_barriers.is_empty() {
            return;
        }
        let (mut statements, mut exprs) = (vec![body], Vec::new());
        while let Some(statement) = statements.pop() {
            match self.unit[statement].kind {
                StmtKind::Block(inner) => statements.extend(&self.unit[inner]),
                StmtKind::Expr(expr) => exprs.push(expr),
                _ => {}
            }
        }
        while let Some(expr) = exprs.pop() {
            match self.unit[expr].kind {
                ExprKind::Sequence(operands) => exprs.extend(&self.unit[operands]),
                _ => drop(self.patch_barriers.remove(&expr)),
            }
        }
        for call in std::mem::take(&mut self.patch_barriers) {
            self.diagnostics.error(self.unit[call].span, self.placement_rule());
        }
    }
}
