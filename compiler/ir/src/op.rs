//! The table of pure operations: names, arities, typing rules and algebraic properties.
//!
//! The set follows SPIR-V and GLSL.std.450, except that the operands' kind chooses between the
//! signed, unsigned and floating forms. Nothing is broadcast: a scalar must be made into a vector
//! before it meets one. Where a row says "poison", only the components concerned are.

mod atomic;
mod numeric;
mod typing;

pub use atomic::AtomicOp;
pub use numeric::Numeric;

use crate::Scalar;
use crate::scalars::{
    BOOL, DOUBLE, FLOAT, FLOAT16, INT, INT8, INT16, INT64, UINT, UINT8, UINT16, UINT64,
};
use typing::Domain::{
    Arithmetic, Bools, Every, Integers, NarrowReals, Numbers, Reals, Signed, Words,
};
use typing::Rule::{self, Bitcast, Bitfield, Convert, Exact, Map, Product, Reduce, Same, Shift};

bitflags::bitflags! {
    /// Laws that an operation obeys.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u8 {
        /// Component `i` of the result depends only on component `i` of each operand.
        const COMPONENTWISE = 1;
        /// The first two operands can be swapped.
        const COMMUTATIVE = 2;
        /// Regrouping keeps the result: exactly for integers and bools, up to rounding for reals.
        const ASSOCIATIVE = 4;
        /// `op(x, x)` is `x`.
        const IDEMPOTENT = 8;
    }
}

struct Row {
    name: &'static str,
    arity: usize,
    rule: Rule,
    properties: Properties,
}

const WHOLE: Properties = Properties::empty();
const EACH: Properties = Properties::COMPONENTWISE;
const SYMMETRIC: Properties = EACH.union(Properties::COMMUTATIVE);
const SEMIGROUP: Properties = SYMMETRIC.union(Properties::ASSOCIATIVE);
const LATTICE: Properties = SEMIGROUP.union(Properties::IDEMPOTENT);

const VEC2: Numeric = Numeric::vector(FLOAT, 2);
const VEC4: Numeric = Numeric::vector(FLOAT, 4);
const UVEC2: Numeric = Numeric::vector(UINT, 2);

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident $name:literal $arity:literal, $rule:expr, $laws:expr;)*) => {
        /// A pure operation on scalars, vectors and matrices.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Op {
            $(#[doc = concat!("`", $name, "`.")] $(#[$doc])* $op,)*
        }

        impl Op {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$op),*];

            /// The operation with this name in the text form.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$op),)*
                    _ => None,
                }
            }
        }

        static ROWS: &[Row] =
            &[$(Row { name: $name, arity: $arity, rule: $rule, properties: $laws }),*];
    };
}

operations! {
    /// Integers wrap, as they do in `Add`, `Sub` and `Mul`.
    Neg "neg" 1, Same(Arithmetic), EACH;
    Add "add" 2, Same(Arithmetic), SEMIGROUP;
    Sub "sub" 2, Same(Arithmetic), EACH;
    /// Component by component, for matrices too.
    Mul "mul" 2, Same(Arithmetic), SEMIGROUP;
    /// Integers: poison for a zero divisor and for `INT_MIN / -1`. Reals follow IEEE 754.
    Div "div" 2, Same(Arithmetic), EACH;
    /// GLSL's `%`: poison for a zero divisor or a negative operand.
    Rem "rem" 2, Same(Integers), EACH;
    /// The upper half of the 64-bit product.
    MulHigh "mul_high" 2, Same(Words), SYMMETRIC;
    /// `a * b + c`, rounded once.
    Fma "fma" 3, Same(Reals), SYMMETRIC;

    Equal "eq" 2, Map(Every, BOOL), SYMMETRIC;
    /// The one comparison that is true of a NaN.
    NotEqual "ne" 2, Map(Every, BOOL), SYMMETRIC;
    Less "lt" 2, Map(Numbers, BOOL), EACH;
    LessEqual "le" 2, Map(Numbers, BOOL), EACH;
    Greater "gt" 2, Map(Numbers, BOOL), EACH;
    GreaterEqual "ge" 2, Map(Numbers, BOOL), EACH;
    IsNan "is_nan" 1, Map(Reals, BOOL), EACH;
    IsInf "is_inf" 1, Map(Reals, BOOL), EACH;

    LogicalNot "not" 1, Same(Bools), EACH;
    /// Poison if either operand is: this is not the short-circuit operator.
    LogicalAnd "and" 2, Same(Bools), LATTICE;
    /// Poison if either operand is.
    LogicalOr "or" 2, Same(Bools), LATTICE;
    LogicalXor "xor" 2, Same(Bools), SEMIGROUP;
    Any "any" 1, Reduce(Bools), WHOLE;
    All "all" 1, Reduce(Bools), WHOLE;
    /// `condition ? a : b`, in that order. Poison in the component not chosen does not spread.
    Select "select" 3, Rule::Select, EACH;

    BitNot "bit_not" 1, Same(Integers), EACH;
    BitAnd "bit_and" 2, Same(Integers), LATTICE;
    BitOr "bit_or" 2, Same(Integers), LATTICE;
    BitXor "bit_xor" 2, Same(Integers), SEMIGROUP;
    /// Poison unless the count is at least 0 and below the width.
    ShiftLeft "shl" 2, Shift, EACH;
    /// Extends the sign of an `Int`. Poison unless the count is at least 0 and below the width.
    ShiftRight "shr" 2, Shift, EACH;
    /// `(value, offset, width)`: poison unless the field lies within 32 bits.
    BitfieldExtract "bitfield_extract" 3, Bitfield, WHOLE;
    /// `(base, insert, offset, width)`: poison unless the field lies within 32 bits.
    BitfieldInsert "bitfield_insert" 4, Bitfield, WHOLE;
    BitReverse "bit_reverse" 1, Same(Words), EACH;
    BitCount "bit_count" 1, Map(Words, INT), EACH;
    FindLsb "find_lsb" 1, Map(Words, INT), EACH;
    FindMsb "find_msb" 1, Map(Words, INT), EACH;

    ToBool "to_bool" 1, Convert(BOOL), EACH;
    /// Reals are truncated, and poison if out of range. An integer keeps its value, and wraps if
    /// that does not fit.
    ToInt "to_int" 1, Convert(INT), EACH;
    /// As `ToInt`, like the conversions to the other integers.
    ToUint "to_uint" 1, Convert(UINT), EACH;
    ToFloat "to_float" 1, Convert(FLOAT), EACH;
    ToDouble "to_double" 1, Convert(DOUBLE), EACH;
    ToInt8 "to_int8" 1, Convert(INT8), EACH;
    ToInt16 "to_int16" 1, Convert(INT16), EACH;
    ToInt64 "to_int64" 1, Convert(INT64), EACH;
    ToUint8 "to_uint8" 1, Convert(UINT8), EACH;
    ToUint16 "to_uint16" 1, Convert(UINT16), EACH;
    ToUint64 "to_uint64" 1, Convert(UINT64), EACH;
    ToFloat16 "to_float16" 1, Convert(FLOAT16), EACH;
    BitcastToInt "bitcast_int" 1, Bitcast(INT), EACH;
    BitcastToUint "bitcast_uint" 1, Bitcast(UINT), EACH;
    BitcastToFloat "bitcast_float" 1, Bitcast(FLOAT), EACH;

    /// Of a NaN and a number, the number.
    Min "min" 2, Same(Numbers), LATTICE;
    /// Of a NaN and a number, the number.
    Max "max" 2, Same(Numbers), LATTICE;
    /// `(x, low, high)`: poison if `low > high`.
    Clamp "clamp" 3, Same(Numbers), EACH;
    /// `INT_MIN` wraps to itself.
    Abs "abs" 1, Same(Signed), EACH;
    Sign "sign" 1, Same(Signed), EACH;
    Floor "floor" 1, Same(Reals), EACH;
    Ceil "ceil" 1, Same(Reals), EACH;
    Trunc "trunc" 1, Same(Reals), EACH;
    /// A back end may send ties either way; evaluation sends them to the even neighbour.
    Round "round" 1, Same(Reals), EACH;
    RoundEven "round_even" 1, Same(Reals), EACH;
    Fract "fract" 1, Same(Reals), EACH;
    /// Poison if the exponent exceeds 128 (16 or 1024 for the other widths) or the product overflows.
    Ldexp "ldexp" 2, Rule::Ldexp, EACH;
    /// Poison for an infinity or a NaN.
    FrexpSignificand "frexp_significand" 1, Same(Reals), EACH;
    /// Poison for an infinity or a NaN.
    FrexpExponent "frexp_exponent" 1, Map(Reals, INT), EACH;

    /// Poison below 0.
    Sqrt "sqrt" 1, Same(Reals), EACH;
    /// Poison at and below 0.
    InverseSqrt "inverse_sqrt" 1, Same(Reals), EACH;
    Exp "exp" 1, Same(NarrowReals), EACH;
    Exp2 "exp2" 1, Same(NarrowReals), EACH;
    /// Poison at and below 0.
    Log "log" 1, Same(NarrowReals), EACH;
    /// Poison at and below 0.
    Log2 "log2" 1, Same(NarrowReals), EACH;
    /// `(x, y)`: poison if `x < 0`, or if `x = 0` and `y <= 0`.
    Pow "pow" 2, Same(NarrowReals), EACH;
    Sin "sin" 1, Same(NarrowReals), EACH;
    Cos "cos" 1, Same(NarrowReals), EACH;
    Tan "tan" 1, Same(NarrowReals), EACH;
    /// Poison outside -1 to 1.
    Asin "asin" 1, Same(NarrowReals), EACH;
    /// Poison outside -1 to 1.
    Acos "acos" 1, Same(NarrowReals), EACH;
    Atan "atan" 1, Same(NarrowReals), EACH;
    /// `(y, x)`: poison if both are 0.
    Atan2 "atan2" 2, Same(NarrowReals), EACH;
    Sinh "sinh" 1, Same(NarrowReals), EACH;
    Cosh "cosh" 1, Same(NarrowReals), EACH;
    Tanh "tanh" 1, Same(NarrowReals), EACH;
    Asinh "asinh" 1, Same(NarrowReals), EACH;
    /// Poison below 1.
    Acosh "acosh" 1, Same(NarrowReals), EACH;
    /// Poison unless strictly between -1 and 1.
    Atanh "atanh" 1, Same(NarrowReals), EACH;

    PackUnorm2x16 "pack_unorm_2x16" 1, Exact(VEC2, Numeric::UINT), WHOLE;
    PackSnorm2x16 "pack_snorm_2x16" 1, Exact(VEC2, Numeric::UINT), WHOLE;
    PackUnorm4x8 "pack_unorm_4x8" 1, Exact(VEC4, Numeric::UINT), WHOLE;
    PackSnorm4x8 "pack_snorm_4x8" 1, Exact(VEC4, Numeric::UINT), WHOLE;
    PackHalf2x16 "pack_half_2x16" 1, Exact(VEC2, Numeric::UINT), WHOLE;
    PackDouble2x32 "pack_double_2x32" 1, Exact(UVEC2, Numeric::DOUBLE), WHOLE;
    UnpackUnorm2x16 "unpack_unorm_2x16" 1, Exact(Numeric::UINT, VEC2), WHOLE;
    UnpackSnorm2x16 "unpack_snorm_2x16" 1, Exact(Numeric::UINT, VEC2), WHOLE;
    UnpackUnorm4x8 "unpack_unorm_4x8" 1, Exact(Numeric::UINT, VEC4), WHOLE;
    UnpackSnorm4x8 "unpack_snorm_4x8" 1, Exact(Numeric::UINT, VEC4), WHOLE;
    UnpackHalf2x16 "unpack_half_2x16" 1, Exact(Numeric::UINT, VEC2), WHOLE;
    UnpackDouble2x32 "unpack_double_2x32" 1, Exact(Numeric::DOUBLE, UVEC2), WHOLE;

    /// Of vectors only; scalars use `Mul`.
    Dot "dot" 2, Reduce(Reals), Properties::COMMUTATIVE;
    MatrixTimesVector "matrix_times_vector" 2,
        Product { left_matrix: true, right_matrix: false }, WHOLE;
    VectorTimesMatrix "vector_times_matrix" 2,
        Product { left_matrix: false, right_matrix: true }, WHOLE;
    MatrixTimesMatrix "matrix_times_matrix" 2,
        Product { left_matrix: true, right_matrix: true }, Properties::ASSOCIATIVE;
    Transpose "transpose" 1, Rule::Transpose, WHOLE;
}

impl Op {
    /// The most operands that any operation takes.
    pub const MAX_ARITY: usize = 4;

    /// The name in the text form.
    pub fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// The number of operands.
    pub fn arity(self) -> usize {
        ROWS[self as usize].arity
    }

    /// The laws that this operation obeys.
    pub fn properties(self) -> Properties {
        ROWS[self as usize].properties
    }

    /// The result's type, or `None` if the operands do not fit.
    pub fn result_type(self, operands: &[Numeric]) -> Option<Numeric> {
        let row = &ROWS[self as usize];
        let well_formed = operands.len() == row.arity && operands.iter().all(|ty| ty.is_valid());
        well_formed.then(|| row.rule.apply(operands))?
    }

    /// The conversion that gives components of `kind`.
    pub const fn conversion_to(kind: Scalar) -> Self {
        match kind {
            BOOL => Self::ToBool,
            INT => Self::ToInt,
            UINT => Self::ToUint,
            FLOAT => Self::ToFloat,
            DOUBLE => Self::ToDouble,
            INT8 => Self::ToInt8,
            INT16 => Self::ToInt16,
            INT64 => Self::ToInt64,
            UINT8 => Self::ToUint8,
            UINT16 => Self::ToUint16,
            UINT64 => Self::ToUint64,
            FLOAT16 => Self::ToFloat16,
        }
    }

    /// The kind that it gives, if it is a conversion.
    pub fn conversion_target(self) -> Option<Scalar> {
        if let Convert(kind) = ROWS[self as usize].rule { Some(kind) } else { None }
    }
}
