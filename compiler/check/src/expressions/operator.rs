//! Unary, binary, assignment, selection and sequence operators.

use shakedown_syntax::Span;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{BinaryOp, Expr, ExprId, ExprKind, Scalar, TypeId, UnaryOp};

use super::operator_rule::{Rule, typing};
use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::Contents;

impl Checker<'_> {
    pub(crate) fn unary(
        &mut self,
        op: syntax::UnaryOp,
        operand: syntax::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        use syntax::UnaryOp as Syntax;
        let operand = self.operand(operand)?;
        let ty = self.unit[operand].ty;
        self.require_arithmetic(ty, span)?;
        let scalar = ty.basic().map(|basic| basic.scalar);
        let (fits, wanted) = match op {
            Syntax::Not => (ty == TypeId::BOOL, "a `bool` scalar"),
            Syntax::BitNot => {
                self.require(Feature::IntegerOperators, span)?;
                (scalar.is_some_and(Scalar::is_integer), "integers")
            }
            Syntax::Plus | Syntax::Negate if self.cooperative_matrix_of(operand).is_some() => {
                (true, "")
            }
            _ => (scalar.is_some_and(|scalar| scalar != Scalar::BOOL), "numbers"),
        };
        if !fits {
            let name = self.unit.type_name(ty);
            return self.fail(span, format!("`{}` takes {wanted}, not `{name}`", op.text()));
        }
        let op = match op {
            Syntax::Plus => UnaryOp::Plus,
            Syntax::Negate => UnaryOp::Negate,
            Syntax::Not => UnaryOp::Not,
            Syntax::BitNot => UnaryOp::Complement,
            Syntax::PreIncrement
            | Syntax::PreDecrement
            | Syntax::PostIncrement
            | Syntax::PostDecrement => {
                self.check_writable(operand)?;
                let decrement = matches!(op, Syntax::PreDecrement | Syntax::PostDecrement);
                let kind =
                    ExprKind::Increment { target: operand, decrement, postfix: op.is_postfix() };
                return Ok(self.add_side_effect(kind, operand, span));
            }
        };
        Ok(self.add_operation(ExprKind::Unary { op, operand }, ty, span, &[operand]))
    }

    pub(crate) fn binary_chain(&mut self, root: syntax::ExprId) -> Checked<ExprId> {
        let (first, links) = self.tree.binary_chain(root);
        let mut left = self.operand(first);
        for link in links {
            let right = self.operand(link.right);
            left = left.and_then(|left| self.binary(link.op, left, right?, link.span));
        }
        left
    }

    pub(super) fn binary(
        &mut self,
        written: syntax::BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let rule = Rule::of(written);
        if let Rule::ShortCircuit(op) = rule
            && [left, right].iter().all(|&operand| self.unit[operand].ty == TypeId::BOOL)
        {
            return Ok(self.add_operation(
                ExprKind::Logical { op, left, right },
                TypeId::BOOL,
                span,
                &[left, right],
            ));
        }
        self.require_arithmetic(self.unit[left].ty, span)?;
        self.require_arithmetic(self.unit[right].ty, span)?;
        let (op, ty, [left, right]) = self.binary_typing(written, [left, right], span)?;
        // The specification lets the count of a shift raise its precision, and glslang does not. So
        // the count decides only where the value has none, as in `65280 >> count`.
        let precision = match rule {
            Rule::Shift(_) => self.unit[left].precision.or(self.unit[right].precision),
            _ => self.highest_precision(&[left, right]),
        };
        let (is_constant, is_specialized) = self.constancy([left, right]);
        Ok(self.add_expr(Expr {
            kind: ExprKind::Binary { op, left, right },
            ty,
            span,
            precision,
            is_constant,
            is_specialized,
        }))
    }

    /// The operator, the result type, and the operands after conversion.
    fn binary_typing(
        &mut self,
        written: syntax::BinaryOp,
        operands: [ExprId; 2],
        span: Span,
    ) -> Checked<(BinaryOp, TypeId, [ExprId; 2])> {
        let rule = Rule::of(written);
        if matches!(rule, Rule::Integer(_) | Rule::Shift(_)) {
            self.require(Feature::IntegerOperators, span)?;
        }
        let converted = if let Rule::Shift(_) = rule {
            operands
        } else {
            self.convert_to_common_scalar(operands)
        };
        let [left, right] = converted.map(|operand| self.unit[operand].ty);
        if let Rule::Equality(op) = rule
            && left == right
            && left != TypeId::VOID
        {
            self.check_comparable(left, span)?;
            return Ok((op, TypeId::BOOL, converted));
        }
        if let Some((left, right)) = left.basic().zip(right.basic()) {
            if let Some((op, result)) = typing(rule, left, right) {
                return Ok((op, result.id(), converted));
            }
        } else if let Rule::Arithmetic(op) = rule {
            let typed = match operands.into_iter().any(|operand| self.is_reference(operand)) {
                true => self.reference_typing(op, operands, span)?,
                false => self.cooperative_typing(op, operands, span)?,
            };
            if let Some((ty, operands)) = typed {
                return Ok((op, ty, operands));
            }
        }
        let [left, right] = operands.map(|operand| self.unit.type_name(self.unit[operand].ty));
        let (text, wanted) = (written.text(), rule.in_words());
        self.fail(span, format!("`{text}` takes {wanted}, not `{left}` and `{right}`"))
    }

    fn check_comparable(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        self.check_copyable(ty, span, "compared")?;
        self.refuse_specialized_size(ty, span, "compared")?;
        let has_equality = !self.holds(ty, Contents::REFERENCE | Contents::COOPERATIVE_MATRIX);
        self.ensure(
            has_equality,
            span,
            "buffer references and cooperative matrices cannot be compared",
        )
    }

    pub(crate) fn assignment(
        &mut self,
        op: Option<syntax::BinaryOp>,
        target: syntax::ExprId,
        value: syntax::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let target = if op.is_some() { self.value(target) } else { self.expression(target) };
        let value = self.operand(value);
        let target = target?;
        self.check_writable(target)?;
        let ty = self.unit[target].ty;
        let (op, value) = match op {
            None => {
                if ty.basic().is_none() {
                    self.check_copyable(ty, span, "assigned")?;
                    self.refuse_specialized_size(ty, span, "assigned")?;
                    self.require_arithmetic(ty, span)?;
                }
                (None, self.coerce(value?, ty, "the assigned value")?)
            }
            Some(written) => {
                self.expect_arithmetic(ty, span)?;
                let (op, result, [first, value]) =
                    self.binary_typing(written, [target, value?], span)?;
                if result != ty || first != target {
                    let (result, target) = (self.unit.type_name(result), self.unit.type_name(ty));
                    let text = written.text();
                    return self.fail(
                        span,
                        format!("`{text}=` gives `{result}` here, but its target is `{target}`"),
                    );
                }
                (Some(op), value)
            }
        };
        Ok(self.add_side_effect(ExprKind::Assign { op, target, value }, target, span))
    }

    pub(crate) fn conditional(
        &mut self,
        condition: syntax::ExprId,
        then: syntax::ExprId,
        otherwise: syntax::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (condition, then, otherwise) =
            (self.condition(condition), self.operand(then), self.operand(otherwise));
        let (condition, choices) = (condition?, [then?, otherwise?]);
        let [then, otherwise] = self.convert_to_common_scalar(choices);
        let ty = self.unit[then].ty;
        if ty != self.unit[otherwise].ty {
            let [then, otherwise] = choices.map(|choice| self.unit.type_name(self.unit[choice].ty));
            return self.fail(
                span,
                format!("the choices of `?:` must have one type, not `{then}` and `{otherwise}`"),
            );
        }
        self.check_copyable(ty, span, "chosen by `?:`")?;
        self.expect_arithmetic(ty, span)?;
        let kind = ExprKind::Conditional { condition, then, otherwise };
        Ok(self.add_operation(kind, ty, span, &[condition, then, otherwise]))
    }

    pub(crate) fn sequence(
        &mut self,
        operands: syntax::List<syntax::ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let operands = self.check_each(&self.tree[operands], |checker, operand| {
            let operand = checker.value(operand)?;
            let Expr { ty, span, .. } = checker.unit[operand];
            checker.check_copyable(ty, span, "an operand of `,`")?;
            Ok(operand)
        })?;
        let last = operands[operands.len() - 1];
        let is_constant = !self.has(Feature::SequenceIsNeverConstant)
            && operands.iter().all(|&operand| self.unit[operand].is_constant);
        let kind = ExprKind::Sequence(self.unit.expr_lists.push_list(operands));
        Ok(self.add_expr(Expr {
            kind,
            span,
            is_constant,
            is_specialized: false,
            ..self.unit[last]
        }))
    }
}
