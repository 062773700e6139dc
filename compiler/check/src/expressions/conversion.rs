//! Implicit conversions: which there are, how overloads rank them, and adding them to the tree.

use shakedown_language::scalars::{
    DOUBLE, FLOAT, FLOAT16, INT, INT16, INT64, UINT, UINT16, UINT64,
};
use shakedown_typed_tree::{Basic, Expr, ExprId, ExprKind, Scalar, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::features::Feature;

/// How a value of one type becomes one of another, as far as overloads care.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Conversion {
    Exact,
    Promotion,
    ToFloat,
    ToDouble,
    Other,
}

/// Whether any shader converts implicitly between these two types. None loses width or a fraction.
fn is_widening(from: Scalar, to: Scalar) -> bool {
    use Scalar::{Bool, Float, Int, Uint};
    match (from, to) {
        (Bool, _) | (_, Bool) | (Float(_), Int(_) | Uint(_)) => false,
        (Uint(_), Int(_)) => from.bits() < to.bits(),
        _ => from.bits() <= to.bits(),
    }
}

impl Conversion {
    /// As GLSL 4.00 ranks it.
    fn in_core(from: Scalar, to: Scalar) -> Self {
        match (from, to) {
            (FLOAT, DOUBLE) => Self::Promotion,
            (_, FLOAT) => Self::ToFloat,
            (_, DOUBLE) => Self::ToDouble,
            _ => Self::Other,
        }
    }

    /// As the extensions for explicit types rank it, which prefer no other conversion to another.
    fn among_explicit_types(from: Scalar, to: Scalar) -> Self {
        let is_promotion = to == INT || (to == DOUBLE && from.is_floating());
        if is_promotion { Self::Promotion } else { Self::Other }
    }

    /// The partial order of GLSL 4.00, in which `int` to `uint` only loses to the first two.
    pub(crate) fn is_better_than(self, other: Self) -> bool {
        match self {
            Self::Exact => other != Self::Exact,
            Self::Promotion => !matches!(other, Self::Exact | Self::Promotion),
            Self::ToFloat => other == Self::ToDouble,
            Self::ToDouble | Self::Other => false,
        }
    }
}

/// What provides a conversion to a shader that does not have all of them from explicit types.
fn feature_of(from: Scalar, to: Scalar) -> Feature {
    match (from, to) {
        (INT, UINT) => Feature::ConversionToUint,
        (INT | UINT | FLOAT, FLOAT | DOUBLE) => Feature::ConversionToFloat,
        (UINT | UINT16, INT64) | (UINT16, INT) => Feature::ExplicitTypes,
        (INT | UINT | INT64 | UINT64, _) => Feature::Int64,
        (INT16 | UINT16, _) => Feature::Int16,
        (FLOAT16, _) => Feature::Float16,
        _ => Feature::ExplicitTypes,
    }
}

impl Checker<'_> {
    fn scalar_conversion(&self, from: Scalar, to: Scalar) -> Option<Conversion> {
        if from == to {
            Some(Conversion::Exact)
        } else if !is_widening(from, to) {
            None
        } else if self.has(Feature::ExplicitTypes) {
            Some(Conversion::among_explicit_types(from, to))
        } else {
            self.has(feature_of(from, to)).then(|| Conversion::in_core(from, to))
        }
    }

    /// Whether `from` is the scalar, vector or matrix `to`, or converts to it implicitly.
    pub(crate) fn converts(&self, from: TypeId, to: TypeId) -> bool {
        to.basic().is_some() && self.conversion(self.unit[from], self.unit[to]).is_some()
    }

    /// How `from` converts implicitly to `to` in this shader, if it does or is that already.
    pub(crate) fn conversion(&self, from: Type, to: Type) -> Option<Conversion> {
        match (from, to) {
            (Type::Basic(from), Type::Basic(to)) if from.with_scalar(to.scalar) == to => {
                self.scalar_conversion(from.scalar, to.scalar)
            }
            _ => (from == to).then_some(Conversion::Exact),
        }
    }

    /// Converts one operand to the other's component type, if an implicit conversion can.
    pub(crate) fn convert_to_common_scalar(&mut self, operands: [ExprId; 2]) -> [ExprId; 2] {
        let [Some(left), Some(right)] = operands.map(|operand| self.unit[operand].ty.basic())
        else {
            return operands;
        };
        let common = match (left.scalar, right.scalar) {
            (left, right) if left == right => return operands,
            (left, right) if self.scalar_conversion(left, right).is_some() => right,
            (left, right) if self.scalar_conversion(right, left).is_some() => left,
            _ => return operands,
        };
        operands.map(|operand| self.convert(operand, common))
    }

    /// Gives a scalar, vector or matrix other components, if it does not have them already.
    #[inline]
    pub(crate) fn convert(&mut self, expr: ExprId, to: Scalar) -> ExprId {
        let Expr { ty, span, .. } = self.unit[expr];
        match ty.basic() {
            Some(from) if from.scalar != to => {
                let _reported = self.check_convertible(expr, to);
                let ty = from.with_scalar(to).id();
                self.add_operation(ExprKind::Convert(expr), ty, span, &[expr])
            }
            _ => expr,
        }
    }

    /// Makes `expr`, which is `what`, fit `wanted`. A missing array size there fits any size.
    pub(crate) fn coerce(&mut self, expr: ExprId, wanted: TypeId, what: &str) -> Checked<ExprId> {
        let Expr { ty, span, .. } = self.unit[expr];
        if self.fills_in_sizes(ty, wanted) {
            return Ok(expr);
        }
        if let Some(Basic { scalar, .. }) = wanted.basic()
            && self.converts(ty, wanted)
        {
            return Ok(self.convert(expr, scalar));
        }
        let (wanted, actual) = (self.unit.type_name(wanted), self.unit.type_name(ty));
        self.fail(
            span,
            format!("{what} must be `{wanted}`, and `{actual}` does not convert to that"),
        )
    }

    /// Whether `ty` is `wanted` with any missing array sizes filled in.
    fn fills_in_sizes(&self, ty: TypeId, wanted: TypeId) -> bool {
        ty == wanted
            || matches!(
                (self.unit[ty], self.unit[wanted]),
                (Type::Array { element, .. }, Type::Array { element: inner, length })
                    if (length.is_none() || self.unit.types.array_size(ty) == self.unit.types.array_size(wanted)) && self.fills_in_sizes(element, inner)
            )
    }
}
