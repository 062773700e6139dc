//! Expression nodes and their operators.

use super::{ExprId, Ident, List, TypeId};
use crate::{Span, Symbol};

/// An expression. Parentheses make no node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// All of it, without any parentheses around the whole.
    pub span: Span,
}

/// The forms of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExprKind {
    /// A variable.
    Name(Symbol),
    /// `true` or `false`.
    Bool(bool),
    /// An integer with no suffix. It keeps its 32 bits, so `0xFFFFFFFF` is -1.
    Int(i32),
    /// An integer with the suffix `u`.
    Uint(u32),
    /// A single-precision literal; `has_suffix` tells whether it ends in `f`.
    Float { value: f32, has_suffix: bool },
    /// A literal with the suffix `lf`.
    Double(f64),
    /// An integer with the suffix `s`. It keeps its 16 bits.
    Int16(i16),
    /// An integer with the suffix `us`.
    Uint16(u16),
    /// An integer with the suffix `l`. It keeps its 64 bits.
    Int64(i64),
    /// An integer with the suffix `ul`.
    Uint64(u64),
    /// A literal with the suffix `hf`, not yet rounded to 16 bits.
    Float16(f64),
    /// A string as written, with its quotes. [`string_value`](crate::string_value) reads it.
    String(Symbol),
    /// `nonuniformEXT(value)`
    NonUniform(ExprId),
    /// A prefix or postfix operator.
    Unary { op: UnaryOp, operand: ExprId },
    /// An infix operator. Walk these with [`Tree::binary_chain`](super::Tree::binary_chain).
    Binary { op: BinaryOp, left: ExprId, right: ExprId },
    /// `target = value`, or with `op` a compound assignment such as `+=`.
    Assign { op: Option<BinaryOp>, target: ExprId, value: ExprId },
    /// `condition ? then : otherwise`.
    Conditional { condition: ExprId, then: ExprId, otherwise: ExprId },
    /// Two or more expressions joined by commas.
    Sequence(List<ExprId>),
    /// `base[index]`.
    Index { base: ExprId, index: ExprId },
    /// `base.name`: a member or a swizzle.
    Field { base: ExprId, name: Ident },
    /// `base.name()`. Only `length` is valid.
    Method { base: ExprId, name: Ident },
    /// `name(arguments)`: a function, a subroutine uniform, or the constructor of a named type.
    Call { name: Ident, arguments: List<ExprId> },
    /// `vec3(...)`, `float[](...)` or `name[2](...)`. The last form is also how an element of an
    /// array of subroutine uniforms is called, with the indices as array sizes.
    Construct { ty: TypeId, arguments: List<ExprId> },
    /// `{ a, b }` or `{}`, only as an initialiser or inside another such list.
    InitializerList(List<ExprId>),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `+x`
    Plus,
    /// `-x`
    Negate,
    /// `!x`
    Not,
    /// `~x`
    BitNot,
    /// `++x`
    PreIncrement,
    /// `--x`
    PreDecrement,
    /// `x++`
    PostIncrement,
    /// `x--`
    PostDecrement,
}

impl UnaryOp {
    /// The operator as written.
    pub fn text(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Not => "!",
            Self::BitNot => "~",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
        }
    }

    /// Whether it follows its operand.
    pub fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}

macro_rules! binary_ops {
    ($($variant:ident $text:literal $precedence:literal,)*) => {
        /// An operator with two operands. All of them group to the left.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl BinaryOp {
            /// The operator as written.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// How tightly it binds, from 1 for `||` to 11 for `*`.
            pub fn precedence(self) -> u8 {
                match self {
                    $(Self::$variant => $precedence,)*
                }
            }
        }
    };
}

binary_ops! {
    LogicalOr "||" 1,
    LogicalXor "^^" 2,
    LogicalAnd "&&" 3,
    BitOr "|" 4,
    BitXor "^" 5,
    BitAnd "&" 6,
    Equal "==" 7,
    NotEqual "!=" 7,
    Less "<" 8,
    Greater ">" 8,
    LessEqual "<=" 8,
    GreaterEqual ">=" 8,
    ShiftLeft "<<" 9,
    ShiftRight ">>" 9,
    Add "+" 10,
    Subtract "-" 10,
    Multiply "*" 11,
    Divide "/" 11,
    Remainder "%" 11,
}
