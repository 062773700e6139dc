//! The typing rules of binary operators on scalars, vectors and matrices.

use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{Basic, BinaryOp, LogicalOp, Scalar};

/// The typing rule of a binary operator.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Arithmetic(BinaryOp),
    Integer(BinaryOp),
    Shift(BinaryOp),
    Relational(BinaryOp),
    Equality(BinaryOp),
    Xor,
    ShortCircuit(LogicalOp),
}

impl Rule {
    pub(super) fn of(op: syntax::BinaryOp) -> Self {
        use syntax::BinaryOp as Syntax;
        match op {
            Syntax::Add => Self::Arithmetic(BinaryOp::Add),
            Syntax::Subtract => Self::Arithmetic(BinaryOp::Subtract),
            Syntax::Multiply => Self::Arithmetic(BinaryOp::Multiply),
            Syntax::Divide => Self::Arithmetic(BinaryOp::Divide),
            Syntax::Remainder => Self::Integer(BinaryOp::Remainder),
            Syntax::BitAnd => Self::Integer(BinaryOp::BitAnd),
            Syntax::BitOr => Self::Integer(BinaryOp::BitOr),
            Syntax::BitXor => Self::Integer(BinaryOp::BitXor),
            Syntax::ShiftLeft => Self::Shift(BinaryOp::ShiftLeft),
            Syntax::ShiftRight => Self::Shift(BinaryOp::ShiftRight),
            Syntax::Less => Self::Relational(BinaryOp::Less),
            Syntax::LessEqual => Self::Relational(BinaryOp::LessEqual),
            Syntax::Greater => Self::Relational(BinaryOp::Greater),
            Syntax::GreaterEqual => Self::Relational(BinaryOp::GreaterEqual),
            Syntax::Equal => Self::Equality(BinaryOp::Equal),
            Syntax::NotEqual => Self::Equality(BinaryOp::NotEqual),
            Syntax::LogicalXor => Self::Xor,
            Syntax::LogicalAnd => Self::ShortCircuit(LogicalOp::And),
            Syntax::LogicalOr => Self::ShortCircuit(LogicalOp::Or),
        }
    }

    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Arithmetic(_) => "numbers of one component type, in shapes that fit",
            Self::Integer(_) => "integers of one signedness, in shapes that fit",
            Self::Shift(_) => "integers, with a count that is a scalar or as wide as the value",
            Self::Relational(_) => "two scalar numbers of one type",
            Self::Equality(_) => "two values of one type",
            Self::Xor | Self::ShortCircuit(_) => "two `bool` scalars",
        }
    }
}

/// The type of an operation on each component, where a scalar is repeated.
fn component_wise(left: Basic, right: Basic) -> Option<Basic> {
    if left.is_scalar() {
        Some(right)
    } else {
        (right.is_scalar() || left == right).then_some(left)
    }
}

/// The type of a product in which one operand is a matrix and neither is a scalar.
fn matrix_product(left: Basic, right: Basic) -> Option<Basic> {
    if left.is_vector() {
        (left.rows == right.rows).then_some(Basic::vector(left.scalar, right.columns))
    } else {
        (left.columns == right.rows).then_some(Basic::matrix(left.scalar, right.columns, left.rows))
    }
}

/// The operator and result type for operands that have been converted.
pub(super) fn typing(rule: Rule, left: Basic, right: Basic) -> Option<(BinaryOp, Basic)> {
    const BOOL: Basic = Basic::scalar(Scalar::BOOL);
    let agree = left.scalar == right.scalar;
    let are_numbers = agree && left.scalar != Scalar::BOOL;
    let are_integers = left.scalar.is_integer() && right.scalar.is_integer();
    let is_linear =
        (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar();
    match rule {
        Rule::Arithmetic(BinaryOp::Multiply) if are_numbers && is_linear => {
            Some((BinaryOp::MatrixMultiply, matrix_product(left, right)?))
        }
        Rule::Arithmetic(op) if are_numbers => Some((op, component_wise(left, right)?)),
        Rule::Integer(op) if agree && are_integers => Some((op, component_wise(left, right)?)),
        Rule::Shift(op) if are_integers && (right.is_scalar() || left.rows == right.rows) => {
            Some((op, left))
        }
        Rule::Relational(op) if are_numbers && left.is_scalar() && right.is_scalar() => {
            Some((op, BOOL))
        }
        Rule::Xor if left == BOOL && right == BOOL => Some((BinaryOp::LogicalXor, BOOL)),
        _ => None,
    }
}
