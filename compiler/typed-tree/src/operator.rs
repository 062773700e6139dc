//! The operators of typed expressions.

/// A unary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `+`: the operand's value.
    Plus,
    /// `-`. Integers wrap.
    Negate,
    /// `!`
    Not,
    /// `~`
    Complement,
}

/// A binary operator that evaluates both operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `+`. Integers wrap.
    Add,
    /// `-`. Integers wrap.
    Subtract,
    /// `*` on each component. Integers wrap.
    Multiply,
    /// `*` of linear algebra: matrix by matrix, matrix by column vector, or row vector by matrix.
    MatrixMultiply,
    /// `/`
    Divide,
    /// `%` on integers.
    Remainder,
    /// `<<`. The operands may differ in signedness and width, and
    /// the result has the left one's type.
    ShiftLeft,
    /// `>>`, typed like `<<`. It extends the sign of a signed value.
    ShiftRight,
    /// `&`
    BitAnd,
    /// `|`
    BitOr,
    /// `^`
    BitXor,
    /// `<` on scalars.
    Less,
    /// `<=` on scalars.
    LessEqual,
    /// `>` on scalars.
    Greater,
    /// `>=` on scalars.
    GreaterEqual,
    /// `==` on two values of one type, arrays and structs included: whether all components are equal.
    Equal,
    /// `!=`, the negation of `==`.
    NotEqual,
    /// `^^` on `bool`.
    LogicalXor,
}

/// A short-circuit operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicalOp {
    /// `&&`
    And,
    /// `||`
    Or,
}
