//! The table that maps each builtin function to its implementation.

use shakedown_ir::{AtomicOp, Intrinsic, Numeric, Op, ScalarKind};

use super::Formula;
use crate::operations::{numeric, widest};
use crate::tree::{Argument, Builtin, Mode, TypeId};

/// What a call to a builtin becomes.
#[derive(Clone, Copy)]
pub(crate) enum Implementation {
    /// An operation on the arguments.
    Op(Op),
    /// An operation on the arguments, last first.
    Reversed(Op),
    /// A call to the library's body for this formula and shape.
    Body(Formula, Numeric),
    /// Zero, whatever the arguments are.
    Zero(Numeric),
    /// An update of the place that is the first argument.
    Atomic(AtomicOp),
    /// An intrinsic on the arguments.
    Intrinsic(Intrinsic),
}

macro_rules! table {
    ($builtin:expr, $shape:expr;
        namesakes: $($namesake:ident)*;
        operations: $($renamed:ident = $op:ident,)*;
        formulas: $($formula:ident)*;
        atomics: $($memory:ident | $image:ident = $atomic:ident,)*;
        intrinsics: $($called:ident = $intrinsic:ident,)*;
        zero: $($noise:ident)* => $zero:expr;
    ) => {
        match $builtin {
            $(Builtin::$namesake => Implementation::Op(Op::$namesake),)*
            $(Builtin::$renamed => Implementation::Op(Op::$op),)*
            $(Builtin::$formula => Implementation::Body(Formula::$formula, $shape),)*
            $(Builtin::$memory => Implementation::Atomic(AtomicOp::$atomic),)*
            $(Builtin::$image => {
                Implementation::Intrinsic(Intrinsic::ImageAtomic(AtomicOp::$atomic))
            })*
            $(Builtin::$called => Implementation::Intrinsic(Intrinsic::$intrinsic),)*
            $(Builtin::$noise)|* => Implementation::Zero($zero),
        }
    };
}

/// The implementation of the overload that takes `arguments` and returns `result`.
pub(crate) fn implementation(
    builtin: Builtin,
    arguments: &[Argument],
    result: TypeId,
) -> Implementation {
    let inputs = || {
        let inputs = arguments.iter().filter(|argument| argument.mode == Mode::In);
        inputs.filter_map(|argument| numeric(argument.parameter_type))
    };
    let result = || numeric(result).expect("this builtin returns a number");
    match builtin {
        Builtin::Atan if arguments.len() == 2 => Implementation::Op(Op::Atan2),
        Builtin::Dot if widest(inputs()).is_scalar() => Implementation::Op(Op::Mul),
        Builtin::Mix if inputs().any(|ty| ty.kind == ScalarKind::Bool) => {
            Implementation::Reversed(Op::Select)
        }
        _ => table! {
            builtin, if builtin == Builtin::OuterProduct { result() } else { widest(inputs()) };
            namesakes:
                Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh
                Pow Exp Log Exp2 Log2 Sqrt InverseSqrt
                Abs Sign Floor Trunc Round RoundEven Ceil Fract Min Max Clamp IsNan IsInf Fma Ldexp
                PackUnorm2x16 PackSnorm2x16 PackUnorm4x8 PackSnorm4x8 PackHalf2x16 PackDouble2x32
                UnpackUnorm2x16 UnpackSnorm2x16 UnpackUnorm4x8 UnpackSnorm4x8 UnpackHalf2x16
                UnpackDouble2x32
                Dot Transpose Equal NotEqual Any All
                BitfieldExtract BitfieldInsert BitCount FindLsb FindMsb;
            operations:
                FloatBitsToInt = BitcastToInt,
                FloatBitsToUint = BitcastToUint,
                IntBitsToFloat = BitcastToFloat,
                UintBitsToFloat = BitcastToFloat,
                MatrixCompMult = Mul,
                LessThan = Less,
                LessThanEqual = LessEqual,
                GreaterThan = Greater,
                GreaterThanEqual = GreaterEqual,
                Not = LogicalNot,
                BitfieldReverse = BitReverse,;
            formulas:
                Radians Degrees Mod Modf Mix Step SmoothStep Frexp
                Length Distance Cross Normalize FaceForward Reflect Refract
                OuterProduct Determinant Inverse
                UaddCarry UsubBorrow UmulExtended ImulExtended;
            atomics:
                AtomicAdd | ImageAtomicAdd = Add,
                AtomicMin | ImageAtomicMin = Min,
                AtomicMax | ImageAtomicMax = Max,
                AtomicAnd | ImageAtomicAnd = And,
                AtomicOr | ImageAtomicOr = Or,
                AtomicXor | ImageAtomicXor = Xor,
                AtomicExchange | ImageAtomicExchange = Exchange,
                AtomicCompSwap | ImageAtomicCompSwap = CompareExchange,;
            intrinsics:
                ImageSize = ImageSize,
                ImageLoad = ImageLoad,
                ImageStore = ImageStore,
                Barrier = ControlBarrier,
                MemoryBarrier = MemoryBarrier,
                MemoryBarrierAtomicCounter = MemoryBarrierAtomicCounter,
                MemoryBarrierBuffer = MemoryBarrierBuffer,
                MemoryBarrierShared = MemoryBarrierShared,
                MemoryBarrierImage = MemoryBarrierImage,
                GroupMemoryBarrier = GroupMemoryBarrier,;
            zero: Noise1 Noise2 Noise3 Noise4 => result();
        },
    }
}
