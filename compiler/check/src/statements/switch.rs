//! `switch` statements.

use rustc_hash::FxHashMap;
use shakedown_syntax::tree as syntax;
use shakedown_syntax::{Diagnostic, Span};
use shakedown_typed_tree::{BranchHint, Case, ExprId, StmtKind, TypeId};

use crate::checker::{Checked, Checker};

/// Where each label of a switch is: by the bits of its value, with `None` for `default`.
type Labels = FxHashMap<Option<u32>, Span>;

impl Checker<'_> {
    pub(crate) fn switch(
        &mut self,
        selector: syntax::ExprId,
        body: syntax::List<syntax::StmtId>,
        hint: Option<BranchHint>,
    ) -> Checked<StmtKind> {
        let selector =
            self.value(selector).and_then(|it| self.require_word(it, "the selector of a `switch`"));
        let tree = self.tree;
        let is_label = |id: syntax::StmtId| {
            matches!(tree[id].kind, syntax::StmtKind::Case(_) | syntax::StmtKind::Default)
        };
        let groups: Vec<_> = tree[body].chunk_by(|_, &next| !is_label(next)).collect();
        let mut labels = Labels::default();
        self.current_function.switches += 1;
        let cases = self.scoped(|checker| {
            checker.check_each(&groups, |checker, group| {
                let label = checker.label(group[0], &mut labels);
                let body = checker.statements(&group[usize::from(is_label(group[0]))..]);
                Ok(Case { label: label?, body })
            })
        });
        self.current_function.switches -= 1;
        if let Some(&last) = tree[body].last().filter(|&&last| is_label(last)) {
            let (span, message) = (tree[last].span, "the last label needs a statement after it");
            // glslang lets it pass in the versions whose specifications left the rule out.
            match self.unit.version.number {
                310 | 440 | 450 => self.tolerate(span, message)?,
                _ => return self.fail(span, message),
            }
        }
        let (mut selector, mut cases) = (selector?, cases?);
        let mut values = cases.iter().filter_map(|case| case.label);
        let is_unsigned = values.any(|label| self.unit[label].ty == TypeId::UINT);
        if is_unsigned {
            selector = self.coerce(selector, TypeId::UINT, "the selector for these labels")?;
        }
        for label in cases.iter_mut().filter_map(|case| case.label.as_mut()) {
            *label = self.coerce(*label, self.unit[selector].ty, "a label of this `switch`")?;
        }
        Ok(StmtKind::Switch { selector, cases: self.unit.cases.push_list(cases), hint })
    }

    fn label(&mut self, id: syntax::StmtId, labels: &mut Labels) -> Checked<Option<ExprId>> {
        let syntax::Stmt { kind, span } = self.tree[id];
        let label = match kind {
            syntax::StmtKind::Case(value) => Some(self.constant_integer(value, "a case label")?),
            syntax::StmtKind::Default => None,
            _ => return self.fail(span, "a `switch` must start with a label"),
        };
        if let Some(earlier) = labels.insert(label.map(|(_, value)| value as u32), span) {
            let error = Diagnostic::error(span, "this `switch` already has this label");
            return self.report(error.with_note_at(earlier, "the earlier label"));
        }
        Ok(label.map(|(expr, _)| expr))
    }
}
