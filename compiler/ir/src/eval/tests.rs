//! Known values of every operation, and the table's laws checked on edge values.

mod widths;

use super::*;
use crate::{Properties, Scalar};

/// One case a line: `op operand, operand = result`. A value is a type (a kind letter and perhaps a width, then `x` and
/// the column count for a matrix) and its components; `?` is poison.
const CASES: &str = "
    neg i -2147483648 5 = i -2147483648 -5
    neg f 0 = f -0
    add u 0xffffffff 1, u 1 ? = u 0 ?
    add f 16777216 inf, f 1 -inf = f 16777216 NaN
    add d 16777216, d 1 = d 16777217
    sub fx2 1 2 3 4, fx2 4 3 2 1 = fx2 -3 -1 1 3
    mul i 65536 -3, i 65536 4 = i 0 -12
    div i -7 1 -2147483648, i 2 0 -1 = i -3 ? ?
    div u 0xffffffff 1, u 2 0 = u 0x7fffffff ?
    div f 1 -1 0, f 0 0 0 = f inf -inf NaN
    rem i 7 -7 7 7, i 4 4 -4 0 = i 3 ? ? ?
    rem u 0xffffffff 1, u 10 0 = u 5 ?
    mul_high i -1 -2147483648, i 1 -2147483648 = i -1 0x40000000
    mul_high u 0xffffffff, u 0xffffffff = u 0xfffffffe
    fma f 4097, f 4097, f -16785408 = f 1
    eq f 0 NaN, f -0 NaN = b 1 0
    ne f 0 NaN, f -0 NaN = b 0 1
    lt i -1 0, i 0 0 = b 1 0
    lt u 0xffffffff, u 0 = b 0
    le d 1 NaN 2, d 1 1 1 = b 1 0 0
    gt f 1 2, f 1 1 = b 0 1
    ge i 1 0, i 1 1 = b 1 0
    is_nan d NaN inf = b 1 0
    is_inf f NaN -inf = b 0 1
    not b 0 1 = b 1 0
    and b 1 1 0, b 1 0 ? = b 1 0 ?
    or b 0 1 1, b 0 0 ? = b 0 1 ?
    xor b 1 1, b 1 0 = b 0 1
    any b 0 0 1 = b 1
    any b 1 ? = b ?
    all b 1 1 0 = b 0
    select b 1 0 ?, i 1 ? 3, i ? 5 3 = i 1 5 ?
    bit_not i 0 = i -1
    bit_and u 12, u 10 = u 8
    bit_or u 12, u 10 = u 14
    bit_xor u 12, u 10 = u 6
    shl i 1 1 1, i 31 32 -1 = i -2147483648 ? ?
    shr i -8 1, u 2 32 = i -2 ?
    shr u 0x80000000, i 31 = u 1
    bitfield_extract i 0xf0 0x70, i 4, i 4 = i -1 7
    bitfield_extract u 0xf0, i 4, i 4 = u 15
    bitfield_extract i -5, i 0, i 32 = i -5
    bitfield_extract i -5, i 32, i 0 = i 0
    bitfield_extract u 1, i 1, i 32 = u ?
    bitfield_extract u 1, i -1, i 2 = u ?
    bitfield_insert u 0xffff, u 0x12, i 4, i 4 = u 0xff2f
    bitfield_insert u 1, u 7, i 0, i 32 = u 7
    bitfield_insert u 1, u 7, i 32, i 0 = u 1
    bitfield_insert u 1, u 7, i 4, i -1 = u ?
    bit_reverse u 3 = u 0xc0000000
    bit_count u 0xffffffff 5 = i 32 2
    find_lsb i 0 12 -2147483648 = i -1 2 31
    find_msb i 0 -1 -2 0x7fffffff = i -1 -1 0 30
    find_msb u 0 0xffffffff = i -1 31
    to_bool f -0 0.5 NaN = b 0 1 1
    to_int f -1.9 -2147483648 2147483648 NaN = i -1 -2147483648 ? ?
    to_int d 2147483647.9 -2147483649 = i 2147483647 ?
    to_int u 0xffffffff = i -1
    to_uint f 4294967040 4294967296 -1 -0 = u 4294967040 ? ? 0
    to_float u 0xffffffff = f 4294967296
    to_float d 1e300 0.1 = f inf 0.1
    to_float b 0 1 = f 0 1
    to_double i -16777217 = d -16777217
    bitcast_int f -0 = i -2147483648
    bitcast_uint f 1 = u 0x3f800000
    bitcast_float i 0x7f800000 = f inf
    min f 1 NaN 3, f 2 2 NaN = f 1 2 3
    min u 0xffffffff, u 1 = u 1
    max i -1, i 1 = i 1
    clamp i 5 -5 0, i 0 0 1, i 3 3 0 = i 3 0 ?
    clamp f 5 0.5 0, f 0 0 1, f 1 1 0 = f 1 0.5 ?
    abs i -3 -2147483648 = i 3 -2147483648
    sign f -3 -0 1e-40 = f -1 0 1
    floor f -0.5 1.5 = f -1 1
    ceil d -1.5 1.5 = d -1 2
    trunc f -1.5 1.5 = f -1 1
    round f 0.6 -1.4 = f 1 -1
    round_even f 0.5 1.5 2.5 -3.5 = f 0 2 2 -4
    fract f -0.25 3 = f 0.75 0
    ldexp f 3 0.5 1 0, i 2 128 128 129 = f 12 1.7014118e38 ? ?
    ldexp d 1 1, i -2147483648 2147483647 = d 0 ?
    frexp_significand f -12 0 inf = f -0.75 0 ?
    frexp_exponent d -12 0 NaN = i 4 0 ?
    sqrt d 2.25 0 -1 = d 1.5 0 ?
    inverse_sqrt f 4 0 = f 0.5 ?
    exp f 0 2 = f 1 7.389056
    exp2 f -3 128 = f 0.125 inf
    log f 1 2 0 = f 0 0.6931472 ?
    log2 f 8 -1 = f 3 ?
    pow f 2 0 0 -2, f 3 2 0 2 = f 8 0 ? ?
    sin f 1 = f 0.84147096
    cos f 1 = f 0.5403023
    tan f 1 = f 1.5574077
    asin f 1 1.1 = f 1.5707964 ?
    acos f 1 -1.1 = f 0 ?
    atan f 1 = f 0.7853982
    atan2 f 1 0 0, f 0 1 0 = f 1.5707964 0 ?
    sinh f 1 = f 1.1752012
    cosh f 0 0.6931472 = f 1 1.25
    tanh f 0 100 = f 0 1
    asinh f 0.75 = f 0.6931472
    acosh f 1 0.5 = f 0 ?
    atanh f 0 1 = f 0 ?
    pack_unorm_2x16 f 0.25 2 = u 0xffff4000
    pack_snorm_2x16 f -2 0.25 = u 0x20008001
    pack_unorm_4x8 f -1 0.2 1 0 = u 0x00ff3300
    pack_snorm_4x8 f -1 1 0 ? = u ?
    pack_half_2x16 f 1 -65536 = u 0xfc003c00
    pack_double_2x32 u 1 0x3ff00000 = d 1.0000000000000002
    unpack_unorm_2x16 u 0xffff0000 = f 0 1
    unpack_snorm_2x16 u 0x7fff8000 = f -1 1
    unpack_unorm_4x8 u 0x00ff3300 = f 0 0.2 1 0
    unpack_snorm_4x8 u 0x007f8180 = f -1 -1 1 0
    unpack_half_2x16 u 0x0001c000 = f -2 5.9604645e-8
    unpack_double_2x32 d -2 = u 0 0xc0000000
    add i8 127 -128, i8 1 -1 = i8 -128 127
    mul u16 256 255, u16 256 257 = u16 0 65535
    sub u64 0, u64 1 = u64 0xffffffffffffffff
    div i64 -9223372036854775808 -7, i64 -1 2 = i64 ? -3
    div i8 -128, i8 -1 = i8 ?
    rem u64 0xffffffffffffffff, u64 10 = u64 5
    lt i16 -1, i16 0 = b 1
    lt u8 255, u8 0 = b 0
    shl u8 129 1 1, i64 1 8 4294967296 = u8 2 ? ?
    shl i64 1 1 1, i8 63 64 -1 = i64 -9223372036854775808 ? ?
    shr i16 -32768, u 15 = i16 -1
    abs i8 -128 -5 = i8 -128 5
    to_int8 i 383 -129 = i8 127 127
    to_int8 f -128.9 128 = i8 -128 ?
    to_uint8 f16 255.5 256 -0.5 -1 = u8 255 ? 0 ?
    to_int16 u8 255 = i16 255
    to_uint16 i8 -1 = u16 65535
    to_int i16 -2 = i -2
    to_uint u64 0x100000005 = u 5
    to_int64 u 0xffffffff = i64 4294967295
    to_int64 d -9223372036854775808 9223372036854775808 NaN = i64 -9223372036854775808 ? ?
    to_uint64 i -1 = u64 0xffffffffffffffff
    to_uint64 d 18446744073709549568 18446744073709551616 = u64 18446744073709549568 ?
    to_uint64 b 0 1 = u64 0 1
    to_bool u64 0x100000000 0 = b 1 0
    to_float u64 0x8000008000000001 = f 9.223373e18
    to_float f16 0x0001 = f 5.9604645e-8
    to_float16 i 2049 2051 65519 65520 = f16 2048 2052 65504 inf
    to_float16 d 1.0004882812500002 1.00048828125 NaN = f16 0x3c01 1 0x7e00
    to_float16 b 1 = f16 1
    add f16 2048 2048 65504, f16 1 3 16 = f16 2048 2052 inf
    div f16 1 0, f16 3 0 = f16 0x3555 0x7e00
    fma f16 65, f16 65, f16 -4224 = f16 1
    sqrt f16 2 -1 = f16 0x3da8 ?
    exp f16 1 12 = f16 0x4170 inf
    lt f16 -1 NaN, f16 0 0 = b 1 0
    ldexp f16 0.5 1 1, i 16 16 -24 = f16 32768 ? 0x0001
    frexp_exponent f16 0x0001 = i -23
    dot f16 2048 1 1, f16 1 1 1 = f16 2048
    dot f 1 2 3, f 4 5 6 = f 32
    matrix_times_vector fx2 1 2 3 4 5 ?, f 1 10 = f 41 52 ?
    vector_times_matrix f 1 10 100, fx2 1 2 3 4 5 6 = f 321 654
    matrix_times_matrix dx3 1 2 3 4 5 6, dx2 1 0 0 0 1 10 = dx2 1 2 53 64
    transpose fx2 1 2 3 4 5 6 = fx3 1 4 2 5 3 6
";

fn lane(kind: Scalar, text: &str) -> Lane {
    match (kind, text.strip_prefix("0x")) {
        _ if text == "?" => Lane::POISON,
        (Scalar::FLOAT, _) => text.parse::<f32>().unwrap().into(),
        (Scalar::DOUBLE, _) => text.parse::<f64>().unwrap().into(),
        (_, Some(digits)) => Lane::from_bits(u64::from_str_radix(digits, 16).unwrap()),
        (Scalar::FLOAT16, None) => half::f16::from_f32(text.parse().unwrap()).into(),
        (_, None) => {
            Lane::from_bits(text.parse::<i128>().unwrap() as u64 & u64::MAX >> (64 - kind.bits()))
        }
    }
}

fn value(text: &str) -> Lanes {
    let (ty, components) = text.split_once(' ').unwrap();
    let (letter, columns) = ty.split_once('x').unwrap_or((ty, "1"));
    let prefix = if letter == "f" { "" } else { letter };
    let kind = Scalar::ALL.into_iter().find(|kind| kind.prefix() == prefix).unwrap();
    let components: Vec<_> = components.split(' ').map(|text| lane(kind, text)).collect();
    let columns: u8 = columns.parse().unwrap();
    let ty = Numeric::matrix(kind, columns, components.len() as u8 / columns);
    Lanes::new(ty, &components).unwrap()
}

fn call(text: &str) -> (Op, Option<Lanes>) {
    let (name, operands) = text.split_once(' ').unwrap();
    let op = Op::from_name(name).unwrap();
    (op, op.evaluate(&operands.split(", ").map(value).collect::<Vec<_>>()))
}

#[test]
fn every_operation_gives_its_known_values() {
    let mut untested = Op::ALL.to_vec();
    for case in CASES.trim().lines() {
        let (text, expected) = case.trim().split_once(" = ").unwrap();
        let (op, actual) = call(text);
        assert_eq!(actual, Some(value(expected)), "{case}");
        untested.retain(|&other| other != op);
    }
    assert_eq!(untested, []);
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    for case in [
        "add i 1",
        "add i 1, i 1, i 1, i 1, i 1",
        "add i 1, u 1",
        "add b 1, b 1",
        "mul f 1 2, f 1",
        "rem f 1, f 1",
        "lt b 1, b 0",
        "eq fx2 1 2 3 4, fx2 1 2 3 4",
        "any b 1",
        "select b 1, i 1 2, i 1 2",
        "shl i 1 2, i 1",
        "bitfield_extract u 1, u 0, u 1",
        "to_int i 1",
        "to_int fx2 1 2 3 4",
        "bitcast_int d 1",
        "abs u 1",
        "ldexp f 1, u 1",
        "sin d 1",
        "pack_half_2x16 f 1 2 3",
        "matrix_times_vector fx2 1 2 3 4 5 6, f 1 2 3",
        "vector_times_matrix d 1 2, fx2 1 2 3 4",
        "transpose f 1 2",
    ] {
        assert_eq!(call(case).1, None, "{case}");
    }
}

fn edge_values(kind: Scalar) -> Vec<Lane> {
    let text = match kind {
        Scalar::BOOL => "0 1 ?",
        Scalar::Int(width) | Scalar::Uint(width) => {
            let (bits, middle) = (width.bits(), 1_u64 << (width.bits() - 1));
            &format!("0 1 -1 {bits} {} {middle} ?", middle - 1)
        }
        Scalar::FLOAT16 => "0 -1.5 1e-7 6e4 inf NaN ?",
        Scalar::FLOAT | Scalar::DOUBLE => "0 -1.5 1e-40 3e38 inf NaN ?",
    };
    text.split(' ').map(|text| lane(kind, text)).collect()
}

/// Every way to take one item from each list.
fn combinations<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![vec![]], |prefixes, list| {
        let extend = |prefix: &Vec<T>, item: &T| [prefix, std::slice::from_ref(item)].concat();
        prefixes.iter().flat_map(|prefix| list.iter().map(|item| extend(prefix, item))).collect()
    })
}

fn splat(ty: Numeric, lane: Lane) -> Lanes {
    Lanes::from_fn(ty, |_| lane)
}

#[test]
fn whatever_has_a_type_has_a_value_and_spreads_poison() {
    let shapes = |kind| [(1, 1), (1, 2), (2, 2)].map(|(c, r)| Numeric::matrix(kind, c, r));
    let mut types: Vec<_> = Scalar::ALL.into_iter().flat_map(shapes).collect();
    types.push(Numeric::vector(Scalar::FLOAT, 4));
    for &op in Op::ALL {
        let mut signatures = combinations(&vec![types.clone(); op.arity()]);
        signatures.retain(|signature| op.result_type(signature).is_some());
        assert!(!signatures.is_empty(), "{op:?}");
        for signature in signatures {
            let has_kernel = kernel(op, signature[0].kind).is_some();
            assert_eq!(has_kernel, op.properties().contains(Properties::COMPONENTWISE), "{op:?}");
            let values =
                |&ty: &Numeric| edge_values(ty.kind).into_iter().map(|v| splat(ty, v)).collect();
            for operands in combinations(&signature.iter().map(values).collect::<Vec<_>>()) {
                let result = op.evaluate(&operands).unwrap();
                assert_eq!(Some(result.ty()), op.result_type(&signature));
                let poisoned = op != Op::Select && operands.iter().any(|v| v[0].is_poison());
                assert!(!poisoned || result[0].is_poison(), "{op:?} {operands:?}");
            }
        }
    }
}

#[test]
fn the_stated_laws_hold() {
    for (&op, kind) in Op::ALL.iter().flat_map(|op| Scalar::ALL.map(|kind| (op, kind))) {
        let ty = Numeric::vector(kind, 2);
        if op.result_type(&[ty, ty]).is_none() {
            continue;
        }
        let has = |law| op.properties().contains(law);
        let apply = |a, b| op.evaluate(&[a, b]).unwrap();
        for lanes in combinations(&vec![edge_values(kind); 3]) {
            let [a, b, c] = [0, 1, 2].map(|index| splat(ty, lanes[index]));
            if has(Properties::COMMUTATIVE) {
                assert_eq!(apply(a, b), apply(b, a), "{op:?}");
            }
            if has(Properties::ASSOCIATIVE) && !kind.is_floating() {
                assert_eq!(apply(apply(a, b), c), apply(a, apply(b, c)), "{op:?}");
            }
            if has(Properties::IDEMPOTENT) {
                assert_eq!(apply(a, a), a, "{op:?}");
            }
        }
    }
}
