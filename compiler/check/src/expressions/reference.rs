//! Buffer references and acceleration structures: their addresses, and arithmetic on them.

use shakedown_syntax::Span;
use shakedown_typed_tree::{
    Basic, BinaryOp, ExprId, ExprKind, Literal, Precision, Scalar, Type, TypeId,
};

use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::Contents;

const ADDRESS: TypeId = Basic::scalar(Scalar::UINT64).id();
const SPLIT_ADDRESS: TypeId = Basic::vector(Scalar::UINT, 2).id();
const DISTANCE: TypeId = Basic::scalar(Scalar::INT64).id();

impl Checker<'_> {
    pub(crate) fn is_reference(&self, expr: ExprId) -> bool {
        matches!(self.unit.type_of(expr), Type::Reference(_))
    }

    /// A constructor of a reference or an acceleration structure, or of an address from a reference.
    pub(crate) fn address_constructor(
        &mut self,
        ty: TypeId,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let is_scene = self.unit[ty] == Type::AccelerationStructure;
        let is_address = |ty: TypeId| {
            [ADDRESS, SPLIT_ADDRESS].contains(&ty)
                || (!is_scene && matches!(self.unit[ty], Type::Reference(_)))
        };
        if let &[argument] = arguments
            && is_address(self.unit[argument].ty)
            && (is_scene || is_address(ty))
        {
            if !is_scene && [ty, self.unit[argument].ty].contains(&SPLIT_ADDRESS) {
                self.require(Feature::ReferenceUvec2, span)?;
            }
            // This is how shaders write `sizeof`, also in the size of an array.
            if ty == ADDRESS
                && let Some(address) = self.constant_address(argument)
            {
                return Ok(self.literal(Literal::Uint64(address), span));
            }
            let kind = ExprKind::Construct(self.unit.expr_lists.push_list([argument]));
            return Ok(self.add_dynamic(kind, ty, span, Some(Precision::High)));
        }
        let name = self.unit.type_name(ty);
        let problem = match self.unit[ty] {
            Type::Reference(_) => "is made of one `uint64_t`, `uvec2` or buffer reference",
            Type::AccelerationStructure => "is made of one `uint64_t` or `uvec2`",
            _ => "cannot be made of a buffer reference, which gives a `uint64_t` or a `uvec2`",
        };
        self.fail(span, format!("`{name}` {problem}"))
    }

    /// The value of a reference or a `uint64_t`, if it is made of nothing but constants.
    fn constant_address(&mut self, mut expr: ExprId) -> Option<u64> {
        let mut offset = 0u64;
        while let Type::Reference(block) = self.unit.type_of(expr) {
            expr = match self.unit[expr].kind {
                ExprKind::Construct(arguments) => self.unit[arguments][0],
                ExprKind::Conditional { condition, then, otherwise } => {
                    let choices = [self.constant_address(otherwise)?, self.constant_address(then)?];
                    let chosen = choices[usize::from(self.evaluate(condition).ok()? != 0)];
                    return Some(offset.wrapping_add(chosen));
                }
                ExprKind::Binary { op, left, right } => {
                    let count = self.evaluate(right).ok()?;
                    let count = if op == BinaryOp::Subtract { -count } else { count } as u64;
                    offset = offset.wrapping_add(count.wrapping_mul(self.reference_stride(block)?));
                    left
                }
                _ => return None,
            };
        }
        let base = self.evaluate(expr).ok().filter(|_| self.unit[expr].ty == ADDRESS)?;
        Some(offset.wrapping_add(base as u64))
    }

    /// The type of `op` on operands of which one is a reference, and those with the reference first.
    pub(crate) fn reference_typing(
        &mut self,
        op: BinaryOp,
        [left, right]: [ExprId; 2],
        span: Span,
    ) -> Checked<Option<(TypeId, [ExprId; 2])>> {
        let [reference, other] = match op {
            BinaryOp::Add if self.is_reference(right) => [right, left],
            BinaryOp::Add | BinaryOp::Subtract => [left, right],
            _ => return Ok(None),
        };
        let Type::Reference(block) = self.unit.type_of(reference) else { return Ok(None) };
        let typing = match self.unit.type_of(other) {
            Type::Reference(_) if op == BinaryOp::Subtract => (DISTANCE, [reference, other]),
            Type::Basic(basic) if basic.is_scalar() && basic.scalar.is_integer() => {
                (self.unit[reference].ty, [reference, self.convert(other, Scalar::INT64)])
            }
            _ => return Ok(None),
        };
        self.require(Feature::ReferenceArithmetic, span)?;
        let last = self.unit[block].fields.last();
        if last.is_none_or(|last| self.holds(last.ty, Contents::UNSIZED)) {
            let name = self.unit.type_name(self.unit[reference].ty);
            return self.fail(span, format!("`{name}` has no size to count in"));
        }
        Ok(Some(typing))
    }
}
