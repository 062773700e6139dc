//! Expressions that depend on specialisation constants, where a type needs their value.

use shakedown_syntax::Span;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{ExprId, ExprKind, TypeId};

use crate::checker::{Checked, Checker};
use crate::types::facts::Contents;

impl Checker<'_> {
    /// Checks `what`, an integer that is constant or specialised, and gives its default value too.
    pub(crate) fn specializable_integer(
        &mut self,
        id: syntax::ExprId,
        what: &str,
    ) -> Checked<(ExprId, i128)> {
        let expr = self.integer_value(id, what)?;
        Ok((expr, self.default_value(expr, what)?))
    }

    /// The value of the integer `expr` with each specialisation constant at its default. It is
    /// `what`, and SPIR-V needs it as a constant.
    pub(crate) fn default_value(&mut self, expr: ExprId, what: &str) -> Checked<i128> {
        if !self.unit[expr].is_specialized {
            return self.constant_value(expr, what);
        }
        self.require_expressible(expr, what)?;
        // The defaults need not make sense together, as when one that is 0 divides another.
        Ok(self.folder.integer(&self.unit, expr).unwrap_or(1))
    }

    /// Checks that `OpSpecConstantOp` can express `root`, which is `what`, and all that it reads.
    pub(crate) fn require_expressible(&mut self, root: ExprId, what: &str) -> Checked<()> {
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            // Long chains of constants are walked once, however many sizes use them.
            if self.unit[expr].is_constant || !self.expressible.insert(expr) {
                continue;
            }
            if let ExprKind::Index { index, .. } = self.unit[expr].kind
                && self.unit[index].is_constant
            {
                self.constant_value(index, "this index")?;
            }
            if !self.push_expressible_operands(expr, &mut pending) {
                let message = format!(
                    "{what} can depend on a specialisation constant only through operators on \
                     integers and booleans"
                );
                return self.fail(self.unit[root].span, message);
            }
        }
        Ok(())
    }

    /// Whether the outermost operation of the specialised `expr` can be expressed.
    fn push_expressible_operands(&self, expr: ExprId, pending: &mut Vec<ExprId>) -> bool {
        let unit = &self.unit;
        let is_floating =
            |id: ExprId| unit[id].ty.basic().is_some_and(|it| it.scalar.is_floating());
        let is_discrete = |id: ExprId| unit[id].ty.basic().is_some() && !is_floating(id);
        match unit[expr].kind {
            _ if self.holds(unit[expr].ty, Contents::COOPERATIVE_MATRIX) => return false,
            ExprKind::Variable(variable) => pending.extend(unit[variable].initializer),
            ExprKind::Length(_) => {}
            ExprKind::Field { base, .. } | ExprKind::Swizzle { base, .. } => pending.push(base),
            ExprKind::Index { base, index } if unit[index].is_constant => pending.push(base),
            ExprKind::Convert(operand) if is_floating(operand) == is_floating(expr) => {
                pending.push(operand);
            }
            ExprKind::Construct(list)
                if unit[expr].ty.basic().is_none()
                    || unit[list].iter().all(|&it| is_floating(it) == is_floating(expr)) =>
            {
                pending.extend(&unit[list]);
            }
            ExprKind::Unary { operand, .. } if is_discrete(operand) => pending.push(operand),
            ExprKind::Binary { left, right, .. } | ExprKind::Logical { left, right, .. }
                if is_discrete(left) =>
            {
                pending.extend([left, right]);
            }
            ExprKind::Conditional { condition, then, otherwise }
                if unit[expr].ty.basic().is_some_and(|it| !it.is_matrix()) =>
            {
                pending.extend([condition, then, otherwise]);
            }
            _ => return false,
        }
        true
    }

    /// Refuses a whole value of type `ty` that is `used`, as in "assigned", if its size may change.
    pub(crate) fn refuse_specialized_size(
        &mut self,
        ty: TypeId,
        span: Span,
        used: &str,
    ) -> Checked<()> {
        if ty.declared_index().is_none() || !self.holds(ty, Contents::SPECIALIZED) {
            return Ok(());
        }
        let name = self.unit.type_name(ty);
        self.fail(span, format!("`{name}` has a specialised size, and cannot be {used}"))
    }
}
