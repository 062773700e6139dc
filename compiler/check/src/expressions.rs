//! Expressions: dispatch, new nodes and constant integers.

mod access;
mod builtin_call;
mod call;
mod construct;
mod conversion;
mod cooperative_matrix;
mod device_call;
mod memory_call;
mod operator;
mod operator_rule;
pub(crate) mod overload;
pub(crate) mod place;
mod placement;
mod reference;
mod specialized;
mod storage_only;
mod unfolded_call;

use shakedown_fold::FoldError;
use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_typed_tree::{
    Basic, Expr, ExprId, ExprKind, Literal, Modifiers, Precision, Scalar, Storage, Type, TypeId,
    VariableId,
};

use crate::checker::{Checked, Checker};
use crate::declarations::scope::Meaning;
use crate::features::Feature;
use crate::types::facts::Contents;

impl Checker<'_> {
    /// Adds an operation, which is constant if all `operands` are and has their highest precision.
    #[inline(always)]
    pub(crate) fn add_operation(
        &mut self,
        kind: ExprKind,
        ty: TypeId,
        span: Span,
        operands: &[ExprId],
    ) -> ExprId {
        let precision = self.highest_precision(operands);
        let (is_constant, is_specialized) = self.constancy(operands.iter().copied());
        self.add_expr(Expr { kind, ty, span, precision, is_constant, is_specialized })
    }

    /// Whether a pure operation on `operands` is constant, and whether it is specialised.
    #[inline(always)]
    pub(crate) fn constancy(&self, operands: impl IntoIterator<Item = ExprId>) -> (bool, bool) {
        let mut is_constant = true;
        for operand in operands {
            if !self.unit[operand].is_fixed() {
                return (false, false);
            }
            is_constant &= self.unit[operand].is_constant;
        }
        (is_constant, !is_constant)
    }

    /// Adds an operation that only a running shader can compute.
    pub(crate) fn add_dynamic(
        &mut self,
        kind: ExprKind,
        ty: TypeId,
        span: Span,
        precision: Option<Precision>,
    ) -> ExprId {
        self.add_expr(Expr { kind, ty, span, precision, is_constant: false, is_specialized: false })
    }

    /// Adds an operation that is never constant, and has the type and precision of `like`.
    pub(crate) fn add_side_effect(&mut self, kind: ExprKind, like: ExprId, span: Span) -> ExprId {
        self.add_dynamic(kind, self.unit[like].ty, span, self.unit[like].precision)
    }

    pub(crate) fn highest_precision(&self, operands: &[ExprId]) -> Option<Precision> {
        operands.iter().filter_map(|&operand| self.unit[operand].precision).max()
    }

    /// Adds `expr`, without its precision if its type has none.
    #[inline(always)]
    pub(crate) fn add_expr(&mut self, mut expr: Expr) -> ExprId {
        expr.precision = expr.precision.filter(|_| self.precision_key(expr.ty).is_some());
        self.unit.exprs.push(expr)
    }

    pub(crate) fn literal(&mut self, literal: Literal, span: Span) -> ExprId {
        let ty = Basic::scalar(literal.scalar()).id();
        self.add_operation(ExprKind::Literal(literal), ty, span, &[])
    }

    /// Checks an expression that is read.
    pub(crate) fn value(&mut self, id: syntax::ExprId) -> Checked<ExprId> {
        let expr = self.expression(id)?;
        self.check_readable(expr)?;
        Ok(expr)
    }

    /// Checks an expression that may be a place which is not read.
    pub(crate) fn expression(&mut self, id: syntax::ExprId) -> Checked<ExprId> {
        use syntax::ExprKind as Syntax;
        let syntax::Expr { kind, span } = self.tree[id];
        let (literal, feature) = match kind {
            Syntax::Bool(value) => (Literal::Bool(value), Feature::Always),
            Syntax::Int(value) => (Literal::Int(value), Feature::Always),
            Syntax::Uint(value) => (Literal::Uint(value), Feature::Integers),
            Syntax::Float { value, has_suffix: false } => (Literal::Float(value), Feature::Always),
            Syntax::Float { value, has_suffix: true } => {
                (Literal::Float(value), Feature::FloatSuffix)
            }
            Syntax::Double(value) => (Literal::Double(value), Feature::Doubles),
            Syntax::Int16(value) => (Literal::Int16(value), Feature::Int16),
            Syntax::Uint16(value) => (Literal::Uint16(value), Feature::Int16),
            Syntax::Int64(value) => (Literal::Int64(value), Feature::Int64),
            Syntax::Uint64(value) => (Literal::Uint64(value), Feature::Int64),
            Syntax::Float16(value) => (Literal::Float16(value), Feature::Float16),
            Syntax::String(_) => {
                return self.fail(span, "a string can only be the format of `debugPrintfEXT`");
            }
            Syntax::NonUniform(value) => return self.nonuniform(value, span),
            Syntax::Name(symbol) => return self.name(Ident { symbol, span }),
            Syntax::Unary { op, operand } => return self.unary(op, operand, span),
            Syntax::Binary { .. } => return self.binary_chain(id),
            Syntax::Assign { op, target, value } => {
                return self.assignment(op, target, value, span);
            }
            Syntax::Conditional { condition, then, otherwise } => {
                return self.conditional(condition, then, otherwise, span);
            }
            Syntax::Sequence(operands) => return self.sequence(operands, span),
            Syntax::Index { base, index } => return self.index(base, index, span),
            Syntax::Field { base, name } => return self.member_or_swizzle(base, name, span),
            Syntax::Method { base, name } => return self.method(base, name, span),
            Syntax::Call { name, arguments } => return self.call(name, arguments, span),
            Syntax::Construct { ty, arguments } => {
                return self.constructor_or_subroutine(ty, arguments, span);
            }
            Syntax::InitializerList(_) => {
                return self.fail(span, "a list in braces can only be an initialiser");
            }
        };
        if feature != Feature::Always {
            self.require(feature, span)?;
        }
        Ok(self.literal(literal, span))
    }

    fn name(&mut self, name: Ident) -> Checked<ExprId> {
        if let Some(Meaning::Member { block, field }) = self.scopes.meaning(name.symbol)
            && let Type::Struct(id) = self.unit[self.unit[block].ty]
        {
            let base = self.variable_use(block, name.span);
            return Ok(self.field(base, id, field, name.span));
        }
        let variable = self.named_variable(name)?;
        Ok(self.variable_use(variable, name.span))
    }

    pub(crate) fn named_variable(&mut self, name: Ident) -> Checked<VariableId> {
        match self.scopes.meaning(name.symbol) {
            Some(Meaning::Variable(variable)) => Ok(variable),
            None => self.builtin_variable(name),
            Some(_) => self.report_misused_name(name, "variable"),
        }
    }

    pub(crate) fn variable_use(&mut self, id: VariableId, span: Span) -> ExprId {
        self.mark(id, Modifiers::USED);
        let variable = &self.unit[id];
        let is_specialized = variable.is_specialized();
        self.add_expr(Expr {
            kind: ExprKind::Variable(id),
            ty: variable.ty,
            span,
            precision: variable.qualifiers.precision,
            is_constant: variable.storage == Storage::Const && !is_specialized,
            is_specialized,
        })
    }

    /// Checks that a whole value of type `ty` can be `used`, as in "assigned".
    pub(crate) fn check_copyable(&mut self, ty: TypeId, span: Span, used: &str) -> Checked<()> {
        if ty.declared_index().is_none() {
            return Ok(());
        }
        if self.holds(ty, Contents::OPAQUE) {
            let name = self.unit.type_name(ty);
            return self.fail(span, format!("the opaque type `{name}` cannot be {used}"));
        }
        match self.unit[ty] {
            Type::Array { .. } => self.require(Feature::ArrayValues, span),
            _ if self.holds(ty, Contents::ARRAY) => self.require(Feature::NestedArrayValues, span),
            _ => Ok(()),
        }
    }

    pub(crate) fn condition(&mut self, id: syntax::ExprId) -> Checked<ExprId> {
        let expr = self.value(id)?;
        self.require_bool(expr)?;
        Ok(expr)
    }

    pub(crate) fn require_bool(&mut self, expr: ExprId) -> Checked<()> {
        match self.unit[expr] {
            Expr { ty, .. } if ty == TypeId::BOOL => Ok(()),
            Expr { ty, span, .. } => self.fail(
                span,
                format!("a condition must be `bool`, not `{}`", self.unit.type_name(ty)),
            ),
        }
    }

    /// Checks `what`, which must be an `int` or a `uint`, or a narrower integer that becomes one.
    pub(crate) fn integer_value(&mut self, id: syntax::ExprId, what: &str) -> Checked<ExprId> {
        let expr = self.value(id)?;
        let ty = self.unit[expr].ty;
        let is_narrow = ty.basic().is_some_and(|it| it.scalar.is_small());
        let is_wider = |&it: &Scalar| is_narrow && self.converts(ty, Basic::scalar(it).id());
        match [Scalar::INT, Scalar::UINT].into_iter().find(is_wider) {
            Some(wider) => Ok(self.convert(expr, wider)),
            None => self.require_word(expr, what),
        }
    }

    /// Gives back `expr`, which is `what`, if it is an `int` or a `uint`.
    pub(crate) fn require_word(&mut self, expr: ExprId, what: &str) -> Checked<ExprId> {
        match self.unit[expr] {
            Expr { ty, .. } if ty == TypeId::INT || ty == TypeId::UINT => Ok(expr),
            Expr { ty, span, .. } => {
                let name = self.unit.type_name(ty);
                self.fail(span, format!("{what} must be `int` or `uint`, not `{name}`"))
            }
        }
    }

    /// Checks `what`, which must be a constant integer, and gives its value too.
    pub(crate) fn constant_integer(
        &mut self,
        id: syntax::ExprId,
        what: &str,
    ) -> Checked<(ExprId, i128)> {
        let expr = self.integer_value(id, what)?;
        Ok((expr, self.constant_value(expr, what)?))
    }

    /// The value of the integer `expr`, which is `what` and must be a constant expression.
    pub(crate) fn constant_value(&mut self, expr: ExprId, what: &str) -> Checked<i128> {
        self.evaluate(expr).or_else(|error| self.report_unfolded(expr, what, error))
    }

    /// Says why `expr`, which is `what`, has no value here.
    pub(crate) fn report_unfolded<T>(
        &mut self,
        expr: ExprId,
        what: &str,
        error: FoldError,
    ) -> Checked<T> {
        let problem = match error {
            FoldError::NotConstant if self.unit[expr].is_specialized => {
                "must not depend on a specialisation constant"
            }
            FoldError::NotConstant => {
                self.blame_builtin_calls(expr)?;
                "must be a constant expression"
            }
            FoldError::Undefined => "has an undefined value",
        };
        self.fail(self.unit[expr].span, format!("{what} {problem}"))
    }

    /// The value of an integer, if it is a constant expression.
    pub(crate) fn evaluate(&mut self, expr: ExprId) -> Result<i128, FoldError> {
        match self.unit[expr] {
            Expr { is_constant: false, .. } => Err(FoldError::NotConstant),
            Expr { kind: ExprKind::Literal(Literal::Int(value)), .. } => Ok(value.into()),
            _ => self.folder.integer(&self.unit, expr),
        }
    }
}
