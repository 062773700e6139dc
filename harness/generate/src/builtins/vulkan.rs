//! The builtins of Vulkan's extensions on sized types and integer dot products.

use super::Domain::*;
use super::Sizes::*;
use super::table::{BIT, EXACT, MODERATE, ONE, OUTPUT, SAME, families};
use super::{Family, Slot};
use crate::scalar::Scalar;
use crate::scalar::named::*;

const BITS: Slot = SAME.within(FloatBits);
const FACTOR: Slot = SAME.within(Factor);
const SIGNED_SUM: Slot = ONE.of(INT).within(Accumulator);
const UNSIGNED_SUM: Slot = ONE.of(UINT).within(Accumulator);
const UP_TO_INT: &[Scalar] = &[INT8, INT16, INT];
const UP_TO_UINT: &[Scalar] = &[UINT8, UINT16, UINT];
const NARROW: &[Scalar] = &[INT8, UINT8, INT16, UINT16];

pub(super) const FAMILIES: &[Family] = families! {
    "halfBitsToInt16 float16BitsToInt16", &[FLOAT16], UpToVectors, [EXACT] => SAME.of(INT16);
    "halfBitsToUint16 float16BitsToUint16", &[FLOAT16], UpToVectors, [EXACT] => SAME.of(UINT16);
    "int16BitsToHalf int16BitsToFloat16", &[FLOAT16], UpToVectors, [BITS.of(INT16)] => SAME;
    "uint16BitsToHalf uint16BitsToFloat16", &[FLOAT16], UpToVectors, [BITS.of(UINT16)] => SAME;
    "doubleBitsToInt64", &[DOUBLE], UpToVectors, [EXACT] => SAME.of(INT64);
    "doubleBitsToUint64", &[DOUBLE], UpToVectors, [EXACT] => SAME.of(UINT64);
    "int64BitsToDouble", &[DOUBLE], UpToVectors, [BITS.of(INT64)] => SAME;
    "uint64BitsToDouble", &[DOUBLE], UpToVectors, [BITS.of(UINT64)] => SAME;
    "packFloat2x16", &[FLOAT16], Only(2), [EXACT] => ONE.of(UINT);
    "unpackFloat2x16", &[FLOAT16], Only(2), [ONE.of(UINT).within(FloatBits)] => SAME;
    "frexp", &[FLOAT16], UpToVectors, [EXACT, OUTPUT.of(INT)] => SAME;
    "ldexp", &[FLOAT16], UpToVectors, [SAME, MODERATE.of(INT)] => SAME;
    "refract", &[FLOAT16], UpToVectors, [SAME, SAME, ONE.within(Unit)] => SAME;

    "pack16", &[INT8, UINT8], Only(2), [SAME] => ONE.packed();
    "pack32", &[INT8, UINT8], Only(4), [SAME] => ONE.packed();
    "pack32", &[INT16, UINT16], Only(2), [SAME] => ONE.packed();
    "pack64", &[INT16, UINT16], Only(4), [SAME] => ONE.packed();
    "pack64", &[INT, UINT], Only(2), [SAME] => ONE.packed();
    "packInt2x32", &[INT], Only(2), [SAME] => ONE.packed();
    "packUint2x32", &[UINT], Only(2), [SAME] => ONE.packed();
    "unpack8", &[INT8, UINT8], Only(2), [ONE.packed()] => SAME;
    "unpack8", &[INT8, UINT8], Only(4), [ONE.packed()] => SAME;
    "unpack16", &[INT16, UINT16], Only(2), [ONE.packed()] => SAME;
    "unpack16", &[INT16, UINT16], Only(4), [ONE.packed()] => SAME;
    "unpack32", &[INT, UINT], Only(2), [ONE.packed()] => SAME;
    "unpackInt2x32", &[INT], Only(2), [ONE.packed()] => SAME;
    "unpackUint2x32", &[UINT], Only(2), [ONE.packed()] => SAME;

    "bitfieldExtract", NARROW, UpToVectors, [SAME, BIT.signed(), BIT.signed()] => SAME;
    "bitfieldInsert", NARROW, UpToVectors, [SAME, SAME, BIT.signed(), BIT.signed()] => SAME;
    "bitfieldReverse", NARROW, UpToVectors, [SAME] => SAME;
    "bitCount findLSB findMSB", &[INT8, UINT8, INT16, UINT16, INT64, UINT64], UpToVectors,
        [SAME] => SAME.signed();

    "dotEXT", UP_TO_UINT, Vectors, [SAME, SAME] => ONE.of(UINT);
    "dotEXT", UP_TO_INT, Vectors, [SAME, SAME] => ONE.of(INT);
    "dotEXT", UP_TO_UINT, Vectors, [SAME, SAME.signed()] => ONE.of(INT);
    "dotEXT", UP_TO_UINT, Vectors, [SAME.signed(), SAME] => ONE.of(INT);
    "dotEXT", &[INT64, UINT64], Vectors, [SAME, SAME] => ONE;
    "dotEXT", &[UINT64], Vectors, [SAME, SAME.signed()] => ONE.signed();
    "dotEXT", &[UINT64], Vectors, [SAME.signed(), SAME] => ONE.signed();
    "dotAccSatEXT", UP_TO_UINT, Vectors, [FACTOR, FACTOR, UNSIGNED_SUM] => ONE.of(UINT);
    "dotAccSatEXT", UP_TO_INT, Vectors, [FACTOR, FACTOR, SIGNED_SUM] => ONE.of(INT);
    "dotAccSatEXT", UP_TO_UINT, Vectors, [FACTOR, FACTOR.signed(), SIGNED_SUM] => ONE.of(INT);
    "dotAccSatEXT", UP_TO_UINT, Vectors, [FACTOR.signed(), FACTOR, SIGNED_SUM] => ONE.of(INT);
    "dotAccSatEXT", &[INT64, UINT64], Vectors, [FACTOR, FACTOR, ONE.within(Accumulator)] => ONE;
    "dotAccSatEXT", &[UINT64], Vectors,
        [FACTOR, FACTOR.signed(), SIGNED_SUM.of(INT64)] => ONE.signed();
    "dotAccSatEXT", &[UINT64], Vectors,
        [FACTOR.signed(), FACTOR, SIGNED_SUM.of(INT64)] => ONE.signed();
    "dotPacked4x8EXT", &[INT, UINT], Only(1), [ONE, ONE] => ONE;
    "dotPacked4x8EXT", &[INT], Only(1), [ONE, ONE.of(UINT)] => ONE;
    "dotPacked4x8EXT", &[INT], Only(1), [ONE.of(UINT), ONE] => ONE;
    "dotPacked4x8AccSatEXT", &[INT, UINT], Only(1), [ONE, ONE, ONE.within(Accumulator)] => ONE;
    "dotPacked4x8AccSatEXT", &[INT], Only(1), [ONE, ONE.of(UINT), SIGNED_SUM] => ONE;
    "dotPacked4x8AccSatEXT", &[INT], Only(1), [ONE.of(UINT), ONE, SIGNED_SUM] => ONE;
};
