//! The table of the builtin functions on values, and of those of OpenGL's stages.

use shakedown_syntax::Stage::{Fragment, Geometry, Vertex};
use shakedown_typed_tree::Builtin::*;
use shakedown_typed_tree::Precision::{High, Low, Medium};
use shakedown_typed_tree::Scalar;

use super::signature::{Signature, signatures};
use super::slot::*;
use crate::features::Feature;

/// GLSL has no transcendental functions, derivatives or interpolation for `double`.
const UP_TO_FLOAT: Scalars = |scalar| scalar.is_floating() && scalar.bits() <= 32;
const UNSIGNED: Scalars = |scalar| matches!(scalar, Scalar::Uint(_));
const FLOATING_OR_SIGNED: Scalars = |scalar| FLOATING(scalar) || SIGNED(scalar);
const UP_TO_INT: Scalars = |scalar| scalar.is_integer() && scalar.bits() <= 32;
const INTEGER_8: Scalars = only![INT8, UINT8];
const INTEGER_16: Scalars = only![INT16, UINT16];

const MAT: Slot = Slot::new(Shape::Matrix);
const SQUARE: Slot = Slot::new(Shape::Square);
const BVEC: Slot = VEC.of(Scalar::BOOL);
/// An offset or a number of bits.
const BITS: Slot = SCALAR.derived(signed);
const SCALAR_16: Slot = SCALAR.derived(resized::<16>);
const SCALAR_32: Slot = SCALAR.derived(resized::<32>);
const SCALAR_64: Slot = SCALAR.derived(resized::<64>);

pub(super) static SIGNATURES: &[Signature] = &signatures! {
    Builtin, PURE;

    // Angles and exponentials.
    [Radians, Degrees, Sin, Cos, Tan, Asin, Acos, Atan] over UP_TO_FLOAT, (GEN) -> GEN;
    [Sinh, Cosh, Tanh, Asinh, Acosh, Atanh] over UP_TO_FLOAT, (GEN) -> GEN, needs(Feature::Functions130);
    [Atan, Pow] over UP_TO_FLOAT, (GEN, GEN) -> GEN;
    [Exp, Log, Exp2, Log2] over UP_TO_FLOAT, (GEN) -> GEN;
    [Sqrt, InverseSqrt] over FLOATING, (GEN) -> GEN;

    // Common functions.
    [Abs, Sign, Floor, Ceil, Fract] over FLOATING, (GEN) -> GEN;
    [Abs, Sign] over SIGNED, (GEN) -> GEN, needs(Feature::Functions130);
    [Trunc, Round, RoundEven] over FLOATING, (GEN) -> GEN, needs(Feature::Functions130);
    [Mod, Min, Max, Step] over FLOATING, (GEN, GEN) -> GEN;
    [Mod, Min, Max] over FLOATING, (VEC, SCALAR) -> VEC;
    [Min, Max] over INTEGER, (GEN, GEN) -> GEN, needs(Feature::Functions130);
    [Min, Max] over INTEGER, (VEC, SCALAR) -> VEC, needs(Feature::Functions130);
    [Modf] over FLOATING, (GEN, GEN_OUT) -> GEN,
        needs(Feature::Functions130), not_constant(), precision_of_first(1);
    [Clamp, Mix, SmoothStep] over FLOATING, (GEN, GEN, GEN) -> GEN;
    [Clamp] over FLOATING, (VEC, SCALAR, SCALAR) -> VEC;
    [Clamp] over INTEGER, (GEN, GEN, GEN) -> GEN, needs(Feature::Functions130);
    [Clamp] over INTEGER, (VEC, SCALAR, SCALAR) -> VEC, needs(Feature::Functions130);
    [Mix] over FLOATING, (VEC, VEC, SCALAR) -> VEC;
    [Mix] over FLOATING, (GEN, GEN, GEN.of(Scalar::BOOL)) -> GEN, needs(Feature::Functions130);
    [Mix] over INTEGER_OR_BOOL, (GEN, GEN, GEN.of(Scalar::BOOL)) -> GEN, needs(Feature::IntegerMix);
    [Step] over FLOATING, (SCALAR, VEC) -> VEC;
    [SmoothStep] over FLOATING, (SCALAR, SCALAR, VEC) -> VEC;
    [IsNan, IsInf] over FLOATING, (GEN) -> GEN.of(Scalar::BOOL), needs(Feature::Functions130);
    [FloatBitsToInt] over only![FLOAT], (GEN) -> GEN.of(Scalar::INT), needs(Feature::BitEncoding), gives(High);
    [FloatBitsToUint] over only![FLOAT], (GEN) -> GEN.of(Scalar::UINT), needs(Feature::BitEncoding), gives(High);
    [IntBitsToFloat] over only![INT], (GEN) -> GEN.of(Scalar::FLOAT), needs(Feature::BitEncoding), gives(High);
    [UintBitsToFloat] over only![UINT], (GEN) -> GEN.of(Scalar::FLOAT), needs(Feature::BitEncoding), gives(High);
    [Fma] over FLOATING, (GEN, GEN, GEN) -> GEN, needs(Feature::Fma);
    [Frexp] over FLOATING, (GEN, GEN_OUT.of(Scalar::INT)) -> GEN,
        needs(Feature::BitFunctions), not_constant(), gives(High);
    [Ldexp] over FLOATING, (GEN, GEN.of(Scalar::INT)) -> GEN, needs(Feature::BitFunctions), gives(High);
    [Frexp] over only![FLOAT16], (GEN, GEN_OUT.of(Scalar::INT16)) -> GEN, not_constant();
    [Ldexp] over only![FLOAT16], (GEN, GEN.of(Scalar::INT16)) -> GEN;

    // Packing.
    [PackUnorm2x16] over only![FLOAT], (VEC2) -> UINT, needs(Feature::PackUnorm2x16), gives(High);
    [UnpackUnorm2x16] over only![FLOAT], (UINT) -> VEC2, needs(Feature::PackUnorm2x16), gives(High);
    [PackSnorm2x16, PackHalf2x16] over only![FLOAT], (VEC2) -> UINT,
        needs(Feature::PackSigned2x16), gives(High);
    [UnpackSnorm2x16] over only![FLOAT], (UINT) -> VEC2, needs(Feature::PackSigned2x16), gives(High);
    [UnpackHalf2x16] over only![FLOAT], (UINT) -> VEC2, needs(Feature::PackSigned2x16), gives(Medium);
    [PackUnorm4x8, PackSnorm4x8] over only![FLOAT], (VEC4) -> UINT, needs(Feature::Pack4x8), gives(High);
    [UnpackUnorm4x8, UnpackSnorm4x8] over only![FLOAT], (UINT) -> VEC4,
        needs(Feature::Pack4x8), gives(Medium);
    [PackDouble2x32] over only![DOUBLE], (VEC2.of(Scalar::UINT)) -> SCALAR;
    [UnpackDouble2x32] over only![DOUBLE], (SCALAR) -> VEC2.of(Scalar::UINT);

    // The same bits as another width.
    [DoubleBitsToInt64] over only![DOUBLE], (GEN) -> GEN.of(Scalar::INT64);
    [Int64BitsToDouble] over only![INT64], (GEN) -> GEN.of(Scalar::DOUBLE);
    [DoubleBitsToUint64] over only![DOUBLE], (GEN) -> GEN.of(Scalar::UINT64);
    [Uint64BitsToDouble] over only![UINT64], (GEN) -> GEN.of(Scalar::DOUBLE);
    [Float16BitsToInt16, HalfBitsToInt16] over only![FLOAT16], (GEN) -> GEN.of(Scalar::INT16);
    [Int16BitsToFloat16, Int16BitsToHalf] over only![INT16], (GEN) -> GEN.of(Scalar::FLOAT16);
    [Float16BitsToUint16, HalfBitsToUint16] over only![FLOAT16], (GEN) -> GEN.of(Scalar::UINT16);
    [Uint16BitsToFloat16, Uint16BitsToHalf] over only![UINT16], (GEN) -> GEN.of(Scalar::FLOAT16);
    [PackFloat2x16] over only![FLOAT16], (VEC2) -> UINT, gives(High);
    [UnpackFloat2x16] over only![FLOAT16], (UINT) -> VEC2, gives(High);
    [PackInt2x16] over only![INT16], (VEC2) -> INT, gives(High);
    [UnpackInt2x16] over only![INT16], (INT) -> VEC2, gives(High);
    [PackUint2x16] over only![UINT16], (VEC2) -> UINT, gives(High);
    [UnpackUint2x16] over only![UINT16], (UINT) -> VEC2, gives(High);
    [PackInt4x16] over only![INT16], (VEC4) -> SCALAR_64, gives(High);
    [UnpackInt4x16] over only![INT16], (SCALAR_64) -> VEC4, gives(High);
    [PackUint4x16] over only![UINT16], (VEC4) -> SCALAR_64, gives(High);
    [UnpackUint4x16] over only![UINT16], (SCALAR_64) -> VEC4, gives(High);
    [PackInt2x32] over only![INT], (VEC2) -> SCALAR_64, gives(High);
    [UnpackInt2x32] over only![INT], (SCALAR_64) -> VEC2, gives(High);
    [PackUint2x32] over only![UINT], (VEC2) -> SCALAR_64, gives(High);
    [UnpackUint2x32] over only![UINT], (SCALAR_64) -> VEC2, gives(High);
    [Pack16] over INTEGER_8, (VEC2) -> SCALAR_16, gives(High);
    [Unpack8] over INTEGER_8, (SCALAR_16) -> VEC2, gives(High);
    [Pack32] over INTEGER_8, (VEC4) -> SCALAR_32, gives(High);
    [Unpack8] over INTEGER_8, (SCALAR_32) -> VEC4, gives(High);
    [Pack32] over INTEGER_16, (VEC2) -> SCALAR_32, gives(High);
    [Unpack16] over INTEGER_16, (SCALAR_32) -> VEC2, gives(High);
    [Pack64] over INTEGER_16, (VEC4) -> SCALAR_64, gives(High);
    [Unpack16] over INTEGER_16, (SCALAR_64) -> VEC4, gives(High);
    [Pack64] over INTEGER_32, (VEC2) -> SCALAR_64, gives(High);
    [Unpack32] over INTEGER_32, (SCALAR_64) -> VEC2, gives(High);

    // Geometry and matrices.
    [Length] over FLOATING, (GEN) -> SCALAR;
    [Distance, Dot] over FLOATING, (GEN, GEN) -> SCALAR;
    [Cross] over FLOATING, (VEC3, VEC3) -> VEC3;
    [Normalize] over FLOATING, (GEN) -> GEN;
    [FaceForward] over FLOATING, (GEN, GEN, GEN) -> GEN;
    [Reflect] over FLOATING, (GEN, GEN) -> GEN;
    [Refract] over FLOATING, (GEN, GEN, SCALAR) -> GEN;
    [MatrixCompMult] over FLOATING, (MAT, MAT) -> MAT;
    [OuterProduct] over FLOATING, (VEC, Slot::new(Shape::Row)) -> MAT, needs(Feature::MatrixFunctions);
    [Transpose] over FLOATING, (MAT) -> Slot::new(Shape::Transposed), needs(Feature::MatrixFunctions);
    [Determinant] over FLOATING, (SQUARE) -> SCALAR, needs(Feature::Determinant);
    [Inverse] over FLOATING, (SQUARE) -> SQUARE, needs(Feature::Inverse);

    // Comparisons of vectors.
    [LessThan, LessThanEqual, GreaterThan, GreaterThanEqual, Equal, NotEqual]
        over FLOATING_OR_SIGNED, (VEC, VEC) -> BVEC;
    [LessThan, LessThanEqual, GreaterThan, GreaterThanEqual, Equal, NotEqual]
        over UNSIGNED, (VEC, VEC) -> BVEC, needs(Feature::Integers);
    [Equal, NotEqual] over only![BOOL], (VEC, VEC) -> VEC;
    [Any, All] over only![BOOL], (VEC) -> SCALAR;
    [Not] over only![BOOL], (VEC) -> VEC;

    // Integer functions.
    [UaddCarry, UsubBorrow] over only![UINT], (GEN, GEN, GEN_OUT) -> GEN,
        needs(Feature::BitFunctions), not_constant(), gives(High);
    [UmulExtended] over only![UINT], (GEN, GEN, GEN_OUT, GEN_OUT) -> VOID,
        needs(Feature::BitFunctions), not_constant();
    [ImulExtended] over only![INT], (GEN, GEN, GEN_OUT, GEN_OUT) -> VOID,
        needs(Feature::BitFunctions), not_constant();
    [BitfieldExtract] over UP_TO_INT, (GEN, BITS, BITS) -> GEN,
        needs(Feature::BitFunctions), precision_of_first(1);
    [BitfieldInsert] over UP_TO_INT, (GEN, GEN, BITS, BITS) -> GEN,
        needs(Feature::BitFunctions), precision_of_first(2);
    [BitfieldReverse] over UP_TO_INT, (GEN) -> GEN, needs(Feature::BitFunctions), gives(High);
    [BitCount, FindLsb, FindMsb] over INTEGER, (GEN) -> GEN.derived(signed),
        needs(Feature::BitFunctions), gives(Low);

    // Noise.
    [Noise1] over only![FLOAT], (GEN) -> SCALAR, needs(Feature::Noise), not_constant();
    [Noise2] over only![FLOAT], (GEN) -> VEC2, needs(Feature::Noise), not_constant();
    [Noise3] over only![FLOAT], (GEN) -> VEC3, needs(Feature::Noise), not_constant();
    [Noise4] over only![FLOAT], (GEN) -> VEC4, needs(Feature::Noise), not_constant();

    // The functions of one stage.
    [Ftransform] over only![FLOAT], () -> VEC4,
        needs(Feature::FixedFunction), only_in(&[Vertex]), not_constant();
    [EmitVertex, EndPrimitive] over PLAIN, () -> VOID, only_in(&[Geometry]), not_constant();
    [EmitStreamVertex, EndStreamPrimitive] over PLAIN, (INT) -> VOID,
        needs(Feature::StreamFunctions), only_in(&[Geometry]), not_constant();
    [DFdx, DFdy, Fwidth] over UP_TO_FLOAT, (GEN) -> GEN,
        needs(Feature::Derivatives), with_derivatives();
    [DFdxFine, DFdyFine, FwidthFine, DFdxCoarse, DFdyCoarse, FwidthCoarse] over UP_TO_FLOAT, (GEN) -> GEN,
        needs(Feature::DerivativeControl), with_derivatives(), not_constant();
    [InterpolateAtCentroid] over UP_TO_FLOAT, (GEN) -> GEN,
        needs(Feature::InterpolateAt), only_in(&[Fragment]), not_constant();
    [InterpolateAtSample] over UP_TO_FLOAT, (GEN, INT) -> GEN,
        needs(Feature::InterpolateAt), only_in(&[Fragment]), not_constant(), precision_of_first(1);
    [InterpolateAtOffset] over UP_TO_FLOAT, (GEN, VEC2.of(Scalar::FLOAT)) -> GEN,
        needs(Feature::InterpolateAt), only_in(&[Fragment]), not_constant(), precision_of_first(1);

    // Votes.
    [AnyInvocation, AllInvocations, AllInvocationsEqual] over only![BOOL], (SCALAR) -> SCALAR,
        needs(Feature::Functions460), not_constant();
};
