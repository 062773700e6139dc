//! Numbers of 8, 16 and 64 bits, and null initialisers.

use super::{check_vulkan, run, vulkan_program};

const WIDTHS: &str = "EXT_shader_explicit_arithmetic_types";

/// `Z` is an `int` 0. Each expression must give its value both when that is constant and when not.
#[track_caller]
fn folded_and_run(cases: &[(&str, i32)]) {
    for &(expression, expected) in cases {
        let [folded, computed] = ["0", "zero"].map(|zero| expression.replace('Z', zero));
        let body = format!("const int folded = int({folded}); put(folded); put(int({computed}));");
        assert_eq!(run(&vulkan_program(WIDTHS, "", &body)), [expected; 2], "{expression}");
    }
}

#[test]
fn arithmetic_wraps_and_rounds_at_its_own_width() {
    folded_and_run(&[
        ("int8_t(Z + 100) + int8_t(100)", -56),
        ("uint8_t(Z) - uint8_t(1)", 255),
        ("int16_t(Z + 300) * 300s", 24464),
        ("uint16_t(Z) + 65535us >> 4", 4095),
        ("(int64_t(Z - 1) << 40) >> 38l", -4),
        ("(uint64_t(Z) + 0xffffffffffffffffUL) / 0x1000000000000000UL", 15),
        ("float16_t(Z) + 2049.0hf", 2048),
        ("mix(float16_t(Z), 8.0hf, 0.25hf)", 2),
        ("length(f16vec2(Z + 3, 4))", 5),
        ("ldexp(float16_t(Z + 3), 2)", 12),
    ]);
}

#[test]
fn bit_functions_see_only_the_bits_of_their_operand() {
    folded_and_run(&[
        ("bitCount(int8_t(Z - 1))", 8),
        ("bitCount(i16vec2(Z, -2)).y", 15),
        ("bitCount(int64_t(Z - 1))", 64),
        ("findLSB(int16_t(Z))", -1),
        ("findLSB(uint64_t(Z))", -1),
        ("findLSB(uint64_t(Z + 6) << 40)", 41),
        ("findLSB(uint64_t(Z + 4) | 1ul << 40)", 2),
        ("findMSB(uint8_t(Z + 128))", 7),
        ("findMSB(int8_t(Z - 128))", 6),
        ("findMSB(int64_t(Z - 1))", -1),
        ("findMSB(int64_t(Z - 1) << 40)", 39),
        ("findMSB(int64_t(Z + 1) << 31)", 31),
        ("findMSB(uint64_t(Z - 1))", 63),
        ("bitfieldReverse(uint8_t(Z + 3))", 192),
        ("bitfieldReverse(int16_t(Z + 1))", -32768),
        ("bitfieldExtract(int8_t(Z + 0x60), int8_t(4), int8_t(3))", -2),
    ]);
}

#[test]
fn reinterpretations_put_the_first_component_lowest() {
    folded_and_run(&[
        ("pack32(u8vec4(Z + 1, 2, 3, 4))", 0x0403_0201),
        ("unpack8(Z + 0x7f80).x", -128),
        ("unpackUint2x32(uint64_t(Z + 5) << 32).y", 5),
        ("float16BitsToUint16(float16_t(Z + 1))", 0x3c00),
        ("doubleBitsToInt64(double(Z + 2)) >> 60", 4),
    ]);
}

#[test]
fn empty_braces_give_zeros() {
    let declarations = "struct S { int a; vec2 b[2]; }; const S none = {}; S global = {};";
    check_vulkan(
        "EXT_null_initializer",
        &[
            (declarations, "S s = {}; put(s.a); put(global.b[1].y); put(none.b[zero].x);", &[0; 3]),
            (declarations, "int sized[none.a + int(none.b[1].y) + 2]; put(sized.length());", &[2]),
            (
                declarations,
                "const vec2 o = vec2(0); put(none == S(0, vec2[](o, o))); put(S(1, none.b) == none);",
                &[1, 0],
            ),
            ("shared int counts[3] = {};", "put(counts[2]);", &[0]),
        ],
    );
}
