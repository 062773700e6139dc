//! The table that maps each builtin function to its implementation.

use shakedown_ir::Granularity::{Any, Coarse, Fine};
use shakedown_ir::{AtomicOp, Intrinsic, Numeric, Op, SamplePoint, Scalar};
use shakedown_typed_tree::{Argument, Builtin, Passing, TypeId};

use super::Formula;
use crate::operations::{numeric, widest};

/// What a call to a builtin becomes.
#[derive(Clone, Copy)]
pub enum Implementation {
    /// An operation on the arguments.
    Op(Op),
    /// An operation on the arguments, last first.
    Reversed(Op),
    /// An operation whose integers have 32 bits: see [`on_words`](super::on_words).
    OnWords(Op),
    /// The bits of the argument as this type.
    Reinterpret(Numeric),
    /// A call to the library's body for this formula and shape.
    Body(Formula, Numeric),
    /// Zero, whatever the arguments are.
    Zero(Numeric),
    /// An update of the place that is the first argument.
    Atomic(AtomicOp),
    /// The same, with a scope and semantics after the data.
    ScopedAtomic(AtomicOp),
    /// An intrinsic on the arguments.
    Intrinsic(Intrinsic),
    /// An intrinsic whose operand is the vertex stream 0.
    OnFirstStream(Intrinsic),
    /// An addition of the negated second argument to a counter.
    CounterSubtract,
    /// An interpolation of the place that is the first argument.
    Interpolate(SamplePoint),
}

macro_rules! table {
    ($builtin:expr, $shape:expr, $result:expr;
        namesakes: $($namesake:ident)*;
        operations: $($renamed:ident = $op:ident,)*;
        words: $($word:ident)*;
        reinterpretations: $($cast:ident)*;
        formulas: $($formula:ident)*;
        atomics: $($memory:ident | $image:ident | $counter:ident = $atomic:ident,)*;
        intrinsics: $($called:ident = $intrinsic:ident $(($immediate:expr))?,)*;
        others: $($other:pat => $implementation:expr,)*;
    ) => {
        match $builtin {
            $(Builtin::$namesake => Implementation::Op(Op::$namesake),)*
            $(Builtin::$renamed => Implementation::Op(Op::$op),)*
            $(Builtin::$word => Implementation::OnWords(Op::$word),)*
            $(Builtin::$cast)|* => Implementation::Reinterpret($result),
            $(Builtin::$formula => Implementation::Body(Formula::$formula, $shape),)*
            $(Builtin::$memory => Implementation::Atomic(AtomicOp::$atomic),)*
            $(Builtin::$image => {
                Implementation::Intrinsic(Intrinsic::ImageAtomic(AtomicOp::$atomic))
            })*
            $(Builtin::$counter => {
                Implementation::Intrinsic(Intrinsic::CounterAtomic(AtomicOp::$atomic))
            })*
            $(Builtin::$called => {
                Implementation::Intrinsic(Intrinsic::$intrinsic $(($immediate))?)
            })*
            $($other => $implementation,)*
        }
    };
}

/// The implementation of the overload that takes `arguments` and returns `result`.
pub fn implementation(builtin: Builtin, arguments: &[Argument], result: TypeId) -> Implementation {
    // Without a scope, an image atomic has at most a sample between its coordinate and its data.
    match by_name(builtin, arguments, result) {
        Implementation::Atomic(op) if arguments.len() > 1 + op.arity() => {
            Implementation::ScopedAtomic(op)
        }
        Implementation::Intrinsic(Intrinsic::ImageAtomic(op))
            if arguments.len() > 3 + op.arity() =>
        {
            scoped_on_image(op)
        }
        plain => plain,
    }
}

fn scoped_on_image(op: AtomicOp) -> Implementation {
    Implementation::Intrinsic(Intrinsic::ImageScopedAtomic(op))
}

#[inline]
fn by_name(builtin: Builtin, arguments: &[Argument], result: TypeId) -> Implementation {
    let inputs = || {
        let inputs = arguments.iter().filter(|argument| argument.mode == Passing::In);
        inputs.filter_map(|argument| numeric(argument.parameter_type))
    };
    let result = || numeric(result).expect("this builtin returns a number");
    match builtin {
        Builtin::Atan if arguments.len() == 2 => Implementation::Op(Op::Atan2),
        Builtin::Dot if widest(inputs()).is_scalar() => Implementation::Op(Op::Mul),
        Builtin::Mix if inputs().any(|ty| ty.kind == Scalar::BOOL) => {
            Implementation::Reversed(Op::Select)
        }
        _ => table! {
            builtin, if builtin == Builtin::OuterProduct { result() } else { widest(inputs()) }, result();
            namesakes:
                Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh
                Pow Exp Log Exp2 Log2 Sqrt InverseSqrt
                Abs Sign Floor Trunc Round RoundEven Ceil Fract Min Max Clamp IsNan IsInf Fma
                PackUnorm2x16 PackSnorm2x16 PackUnorm4x8 PackSnorm4x8 PackHalf2x16 PackDouble2x32
                UnpackUnorm2x16 UnpackSnorm2x16 UnpackUnorm4x8 UnpackSnorm4x8 UnpackHalf2x16
                UnpackDouble2x32
                Dot Transpose Equal NotEqual Any All;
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
                Not = LogicalNot,;
            words:
                Ldexp BitfieldExtract BitfieldInsert BitCount FindLsb FindMsb;
            reinterpretations:
                DoubleBitsToInt64 DoubleBitsToUint64 Int64BitsToDouble Uint64BitsToDouble
                Float16BitsToInt16 Float16BitsToUint16 Int16BitsToFloat16 Uint16BitsToFloat16
                HalfBitsToInt16 HalfBitsToUint16 Int16BitsToHalf Uint16BitsToHalf
                PackFloat2x16 PackInt2x16 PackUint2x16 PackInt4x16 PackUint4x16
                UnpackFloat2x16 UnpackInt2x16 UnpackUint2x16 UnpackInt4x16 UnpackUint4x16
                PackInt2x32 PackUint2x32 UnpackInt2x32 UnpackUint2x32
                Pack16 Pack32 Pack64 Unpack8 Unpack16 Unpack32;
            formulas:
                Radians Degrees Mod Modf Mix Step SmoothStep Frexp
                Length Distance Cross Normalize FaceForward Reflect Refract
                OuterProduct Determinant Inverse
                UaddCarry UsubBorrow UmulExtended ImulExtended;
            atomics:
                AtomicAdd | ImageAtomicAdd | AtomicCounterAdd = Add,
                AtomicMin | ImageAtomicMin | AtomicCounterMin = Min,
                AtomicMax | ImageAtomicMax | AtomicCounterMax = Max,
                AtomicAnd | ImageAtomicAnd | AtomicCounterAnd = And,
                AtomicOr | ImageAtomicOr | AtomicCounterOr = Or,
                AtomicXor | ImageAtomicXor | AtomicCounterXor = Xor,
                AtomicExchange | ImageAtomicExchange | AtomicCounterExchange = Exchange,
                AtomicCompSwap | ImageAtomicCompSwap | AtomicCounterCompSwap = CompareExchange,;
            intrinsics:
                ImageSize = ImageSize,
                ImageSamples = ImageSamples,
                ImageLoad = ImageLoad,
                SparseImageLoad = SparseImageLoad,
                ImageStore = ImageStore,
                AtomicCounter = CounterLoad,
                AtomicCounterIncrement = CounterIncrement,
                AtomicCounterDecrement = CounterDecrement,
                DFdx = DerivativeX(Any), DFdy = DerivativeY(Any), Fwidth = DerivativeWidth(Any),
                DFdxFine = DerivativeX(Fine), DFdxCoarse = DerivativeX(Coarse),
                DFdyFine = DerivativeY(Fine), DFdyCoarse = DerivativeY(Coarse),
                FwidthFine = DerivativeWidth(Fine), FwidthCoarse = DerivativeWidth(Coarse),
                AnyInvocation = VoteAny, AllInvocations = VoteAll, AllInvocationsEqual = VoteEqual,
                EmitStreamVertex = EmitVertex, EndStreamPrimitive = EndPrimitive,
                Barrier = ControlBarrier,
                MemoryBarrier = MemoryBarrier,
                MemoryBarrierAtomicCounter = MemoryBarrierAtomicCounter,
                MemoryBarrierBuffer = MemoryBarrierBuffer,
                MemoryBarrierShared = MemoryBarrierShared,
                MemoryBarrierImage = MemoryBarrierImage,
                GroupMemoryBarrier = GroupMemoryBarrier,;
            others:
                Builtin::BitfieldReverse => Implementation::OnWords(Op::BitReverse),
                Builtin::AtomicLoad => Implementation::ScopedAtomic(AtomicOp::Load),
                Builtin::AtomicStore => Implementation::ScopedAtomic(AtomicOp::Store),
                Builtin::ImageAtomicLoad => scoped_on_image(AtomicOp::Load),
                Builtin::ImageAtomicStore => scoped_on_image(AtomicOp::Store),
                Builtin::Noise1 | Builtin::Noise2 | Builtin::Noise3 | Builtin::Noise4 =>
                    Implementation::Zero(result()),
                Builtin::EmitVertex => Implementation::OnFirstStream(Intrinsic::EmitVertex),
                Builtin::EndPrimitive => Implementation::OnFirstStream(Intrinsic::EndPrimitive),
                Builtin::AtomicCounterSubtract => Implementation::CounterSubtract,
                Builtin::InterpolateAtCentroid => Implementation::Interpolate(SamplePoint::Centroid),
                Builtin::InterpolateAtSample => Implementation::Interpolate(SamplePoint::Sample),
                Builtin::InterpolateAtOffset => Implementation::Interpolate(SamplePoint::Offset),
                Builtin::Ftransform => unreachable!("the checker replaces it by a product"),;
        },
    }
}
