//! The operators, constructors and functions of cooperative matrices.

use shakedown_syntax::Span;
use shakedown_typed_tree::{
    Argument, Basic, BinaryOp, CooperativeMatrix, DeviceFunction, Expr, ExprId, ExprKind, Memory,
    Passing, Size, Storage, Type, TypeId,
};

use crate::checker::{Checked, Checker};

/// `gl_MatrixOperandsSaturatingAccumulation`
const SATURATING: i128 = 0x10;

/// Whether two sizes differ whatever specialisation does.
fn differ(first: Size, second: Size) -> bool {
    first.value != second.value && first.specialized.is_none() && second.specialized.is_none()
}

impl Checker<'_> {
    pub(crate) fn cooperative_matrix_of(&self, expr: ExprId) -> Option<CooperativeMatrix> {
        self.unit.types.cooperative_matrix(self.unit[expr].ty)
    }

    /// The type of `op` on operands of which one is a cooperative matrix, and those converted.
    pub(crate) fn cooperative_typing(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        span: Span,
    ) -> Checked<Option<(TypeId, [ExprId; 2])>> {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let types = operands.map(|operand| self.unit[operand].ty);
        let with_matrix = |ty| Some((ty, self.unit.types.cooperative_matrix(ty)?));
        let Some((ty, matrix)) = types.into_iter().find_map(with_matrix) else { return Ok(None) };
        let component = Basic::scalar(matrix.component).id();
        let fits = |own| own == ty || (op == Multiply && self.converts(own, component));
        if !matches!(op, Add | Subtract | Multiply | Divide) || !types.into_iter().all(fits) {
            return Ok(None);
        }
        let is_exact = types.into_iter().all(|own| own == ty || own == component);
        self.expect(is_exact, span, "this scalar must have the type of the matrix's components")?;
        Ok(Some((ty, operands.map(|operand| self.convert(operand, matrix.component)))))
    }

    pub(crate) fn cooperative_constructor(
        &mut self,
        ty: TypeId,
        matrix: CooperativeMatrix,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        // Sizes may be written differently only where there is something to convert.
        let shape =
            |it: CooperativeMatrix| (it.scope.value, it.rows.value, it.columns.value, it.usage);
        let converts = |from: CooperativeMatrix| {
            from == matrix || (from.component != matrix.component && shape(from) == shape(matrix))
        };
        let argument = match *arguments {
            [only] if self.unit[only].ty.basic().is_some_and(Basic::is_scalar) => {
                self.convert(only, matrix.component)
            }
            [only] if self.cooperative_matrix_of(only).is_some_and(converts) => only,
            _ => {
                let name = self.unit.type_name(ty);
                let wanted = "one scalar, or one matrix of the same scope, size and use";
                return self.fail(span, format!("`{name}` is made of {wanted}"));
            }
        };
        let kind = ExprKind::Construct(self.unit.expr_lists.push_list([argument]));
        let is_specialized = self.unit[argument].is_fixed();
        Ok(self.add_expr(Expr {
            kind,
            ty,
            span,
            precision: None,
            is_constant: false,
            is_specialized,
        }))
    }

    /// `coopMatLoad` or `coopMatStore`.
    pub(crate) fn cooperative_transfer(
        &mut self,
        function: DeviceFunction,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let name = function.name();
        let &[matrix, array, element, stride, layout] = arguments else {
            let wanted = "a matrix, an array, an element, a stride and a layout";
            return self.fail(span, format!("`{name}` takes {wanted}"));
        };
        self.require_cooperative_matrix(matrix, name)?;
        let (matrix_mode, array_mode, forbidden) = if function == DeviceFunction::CoopMatLoad {
            self.check_writable(matrix)?;
            (Passing::Out, Passing::In, Memory::WRITEONLY)
        } else {
            (Passing::In, Passing::InOut, Memory::READONLY)
        };
        let Expr { ty, span: array_span, .. } = self.unit[array];
        let is_of_numbers = matches!(self.unit[ty], Type::Array { element, .. }
        if element.basic().is_some_and(|it| {
            !it.is_matrix() && it.rows != 3 && (it.scalar.is_integer() || it.scalar.is_floating())
        }));
        let message = "this must be an array of numbers, or of vectors of 2 or 4 numbers";
        self.ensure(is_of_numbers, array_span, message)?;
        self.check_memory_place(name, array, &[Storage::Buffer, Storage::Shared], forbidden)?;
        let element = self.value_argument(element, TypeId::UINT, "the element")?;
        let stride = self.value_argument(stride, TypeId::UINT, "the stride")?;
        let layout = self.value_argument(layout, TypeId::INT, "the layout")?;
        let value = self.default_value(layout.expr, "the layout")?;
        let message = "the layout must be row-major or column-major";
        let is_known = matches!(value, 0 | 1) || self.unit[layout.expr].is_specialized;
        self.ensure(is_known, self.unit[layout.expr].span, message)?;
        let (matrix, array) =
            (self.as_argument(matrix, matrix_mode), self.as_argument(array, array_mode));
        Ok(self.add_device_call(
            function,
            &[matrix, array, element, stride, layout],
            TypeId::VOID,
            span,
        ))
    }

    /// `coopMatMulAdd`
    pub(crate) fn cooperative_product(
        &mut self,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let function = DeviceFunction::CoopMatMulAdd;
        let (&[a, b, c] | &[a, b, c, _]) = arguments else {
            return self.fail(span, "`coopMatMulAdd` takes three matrices, and perhaps operands");
        };
        let left = self.require_cooperative_matrix(a, function.name())?;
        let right = self.require_cooperative_matrix(b, function.name())?;
        let sum = self.require_cooperative_matrix(c, function.name())?;
        let message = "these matrices must have the uses A, B and Accumulator, in that order";
        self.ensure([left.usage, right.usage, sum.usage] == [0, 1, 2], span, message)?;
        let is_one_scope = !differ(left.scope, right.scope) && !differ(left.scope, sum.scope);
        self.ensure(is_one_scope, span, "these matrices must have one scope")?;
        let sizes =
            [(left.rows, sum.rows), (left.columns, right.rows), (right.columns, sum.columns)];
        let fit = !sizes.into_iter().any(|(first, second)| differ(first, second));
        self.ensure(fit, span, "these matrices must have the sizes M x K, K x N and M x N")?;
        let mut passed: Vec<Argument> =
            [a, b, c].map(|it| self.as_argument(it, Passing::In)).into();
        if let Some(&operands) = arguments.get(3) {
            let operands = self.value_argument(operands, TypeId::INT, "the last argument")?;
            let value = self.constant_value(operands.expr, "the last argument")?;
            let message = "the only operand is `gl_MatrixOperandsSaturatingAccumulation`";
            self.ensure(matches!(value, 0 | SATURATING), self.unit[operands.expr].span, message)?;
            passed.push(operands);
        }
        Ok(self.add_device_call(function, &passed, self.unit[c].ty, span))
    }

    fn require_cooperative_matrix(
        &mut self,
        expr: ExprId,
        function: &str,
    ) -> Checked<CooperativeMatrix> {
        if let Some(matrix) = self.cooperative_matrix_of(expr) {
            return Ok(matrix);
        }
        let Expr { ty, span, .. } = self.unit[expr];
        let name = self.unit.type_name(ty);
        self.fail(span, format!("`{function}` takes a cooperative matrix here, not `{name}`"))
    }

    fn value_argument(&mut self, expr: ExprId, ty: TypeId, what: &str) -> Checked<Argument> {
        self.check_readable(expr)?;
        let expr = self.coerce(expr, ty, what)?;
        Ok(self.as_argument(expr, Passing::In))
    }
}
