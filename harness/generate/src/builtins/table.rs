//! The arithmetic builtins of the core language.

use super::Domain::*;
use super::Sizes::*;
use super::{Component, Family, Shape, Slot};
use crate::scalar::Scalar;
use crate::scalar::named::*;

const fn slot(shape: Shape) -> Slot {
    Slot { scalar: Component::Own, shape, domain: Any }
}

pub(super) const SAME: Slot = slot(Shape::Same);
pub(super) const ONE: Slot = slot(Shape::Vector(1));
pub(super) const EXACT: Slot = SAME.within(Exact);
const POSITIVE: Slot = SAME.within(Positive);
pub(super) const MODERATE: Slot = SAME.within(Moderate);
pub(super) const OUTPUT: Slot = SAME.within(Output);
pub(super) const BIT: Slot = ONE.of(INT).within(BitPosition);
const BOOLS: Slot = SAME.of(BOOL);

const ONLY_FLOAT: &[Scalar] = &[FLOAT];
const UP_TO_FLOAT: &[Scalar] = &[FLOAT, FLOAT16];
const REAL: &[Scalar] = &[FLOAT, DOUBLE, FLOAT16];
const SIGNED: &[Scalar] = &[INT, FLOAT, DOUBLE, INT8, INT16, INT64, FLOAT16];
const NUMBER: &[Scalar] = ALL.split_at(1).1;
const INTEGER: &[Scalar] = &[INT, UINT];
const ALL: &[Scalar] =
    &[BOOL, INT, UINT, FLOAT, DOUBLE, INT8, UINT8, INT16, UINT16, INT64, UINT64, FLOAT16];

macro_rules! families {
    ($($names:literal, $scalars:expr, $sizes:expr, $parameters:expr => $result:expr;)*) => {
        &[$(Family {
            names: $names,
            scalars: $scalars,
            sizes: $sizes,
            result: $result,
            parameters: &$parameters,
        },)*]
    };
}
pub(super) use families;

pub(super) const FAMILIES: &[Family] = families! {
    "abs sign", SIGNED, UpToVectors, [SAME] => SAME;
    "min max", NUMBER, UpToVectors, [SAME, SAME] => SAME;
    "min max", NUMBER, Vectors, [SAME, ONE] => SAME;
    "clamp", NUMBER, UpToVectors, [SAME, SAME.within(Low), SAME.within(High)] => SAME;
    "clamp", NUMBER, Vectors, [SAME, ONE.within(Low), ONE.within(High)] => SAME;
    "mix", ALL, UpToVectors, [SAME, SAME, BOOLS] => SAME;
    "mix fma", REAL, UpToVectors, [SAME, SAME, SAME] => SAME;
    "mix", REAL, Vectors, [SAME, SAME, ONE] => SAME;
    "radians degrees atan asinh", UP_TO_FLOAT, UpToVectors, [SAME] => SAME;
    "sin cos sinh cosh tanh exp exp2", UP_TO_FLOAT, UpToVectors, [MODERATE] => SAME;
    "tan asin acos atanh", UP_TO_FLOAT, UpToVectors, [SAME.within(Unit)] => SAME;
    "acosh", UP_TO_FLOAT, UpToVectors, [SAME.within(AboveOne)] => SAME;
    "atan", UP_TO_FLOAT, UpToVectors, [SAME, POSITIVE] => SAME;
    "pow", UP_TO_FLOAT, UpToVectors, [POSITIVE, MODERATE] => SAME;
    "log log2", UP_TO_FLOAT, UpToVectors, [POSITIVE] => SAME;
    "sqrt inversesqrt normalize", REAL, UpToVectors, [POSITIVE] => SAME;
    "floor ceil trunc round roundEven fract", REAL, UpToVectors, [EXACT] => SAME;
    "mod", REAL, UpToVectors, [EXACT, POSITIVE] => SAME;
    "mod", REAL, Vectors, [EXACT, ONE.within(Positive)] => SAME;
    "modf", REAL, UpToVectors, [EXACT, OUTPUT] => SAME;
    "frexp", &[FLOAT, DOUBLE], UpToVectors, [EXACT, OUTPUT.of(INT)] => SAME;
    "ldexp", &[FLOAT, DOUBLE], UpToVectors, [SAME, MODERATE.of(INT)] => SAME;
    "step", REAL, UpToVectors, [SAME, EXACT] => SAME;
    "step", REAL, Vectors, [ONE, EXACT] => SAME;
    "smoothstep", REAL, UpToVectors, [SAME.within(Low), SAME.within(High), SAME] => SAME;
    "smoothstep", REAL, Vectors, [ONE.within(Low), ONE.within(High), SAME] => SAME;
    "isnan isinf", REAL, UpToVectors, [SAME] => BOOLS;
    "floatBitsToInt", ONLY_FLOAT, UpToVectors, [EXACT] => SAME.of(INT);
    "floatBitsToUint", ONLY_FLOAT, UpToVectors, [EXACT] => SAME.of(UINT);
    "intBitsToFloat", ONLY_FLOAT, UpToVectors, [SAME.of(INT).within(FloatBits)] => SAME;
    "uintBitsToFloat", ONLY_FLOAT, UpToVectors, [SAME.of(UINT).within(FloatBits)] => SAME;
    "packUnorm2x16 packSnorm2x16 packHalf2x16", ONLY_FLOAT, Only(2), [EXACT] => ONE.of(UINT);
    "packUnorm4x8 packSnorm4x8", ONLY_FLOAT, Only(4), [EXACT] => ONE.of(UINT);
    "unpackUnorm2x16 unpackSnorm2x16", ONLY_FLOAT, Only(2), [ONE.of(UINT)] => SAME;
    "unpackUnorm4x8 unpackSnorm4x8", ONLY_FLOAT, Only(4), [ONE.of(UINT)] => SAME;
    "unpackHalf2x16", ONLY_FLOAT, Only(2), [ONE.of(UINT).within(FloatBits)] => SAME;
    "packDouble2x32", &[DOUBLE], Only(2), [SAME.of(UINT).within(FloatBits)] => ONE;
    "unpackDouble2x32", &[DOUBLE], Only(2), [ONE.within(Exact)] => SAME.of(UINT);
    "length", REAL, UpToVectors, [SAME] => ONE;
    "distance dot", REAL, UpToVectors, [SAME, SAME] => ONE;
    "cross", REAL, Only(3), [SAME, SAME] => SAME;
    "reflect", REAL, UpToVectors, [SAME, SAME] => SAME;
    "faceforward", REAL, UpToVectors, [SAME, SAME, SAME] => SAME;
    "refract", &[FLOAT, DOUBLE], UpToVectors, [SAME, SAME, ONE.of(FLOAT).within(Unit)] => SAME;
    "matrixCompMult", REAL, Matrices, [SAME, SAME] => SAME;
    "outerProduct", REAL, Matrices, [slot(Shape::Column), slot(Shape::Row)] => SAME;
    "transpose", REAL, Matrices, [slot(Shape::Transposed)] => SAME;
    "determinant", REAL, Squares, [SAME] => ONE;
    "inverse", REAL, Squares, [SAME.within(Invertible)] => SAME;
    "lessThan lessThanEqual", NUMBER, Vectors, [SAME, SAME] => BOOLS;
    "greaterThan greaterThanEqual", NUMBER, Vectors, [SAME, SAME] => BOOLS;
    "equal notEqual", ALL, Vectors, [SAME, SAME] => BOOLS;
    "any all", &[BOOL], Vectors, [SAME] => ONE;
    "not", &[BOOL], Vectors, [SAME] => SAME;
    "uaddCarry usubBorrow", &[UINT], UpToVectors, [SAME, SAME, OUTPUT] => SAME;
    // These two return nothing; their result here is the type of what they write.
    "umulExtended", &[UINT], UpToVectors, [SAME, SAME, OUTPUT, OUTPUT] => OUTPUT;
    "imulExtended", &[INT], UpToVectors, [SAME, SAME, OUTPUT, OUTPUT] => OUTPUT;
    "bitfieldExtract", INTEGER, UpToVectors, [SAME, BIT, BIT] => SAME;
    "bitfieldInsert", INTEGER, UpToVectors, [SAME, SAME, BIT, BIT] => SAME;
    "bitfieldReverse", INTEGER, UpToVectors, [SAME] => SAME;
    "bitCount findLSB findMSB", INTEGER, UpToVectors, [SAME] => SAME.of(INT);
};
