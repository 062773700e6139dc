//! The instructions for the IR's pure operations, and for the library functions that are one.

use shakedown_ir::{BuiltinFunction, Function, Op as Operation, Scalar};
use spirv::{GlslStd450Op as Glsl, Op};

/// An instruction that takes an operation's operands as they are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Core(Op),
    Extended(Glsl),
}

/// The instructions that `precise` keeps from being fused or regrouped.
pub(crate) const CONTRACTIBLE: [Form; 14] = [
    Form::Core(Op::FNegate),
    Form::Core(Op::OuterProduct),
    Form::Core(Op::FAdd),
    Form::Core(Op::FSub),
    Form::Core(Op::FMul),
    Form::Core(Op::FDiv),
    Form::Core(Op::FMod),
    Form::Core(Op::Dot),
    Form::Core(Op::VectorTimesScalar),
    Form::Core(Op::MatrixTimesScalar),
    Form::Core(Op::MatrixTimesVector),
    Form::Core(Op::VectorTimesMatrix),
    Form::Core(Op::MatrixTimesMatrix),
    Form::Extended(Glsl::Fma),
];

/// Picks by the kind of the first operand: bool, signed, unsigned or real, of any width.
macro_rules! by_kind {
    ($kind:expr, $set:ident: $($bool:ident,)? [$int:ident, $uint:ident, $real:ident]) => {
        match $kind {
            $(Scalar::BOOL => $set::$bool,)?
            Scalar::Int(_) => $set::$int,
            Scalar::Uint(_) => $set::$uint,
            _ => $set::$real,
        }
    };
}

macro_rules! forms {
    (
        core: $($core:ident = $core_op:ident,)*;
        core_by_kind: $($varied:ident = $($bool:ident)? [$($varied_op:ident),*],)*;
        conversions: $($conversion:ident)*;
        namesakes: $($namesake:ident)*;
        extended: $($extended:ident = $extended_op:ident,)*;
        extended_by_kind: $($chosen:ident = [$($chosen_op:ident),*],)*;
    ) => {
        /// The one instruction that does `op` on operands of `kind`. For an operation with two
        /// results in SPIR-V, it gives both.
        pub(crate) fn form(op: Operation, kind: Scalar) -> Form {
            match op {
                $(Operation::$core => Form::Core(Op::$core_op),)*
                $(Operation::$varied => {
                    Form::Core(by_kind!(kind, Op: $($bool,)? [$($varied_op),*]))
                })*
                $(Operation::$conversion)|* => unreachable!("`conversion::steps` has these"),
                $(Operation::$namesake => Form::Extended(Glsl::$namesake),)*
                $(Operation::$extended => Form::Extended(Glsl::$extended_op),)*
                $(Operation::$chosen => Form::Extended(by_kind!(kind, Glsl: [$($chosen_op),*])),)*
            }
        }
    };
}

forms! {
    core:
        IsNan = IsNan, IsInf = IsInf,
        LogicalNot = LogicalNot, LogicalAnd = LogicalAnd, LogicalOr = LogicalOr,
        LogicalXor = LogicalNotEqual, Any = Any, All = All, Select = Select,
        BitNot = Not, BitAnd = BitwiseAnd, BitOr = BitwiseOr, BitXor = BitwiseXor,
        ShiftLeft = ShiftLeftLogical, BitfieldInsert = BitFieldInsert, BitReverse = BitReverse,
        BitCount = BitCount,
        BitcastToInt = Bitcast, BitcastToUint = Bitcast, BitcastToFloat = Bitcast,
        Dot = Dot, MatrixTimesVector = MatrixTimesVector, VectorTimesMatrix = VectorTimesMatrix,
        MatrixTimesMatrix = MatrixTimesMatrix, Transpose = Transpose,;
    core_by_kind:
        Neg = [SNegate, SNegate, FNegate],
        Add = [IAdd, IAdd, FAdd],
        Sub = [ISub, ISub, FSub],
        Mul = [IMul, IMul, FMul],
        Div = [SDiv, UDiv, FDiv],
        Rem = [SMod, UMod, FMod],
        MulHigh = [SMulExtended, UMulExtended, Nop],
        Equal = LogicalEqual [IEqual, IEqual, FOrdEqual],
        NotEqual = LogicalNotEqual [INotEqual, INotEqual, FUnordNotEqual],
        Less = [SLessThan, ULessThan, FOrdLessThan],
        LessEqual = [SLessThanEqual, ULessThanEqual, FOrdLessThanEqual],
        Greater = [SGreaterThan, UGreaterThan, FOrdGreaterThan],
        GreaterEqual = [SGreaterThanEqual, UGreaterThanEqual, FOrdGreaterThanEqual],
        ShiftRight = [ShiftRightArithmetic, ShiftRightLogical, Nop],
        BitfieldExtract = [BitFieldSExtract, BitFieldUExtract, Nop],;
    conversions:
        ToBool ToInt ToUint ToFloat ToDouble ToInt8 ToInt16 ToInt64 ToUint8 ToUint16 ToUint64
        ToFloat16;
    namesakes:
        Fma Floor Ceil Trunc Round RoundEven Fract Ldexp Sqrt InverseSqrt Exp Exp2 Log Log2 Pow
        Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh
        PackUnorm2x16 PackSnorm2x16 PackUnorm4x8 PackSnorm4x8 PackHalf2x16 PackDouble2x32
        UnpackUnorm2x16 UnpackSnorm2x16 UnpackUnorm4x8 UnpackSnorm4x8 UnpackHalf2x16
        UnpackDouble2x32;
    extended:
        FindLsb = FindILsb, FrexpSignificand = FrexpStruct, FrexpExponent = FrexpStruct,;
    extended_by_kind:
        FindMsb = [FindSMsb, FindUMsb, FindUMsb],
        Min = [SMin, UMin, NMin],
        Max = [SMax, UMax, NMax],
        Clamp = [SClamp, UClamp, NClamp],
        Abs = [SAbs, SAbs, FAbs],
        Sign = [SSign, SSign, FSign],;
}

/// The instruction that does all that a function of the builtin library does, if there is one.
pub(crate) fn library_instruction(function: &Function) -> Option<Form> {
    Some(match function.builtin? {
        BuiltinFunction::Radians => Form::Extended(Glsl::Radians),
        BuiltinFunction::Degrees => Form::Extended(Glsl::Degrees),
        BuiltinFunction::Mod => Form::Core(Op::FMod),
        BuiltinFunction::Modf => Form::Extended(Glsl::ModfStruct),
        BuiltinFunction::Mix => Form::Extended(Glsl::FMix),
        BuiltinFunction::Step => Form::Extended(Glsl::Step),
        BuiltinFunction::SmoothStep => Form::Extended(Glsl::SmoothStep),
        BuiltinFunction::Frexp => Form::Extended(Glsl::FrexpStruct),
        BuiltinFunction::Length => Form::Extended(Glsl::Length),
        BuiltinFunction::Distance => Form::Extended(Glsl::Distance),
        BuiltinFunction::Cross => Form::Extended(Glsl::Cross),
        BuiltinFunction::Normalize => Form::Extended(Glsl::Normalize),
        BuiltinFunction::FaceForward => Form::Extended(Glsl::FaceForward),
        BuiltinFunction::Reflect => Form::Extended(Glsl::Reflect),
        BuiltinFunction::Refract => Form::Extended(Glsl::Refract),
        BuiltinFunction::OuterProduct => Form::Core(Op::OuterProduct),
        BuiltinFunction::Determinant => Form::Extended(Glsl::Determinant),
        BuiltinFunction::Inverse => Form::Extended(Glsl::MatrixInverse),
        BuiltinFunction::UaddCarry => Form::Core(Op::IAddCarry),
        BuiltinFunction::UsubBorrow => Form::Core(Op::ISubBorrow),
        BuiltinFunction::UmulExtended
        | BuiltinFunction::ImulExtended
        | BuiltinFunction::Equality
        | BuiltinFunction::Subroutine => return None,
    })
}
