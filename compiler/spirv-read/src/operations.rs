//! What an operation or a conversion is in the IR, in code and in constants alike. The opcode, not
//! the type, says whether an integer is signed.

use shakedown_ir::{Numeric, Op as Ir, Scalar};
use spirv::Op;

use crate::Rule;
use crate::error::{Read, ensure};
use Signedness::{Signed, Unsigned};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    /// The integer with this signedness and the width of `kind`.
    pub(crate) fn of(self, kind: Scalar) -> Read<Scalar> {
        match (kind, self) {
            (Scalar::Int(width) | Scalar::Uint(width), Self::Signed) => Ok(Scalar::Int(width)),
            (Scalar::Int(width) | Scalar::Uint(width), Self::Unsigned) => Ok(Scalar::Uint(width)),
            (Scalar::Bool | Scalar::Float(_), _) => Err(Rule::OperandType.into()),
        }
    }
}

/// How the operands of one operation of the IR are read.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    /// Floating-point scalars and vectors.
    Reals,
    /// Floating-point scalars, vectors and matrices.
    Algebra,
    Bools,
    /// Integers whose signedness changes no bit of the result.
    Bits,
    Integers(Signedness),
    /// Integers that must all be of the result's type, which is unsigned.
    Naturals,
}

pub(crate) fn direct(op: Op) -> Option<(Ir, Domain)> {
    use Domain::{Algebra, Bits, Bools, Integers, Naturals, Reals};

    Some(match op {
        Op::SNegate => (Ir::Neg, Bits),
        Op::IAdd => (Ir::Add, Bits),
        Op::ISub => (Ir::Sub, Bits),
        Op::IMul => (Ir::Mul, Bits),
        Op::SDiv => (Ir::Div, Integers(Signed)),
        Op::UDiv => (Ir::Div, Naturals),
        Op::UMod => (Ir::Rem, Naturals),
        Op::Not => (Ir::BitNot, Bits),
        Op::BitwiseAnd => (Ir::BitAnd, Bits),
        Op::BitwiseOr => (Ir::BitOr, Bits),
        Op::BitwiseXor => (Ir::BitXor, Bits),
        Op::BitCount => (Ir::BitCount, Bits),
        Op::ShiftLeftLogical => (Ir::ShiftLeft, Bits),
        Op::ShiftRightLogical => (Ir::ShiftRight, Integers(Unsigned)),
        Op::ShiftRightArithmetic => (Ir::ShiftRight, Integers(Signed)),
        Op::IEqual => (Ir::Equal, Bits),
        Op::INotEqual => (Ir::NotEqual, Bits),
        Op::SLessThan => (Ir::Less, Integers(Signed)),
        Op::SLessThanEqual => (Ir::LessEqual, Integers(Signed)),
        Op::SGreaterThan => (Ir::Greater, Integers(Signed)),
        Op::SGreaterThanEqual => (Ir::GreaterEqual, Integers(Signed)),
        Op::ULessThan => (Ir::Less, Integers(Unsigned)),
        Op::ULessThanEqual => (Ir::LessEqual, Integers(Unsigned)),
        Op::UGreaterThan => (Ir::Greater, Integers(Unsigned)),
        Op::UGreaterThanEqual => (Ir::GreaterEqual, Integers(Unsigned)),
        Op::FNegate => (Ir::Neg, Reals),
        Op::FAdd => (Ir::Add, Reals),
        Op::FSub => (Ir::Sub, Reals),
        Op::FMul => (Ir::Mul, Reals),
        Op::FDiv => (Ir::Div, Reals),
        Op::Dot => (Ir::Dot, Reals),
        Op::IsNan => (Ir::IsNan, Reals),
        Op::IsInf => (Ir::IsInf, Reals),
        Op::FOrdEqual => (Ir::Equal, Reals),
        Op::FUnordNotEqual => (Ir::NotEqual, Reals),
        Op::FOrdLessThan => (Ir::Less, Reals),
        Op::FOrdLessThanEqual => (Ir::LessEqual, Reals),
        Op::FOrdGreaterThan => (Ir::Greater, Reals),
        Op::FOrdGreaterThanEqual => (Ir::GreaterEqual, Reals),
        Op::MatrixTimesVector => (Ir::MatrixTimesVector, Algebra),
        Op::VectorTimesMatrix => (Ir::VectorTimesMatrix, Algebra),
        Op::MatrixTimesMatrix => (Ir::MatrixTimesMatrix, Algebra),
        Op::Transpose => (Ir::Transpose, Algebra),
        Op::LogicalNot => (Ir::LogicalNot, Bools),
        Op::LogicalEqual => (Ir::Equal, Bools),
        Op::LogicalNotEqual => (Ir::NotEqual, Bools),
        Op::Any => (Ir::Any, Bools),
        Op::All => (Ir::All, Bools),
        _ => return None,
    })
}

impl Domain {
    /// The kind that an operand of type `ty` is read as, if the first operand is of kind `first`.
    pub(crate) fn kind_of(self, ty: Numeric, first: Scalar) -> Read<Scalar> {
        let fits = match (self, first) {
            (Self::Integers(signedness), _) => return signedness.of(ty.kind),
            (Self::Bits, Scalar::Int(_)) => return Signed.of(ty.kind),
            (Self::Bits, _) => return Unsigned.of(ty.kind),
            (Self::Reals, _) => ty.kind.is_floating() && !ty.is_matrix(),
            (Self::Algebra, _) => ty.kind.is_floating(),
            (Self::Bools, _) => ty.kind == Scalar::BOOL,
            (Self::Naturals, _) => matches!(ty.kind, Scalar::Uint(_)),
        };
        ensure(fits, Rule::OperandType).map(|()| ty.kind)
    }
}

/// How a conversion reads its operand and its result. `None` stands for floating point.
#[derive(Clone, Copy)]
pub(crate) struct Conversion(Option<Signedness>, Option<Signedness>);

impl Conversion {
    pub(crate) fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::ConvertFToU => Self(None, Some(Unsigned)),
            Op::ConvertFToS => Self(None, Some(Signed)),
            Op::ConvertUToF => Self(Some(Unsigned), None),
            Op::ConvertSToF => Self(Some(Signed), None),
            Op::UConvert => Self(Some(Unsigned), Some(Unsigned)),
            Op::SConvert => Self(Some(Signed), Some(Signed)),
            Op::FConvert => Self(None, None),
            _ => return None,
        })
    }

    /// The kinds that a value passes through, up to `result`.
    pub(crate) fn steps(self, source: Scalar, result: Scalar) -> Read<[Scalar; 3]> {
        let read_as = |kind: Scalar, signedness: Option<Signedness>| match signedness {
            Some(signedness) => signedness.of(kind).ok(),
            None => kind.is_floating().then_some(kind),
        };
        let from = read_as(source, self.0).ok_or(Rule::OperandType)?;
        let to = read_as(result, self.1).filter(|&kind| kind != from);
        let to = to.filter(|&kind| self.1 != Some(Unsigned) || kind == result);
        let to = to.ok_or(Rule::ResultType)?;
        // Between integers only the operand's sign counts, and a small type may allow no cast.
        Ok([from, if from.is_integer() && to.is_integer() { result } else { to }, result])
    }
}
