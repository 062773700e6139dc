//! Rounding to halves, reinterpretation and integer dot products.

use super::value;
use crate::{DeviceFunction, FloatWidth, Lane, Opcode};

#[test]
fn every_half_takes_the_doubles_up_to_the_midpoints_beside_it() {
    let rounded = |value: f64| Lane::from_real(value, FloatWidth::W16).bits().unwrap();
    let exact = |bits: u64| match (bits >> 10, (bits & 0x3ff) as f64) {
        (0, fraction) => fraction * 2_f64.powi(-24),
        (exponent, fraction) => (1024.0 + fraction) * 2_f64.powi(exponent as i32 - 25),
    };
    for low in 0..0x7c00 {
        let middle = f64::midpoint(exact(low), exact(low + 1));
        let around = [exact(low), middle.next_down(), middle, middle.next_up()];
        let expected = [low, low, low + low % 2, low + 1];
        assert_eq!(around.map(rounded), expected);
        assert_eq!(around.map(|it| rounded(-it)), expected.map(|it| it | 0x8000));
    }
    assert_eq!([f64::MAX, f64::INFINITY, 5e-324].map(rounded), [0x7c00, 0x7c00, 0]);
}

#[test]
fn bits_keep_their_order_and_their_poison() {
    for (from, to) in [
        ("u8 1 2 3 4", "u 0x04030201"),
        ("i64 -2", "i16 -2 -1 -1 -1"),
        ("f16 1 -2", "u 0xc0003c00"),
        ("u 1 0x3ff00000", "d 1.0000000000000002"),
        ("u16 1 2 ? ?", "u 0x20001 ?"),
        ("f16 1 2 0", "i16 0x3c00 0x4000 0"),
    ] {
        let (from, to) = (value(from), value(to));
        assert_eq!(from.reinterpret(to.ty()), Some(to));
        assert_eq!(to.reinterpret(from.ty()), Some(from));
    }
    assert_eq!(value("u16 1 ?").reinterpret(value("u 0").ty()), Some(value("u ?")));
    for (from, to) in [("u 1", "u64 1"), ("b 1", "u 1"), ("fx2 1 2 3 4", "u 1 2 3 4")] {
        assert_eq!(value(from).reinterpret(value(to).ty()), None);
    }
}

#[test]
fn a_dot_product_wraps_and_only_its_accumulation_saturates() {
    for case in [
        "dotEXT i8 -128 127, u8 255 255 = i -255",
        "dotEXT u 0x80000000 3, u 2 4 = u 12",
        "dotEXT u64 0xffffffffffffffff 0xffffffffffffffff, u64 0xffffffffffffffff 0xffffffffffffffff = u64 2",
        "dotEXT i 1 ?, i 1 0 = i ?",
        "dotPacked4x8EXT i 0x01ff0080, u 0x02ff0001 = i -381",
        "dotAccSatEXT i 2 3, i 4 5, i 2147483640 = i 2147483647",
        "dotAccSatEXT i16 -2 0, u16 4 5, i -2147483647 = i -2147483648",
        "dotAccSatEXT u 65536 0, u 65536 0, u 0 = u ?",
        "dotAccSatEXT u64 2 0, u64 4 0, u64 0xfffffffffffffffe = u64 0xffffffffffffffff",
        "dotPacked4x8AccSatEXT u 0xff, u 0xff, u 1 = u 65026",
    ] {
        let (call, expected) = case.split_once(" = ").unwrap();
        let ((name, operands), expected) = (call.split_once(' ').unwrap(), value(expected));
        let opcode = Opcode::Device(DeviceFunction::from_name(name).unwrap());
        let operands: Vec<_> = operands.split(", ").map(value).collect();
        assert_eq!(opcode.evaluate(&operands, expected.ty()), Some(expected), "{case}");
    }
}
