//! What folding and lowering both read from the typed tree.

use shakedown_ir::{FloatWidth, Lane, Numeric, Scalar};
use shakedown_typed_tree::{BinaryOp, ExprId, ExprKind, Literal, LogicalOp, Type, Unit};
use smallvec::SmallVec;

/// The type and the value of a literal.
pub fn literal_value(literal: Literal) -> (Numeric, Lane) {
    let lane = match literal {
        Literal::Bool(value) => value.into(),
        Literal::Int(value) => value.into(),
        Literal::Uint(value) => value.into(),
        Literal::Float(value) => value.into(),
        Literal::Double(value) => value.into(),
        Literal::Int16(value) => Lane::from_number(value.into(), Scalar::INT16),
        Literal::Uint16(value) => Lane::from_number(value.into(), Scalar::UINT16),
        Literal::Int64(value) => Lane::from_number(value, Scalar::INT64),
        Literal::Uint64(value) => Lane::from_number(value.cast_signed(), Scalar::UINT64),
        Literal::Float16(value) => Lane::from_real(value, FloatWidth::W16),
    };
    (Numeric::scalar(literal.scalar()), lane)
}

/// What `operand.length()` gives, unless that is known only at run time. A specialised
/// length is its default.
pub fn static_length(unit: &Unit, operand: ExprId) -> Option<i32> {
    match unit.type_of(operand) {
        Type::Array { length, .. } => length.map(u32::cast_signed),
        Type::Basic(basic) if basic.is_matrix() => Some(basic.columns.into()),
        Type::Basic(basic) => Some(basic.rows.into()),
        _ => None,
    }
}

/// An operator with its right operand.
#[derive(Clone, Copy)]
pub enum ChainLink {
    /// One that evaluates both operands.
    Binary(BinaryOp, ExprId),
    /// `&&` or `||`.
    Logical(LogicalOp, ExprId),
}

/// Takes `a + b && c ...` apart without recursion, as far as `descend` allows: the first operand,
/// and the links, each with its node, in the order of their evaluation.
pub fn operator_chain(
    unit: &Unit,
    mut expr: ExprId,
    descend: impl Fn(ExprId) -> bool,
) -> (ExprId, SmallVec<[(ExprId, ChainLink); 8]>) {
    let mut links = SmallVec::new();
    while links.is_empty() || descend(expr) {
        let (left, link) = match unit[expr].kind {
            ExprKind::Binary { op, left, right } => (left, ChainLink::Binary(op, right)),
            ExprKind::Logical { op, left, right } => (left, ChainLink::Logical(op, right)),
            _ => break,
        };
        links.push((expr, link));
        expr = left;
    }
    links.reverse();
    (expr, links)
}
