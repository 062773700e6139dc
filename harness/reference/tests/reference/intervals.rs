//! Whatever the host computes, however it groups and fuses the operations, lies in the interval.

use std::f64::consts::PI;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use shakedown_reference::Value;
use shakedown_reference::{Ending, ExactValue, HazardCause, Reason};
use shakedown_syntax::Environment;

use crate::{Fixture, int, shader};

type Host = fn(f32, f32, f32) -> f32;

fn wide(number: f32) -> f64 {
    number.into()
}

fn flush(number: f32) -> f32 {
    if number.is_normal() { number } else { 0.0 }
}

/// `number` rounded towards zero instead of to the nearest float.
fn chop(number: f64) -> f32 {
    let nearest = number as f32;
    if wide(nearest).abs() > number.abs() { f32::from_bits(nearest.to_bits() - 1) } else { nearest }
}

/// Small integers, dyadic fractions, ordinary numbers and all finite bit patterns.
fn number() -> impl Strategy<Value = f32> {
    use proptest::num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL};
    prop_oneof![
        (-4..=4_i8).prop_map(f32::from),
        (any::<i16>(), -12..12).prop_map(|(digits, power)| libm::ldexpf(digits.into(), power)),
        -1.0..1.0_f32,
        -20.0..20.0_f32,
        POSITIVE | NEGATIVE | NORMAL | SUBNORMAL,
    ]
}

/// Tries each way of computing each expression. A tenth of the results at least must be narrow, or
/// intervals without bounds would pass.
fn check(api: Environment, cases: &[(&str, &[Host])]) {
    let width = if api == Environment::Vulkan { 0.02 } else { 0.05 };
    const SAMPLES: usize = 1500;
    let mut runner = TestRunner::deterministic();
    let inputs = [number(), number(), number()];
    let samples: Vec<[f32; 3]> =
        (0..SAMPLES).map(|_| inputs.new_tree(&mut runner).expect("no filter").current()).collect();
    for &(expression, hosts) in cases {
        let source = format!(
            "uniform vec3 v;\nvoid main() {{ float a = v.x, b = v.y, c = v.z; f = {expression}; }}"
        );
        let mut fixture = Fixture::new(&source);
        let mut narrow = 0;
        for &[a, b, c] in &samples {
            let values = [a, b, c].map(ExactValue::float);
            fixture.program.set_uniform(&mut fixture.resources, "v", 0, &values).expect("a vec3");
            assert_eq!(fixture.run_for(api).ending, Ending::Finished);
            let Value::Float(float) = fixture.float() else { continue };
            let (low, high) = float.bounds();
            narrow += usize::from(high - low <= width * high.abs());
            for (index, host) in hosts.iter().enumerate() {
                for actual in [host(a, b, c), flush(host(flush(a), flush(b), flush(c)))] {
                    assert!(
                        float.contains(actual.into()),
                        "{expression} of {a:e}, {b:e}, {c:e} is {actual:e} by way {index}, \
                         outside {low:e}..{high:e}"
                    );
                }
            }
        }
        assert!(narrow > SAMPLES / 10, "{expression} was narrow only {narrow} times");
    }
}

#[test]
fn arithmetic_may_be_regrouped_and_fused() {
    #[rustfmt::skip]
    check(Environment::OpenGl, &[
        ("a + b", &[|a, b, _| a + b, |a, b, _| chop(wide(a) + wide(b))]),
        ("a * b", &[|a, b, _| a * b, |a, b, _| chop(wide(a) * wide(b))]),
        ("a + b - c", &[|a, b, c| a + b - c, |a, b, c| a + (b - c), |a, b, c| a - c + b,
            |a, b, c| chop(wide(chop(wide(a) + wide(b))) - wide(c))]),
        ("(a + b) - a", &[|a, b, _| (a + b) - a, |_, b, _| b]),
        ("a * b * c", &[|a, b, c| a * b * c, |a, b, c| a * (b * c), |a, b, c| flush(a * c) * b]),
        ("a * b + c", &[|a, b, c| a * b + c, libm::fmaf, |a, b, c| flush(a * b) + c]),
        ("fma(a, b, c)", &[|a, b, c| a * b + c, libm::fmaf]),
        ("(a - b) * c", &[|a, b, c| (a - b) * c, |a, b, c| a * c - b * c,
            |a, b, c| libm::fmaf(a, c, -(b * c))]),
        ("a * c + b * c", &[|a, b, c| (a + b) * c, |a, b, c| libm::fmaf(a, c, b * c)]),
        ("a * b + b * c + c * a", &[|a, b, c| b * (a + c) + c * a,
            |a, b, c| chop(wide(chop(wide(chop(wide(a) * wide(b))) + wide(chop(wide(b) * wide(c)))))
                + wide(chop(wide(c) * wide(a))))]),
        ("a * a + b * b", &[|a, b, _| flush(a * a) + b * b, |a, b, _| libm::fmaf(a, a, b * b)]),
        ("(a -= b, a * a)", &[|a, b, _| (a - b) * (a - b), |a, b, _| libm::fmaf(a, a - b, -b * (a - b))]),
        ("(a -= b, dot(a, a))", &[|a, b, _| (a - b) * (a - b)]),
        ("a / b", &[|a, b, _| a / b, |a, b, _| a * (1.0 / b)]),
        ("(a + b) / c", &[|a, b, c| (a + b) / c, |a, b, c| a / c + b / c]),
        ("mix(a, b, c)", &[|a, b, c| a * (1.0 - c) + b * c, |a, b, c| a + c * (b - a)]),
        ("float(double(a) * double(b) + double(c))",
            &[|a, b, c| (wide(a) * wide(b) + wide(c)) as f32]),
    ]);
}

#[test]
fn builtins_hold_the_true_result() {
    [Environment::OpenGl, Environment::Vulkan].into_iter().for_each(check_builtins);
}

fn check_builtins(api: Environment) {
    #[rustfmt::skip]
    check(api, &[
        ("sin(a)", &[|a, _, _| libm::sinf(a)]),
        ("cos(a * b)", &[|a, b, _| libm::cosf(a * b)]),
        ("tan(a)", &[|a, _, _| libm::tanf(a)]),
        ("asin(a)", &[|a, _, _| libm::asinf(a)]),
        ("acos(a)", &[|a, _, _| libm::acosf(a)]),
        ("atan(a)", &[|a, _, _| libm::atanf(a)]),
        ("atan(a, b)", &[|a, b, _| libm::atan2f(a, b)]),
        ("sinh(a)", &[|a, _, _| libm::sinhf(a)]),
        ("cosh(a)", &[|a, _, _| libm::coshf(a)]),
        ("tanh(a)", &[|a, _, _| libm::tanhf(a)]),
        ("asinh(a)", &[|a, _, _| libm::asinhf(a)]),
        ("acosh(a)", &[|a, _, _| libm::acoshf(a)]),
        ("atanh(a)", &[|a, _, _| libm::atanhf(a)]),
        ("radians(a) + degrees(b)", &[|a, b, _| a.to_radians() + b.to_degrees()]),
        ("exp(a)", &[|a, _, _| libm::expf(a)]),
        ("exp2(a)", &[|a, _, _| libm::exp2f(a)]),
        ("log(a)", &[|a, _, _| libm::logf(a)]),
        ("log2(a)", &[|a, _, _| libm::log2f(a)]),
        ("pow(a, b)", &[|a, b, _| libm::powf(a, b), |a, b, _| libm::exp2f(b * libm::log2f(a))]),
        ("pow(max(a * b + c, 0.0), abs(b))", &[|a, b, c| libm::powf((a * b + c).max(0.0), b.abs())]),
        ("sqrt(a)", &[|a, _, _| a.sqrt()]),
        ("inversesqrt(a)", &[|a, _, _| 1.0 / a.sqrt()]),
        ("floor(a * b) + ceil(c)", &[|a, b, c| (a * b).floor() + c.ceil()]),
        ("round(a * b)", &[|a, b, _| (a * b).round(), |a, b, _| (a * b).round_ties_even()]),
        ("fract(a * b)", &[|a, b, _| a * b - (a * b).floor()]),
        ("mod(a, b)", &[|a, b, _| a - b * (a / b).floor(), |a, b, _| a - b * (a * (1.0 / b)).floor()]),
        ("max(abs(a - b), min(a * b, c))", &[|a, b, c| (a - b).abs().max((a * b).min(c))]),
        ("smoothstep(a, b, c)", &[|a, b, c| {
            let t = ((c - a) / (b - a)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }]),
        ("length(vec3(a, b, c))", &[|a, b, c| (a * a + b * b + c * c).sqrt()]),
        ("distance(a, b)", &[|a, b, _| (a - b).abs()]),
        ("normalize(vec2(a, b)).x", &[|a, b, _| a / libm::hypotf(a, b)]),
        ("inverse(mat2(a, b, c, 1.0))[0][1]", &[|a, b, c| -b / (a - b * c)]),
    ]);
}

fn bounds(version: &str, source: &str) -> (f64, f64) {
    let mut fixture = Fixture::with_header(version, 1, &shader(source));
    let Value::Float(float) = fixture.run_cleanly().float() else { panic!("{source}") };
    float.bounds()
}

#[test]
fn intervals_cover_what_a_compiler_may_do_and_little_more() {
    let ulp = wide(f32::EPSILON);
    // Each has two values that must be inside, and the greatest width.
    let cases = [
        ("float x = f + 1e8; x -= 1e8; f = x + 1.0;", [0.0, 1.0], 200.0),
        ("f = 1.1 - 1.0;", [wide(1.1) - 1.0, 0.1], 4.0 * ulp),
        ("f = 3556050.8 - 3556050.0;", [0.75, 0.8], 1.0),
        ("f = 1234.125 - 1234.0;", [0.125, 0.125], 0.0),
        ("f = (f + 6.0) / 2.0;", [3.0 - 4.0 * ulp, 3.0 + 4.0 * ulp], 30.0 * ulp),
        ("f = float(i + 16777217);", [16_777_216.0, 16_777_218.0], 2.0),
        ("f = f + 1e-40;", [0.0, 1e-40], 2e-38),
        ("f = mod(f + 6.0, 3.0);", [0.0, 3.0], 3.1),
        ("f = atan(f, -1.0);", [-PI, PI], 6.4),
        ("for (int n = 0; n < 999; n++) f = f * 0.5 + f * 0.25 + 0.1;", [0.4, 0.4], 0.001),
    ];
    for (source, inside, width) in cases {
        let (low, high) = bounds("450", source);
        let fits = inside.iter().all(|value| (low..=high).contains(value)) && high - low <= width;
        assert!(fits, "{source}: {low:e}..{high:e}");
    }
}

#[test]
fn open_values_keep_the_range_of_their_operation() {
    let start = "float any = sin(f + 1e9), large = any * 43758.5453; bool open = any < 0.0;";
    let (unit, fraction) = ((-1.0, 1.0), (0.0, 1.0));
    for (expression, (least, greatest)) in [
        ("any", unit),
        ("cos(large)", unit),
        ("fract(large)", fraction),
        ("fract(large * 1e20)", fraction),
        ("modf(large, any)", unit),
        ("mod(large, 5.0)", (0.0, 5.0)),
        ("clamp(large, 2.0, 3.0)", (2.0, 3.0)),
        ("smoothstep(0.0, 1.0, large)", fraction),
        ("step(0.0, large)", fraction),
        ("sign(large)", unit),
        ("normalize(vec2(large, 1.0)).x", unit),
        ("tanh(any * 9.0)", unit),
        ("atan(large)", (-PI / 2.0, PI / 2.0)),
        ("mix(4.0, 5.0, fract(large))", (4.0, 5.0)),
        ("mix(4.0, 5.0, open)", (4.0, 5.0)),
        ("float(open)", fraction),
        ("clamp(float(int(large)), 2.0, 3.0)", (2.0, 3.0)),
        ("unpackUnorm4x8(floatBitsToUint(any)).y", fraction),
        ("faceforward(2.0, any, 1.0)", (-2.0, 2.0)),
    ] {
        let (low, high) = bounds("450", &format!("{start} f = {expression};"));
        let is_tight = least - low < 0.1 && high - greatest < 0.1;
        assert!(low <= least && greatest <= high && is_tight, "{expression}: {low}..{high}");
    }
    assert_eq!(bounds("450", &format!("{start} f = fract(large);")), fraction);
}

#[test]
fn what_cannot_be_negative_is_in_the_domain_of_a_root() {
    let start = "float noise = fract(sin(f + 1e9) * 43758.5), signed = noise - 0.5;
        float wave = sin(f), lit = max(wave, 0.0); vec2 v = vec2(signed, wave);";
    for (expression, greatest) in [
        ("sqrt(wave * wave)", 0.009),
        ("sqrt(dot(v, v))", 0.501),
        ("sqrt(noise * 0.3 * noise + lit * 0.1)", 0.55),
        ("pow(noise, 2.2)", 1.001),
        ("pow(lit, 2.0)", 0.0001),
        ("pow(1.0 - min(cos(f), 1.0), 5.0)", 1e-10),
        ("pow(pow(lit, 64.0) * 0.3 * 0.7, 0.5)", 1e-18),
        ("sqrt(smoothstep(0.0, 2.0, noise))", 0.708),
    ] {
        let (low, high) = bounds("450", &format!("{start} f = {expression};"));
        assert!(low == 0.0 && high > 0.0 && high < greatest, "{expression}: {low:e}..{high:e}");
    }
    for expression in [
        "sqrt(wave * lit)",
        "sqrt(noise * 0.3 - lit * 0.1)",
        "sqrt(signed * signed)",
        "pow(wave, 2.0)",
        "pow(-lit, 2.0)",
        "pow(lit, f)",
    ] {
        let mut fixture = Fixture::new(&shader(&format!("{start} f = {expression};")));
        let Value::Unknown(doubt) = fixture.run_cleanly().float() else { panic!("{expression}") };
        assert_eq!(doubt.reason, Reason::Possibly(HazardCause::Domain), "{expression}");
    }
}

#[test]
fn a_power_that_underflows_need_not_be_zero() {
    let least = f32::MIN_POSITIVE.into();
    assert_eq!(bounds("450", "f = pow(f + 1e-10, 128.0);"), (0.0, least));
}

#[test]
fn a_power_whose_base_may_be_zero_need_not_overflow() {
    let source = "f = pow(fract(sin(f + 1e9) * 43758.5) * 1024.0, 20.0);";
    let mut fixture = Fixture::new(&shader(source));
    let Value::Unknown(doubt) = fixture.run_cleanly().float() else { panic!() };
    assert_eq!(doubt.reason, Reason::Possibly(HazardCause::Overflow));
}

#[test]
fn a_root_of_zero_is_exact_only_with_infinities() {
    for (api, exponent, greatest) in [
        (Environment::OpenGl, 0.25, 0.0..=0.0),
        (Environment::Vulkan, 0.25, 3e-10..=4e-10),
        (Environment::Vulkan, 1.0, 0.0..=0.0),
    ] {
        let mut fixture = Fixture::new(&shader(&format!("f = pow(f, {exponent:?});")));
        fixture.run_for(api);
        let (low, high) = fixture.float().bounds().unwrap();
        assert!(low == 0.0 && greatest.contains(&high), "{api:?} {exponent}: {high:e}");
    }
}

#[test]
fn a_highlight_at_medium_precision_keeps_a_digit() {
    let source = "mediump vec3 n = vec3(f, 0.6, 0.8), l = vec3(0.36, 0.48, 0.8), v = l.zyx;
        f = dot(reflect(-l, n), v);";
    let (low, high) = bounds("310 es", source);
    assert!(low < 0.269 && 0.269 < high && high - low < 0.07, "{low}..{high}");
}

#[test]
fn a_value_that_may_be_a_nan_has_no_range() {
    let mut fixture = Fixture::new(&shader("f = clamp(sqrt(sin(f)), 0.0, 1.0);"));
    assert!(matches!(fixture.run_cleanly().float(), Value::Unknown(_)));
}

#[test]
fn an_interval_names_the_expression_that_caused_it() {
    for (source, origin, reason) in [
        ("f = fract(sin(third) * 4e4) + third;", "sin(third)", Reason::GenerousBound),
        ("f = vec2(vec2(cos(f), third) * 3.0).y;", "(f + 1.0) / 3.0", Reason::Inexact),
        ("f = 2.0 * (third - 0.333);", "third - 0.333", Reason::Inexact),
        ("f = float(floatBitsToInt(third) & 1);", "floatBitsToInt(third)", Reason::Bits),
        ("f = float(atan(f) > 0.0);", "atan(f)", Reason::GenerousBound),
    ] {
        let mut fixture =
            Fixture::new(&shader(&format!("float third = (f + 1.0) / 3.0; {source}")));
        let Value::Float(float) = fixture.run_cleanly().float() else { panic!("{source}") };
        assert_eq!((fixture.source(float.origin().span), float.origin().reason), (origin, reason));
    }
}

#[test]
fn noise_is_zero_only_from_4_40() {
    assert_eq!(bounds("440", "f = noise1(f);"), (0.0, 0.0));
    assert_eq!(bounds("430", "f = noise2(f).y;"), (-1.0, 1.0));
}

#[test]
fn reduced_precision_widens_only_in_es() {
    let source = "mediump float m = f + 1.001; lowp float l = f + 0.3; f = ";
    let step = 1.0 / 1024.0;
    assert_eq!(bounds("450", &format!("{source} m;")), (wide(1.001), wide(1.001)));
    assert_eq!(bounds("310 es", &format!("{source} m;")), (1.0 + step, 1.0 + 2.0 * step));
    assert_eq!(bounds("310 es", &format!("{source} l;")), (76.0 / 256.0, 77.0 / 256.0));
}

#[test]
fn an_open_result_is_unknown_until_it_decides_something() {
    let cases = [
        ("int(third * 3.0 < 1.0)", Reason::Comparison),
        ("int(vec2(third * 3.0) == vec2(1.0))", Reason::Comparison),
        ("int(f + 1e8 - 1e8 < 1.0)", Reason::Comparison),
        ("int(third * 3.0)", Reason::Rounding),
        ("int(33554435.0)", Reason::Rounding),
        ("int(double(1.9) < 1.9lf)", Reason::Comparison),
        ("int(dvec2(f, 1.9).y < 1.9lf)", Reason::Comparison),
        ("int(dmat2(mat2(1.9))[0].x < 1.9lf)", Reason::Comparison),
        ("int(1.9 < 1.9lf)", Reason::Comparison),
        ("int(packHalf2x16(vec2(third)))", Reason::Rounding),
        ("floatBitsToInt(third)", Reason::Bits),
        ("floatBitsToInt(f)", Reason::Bits),
        ("int(sqrt(third * 3.0 - 1.0))", Reason::Possibly(HazardCause::Domain)),
        ("int(1e-30 * third * 1e30 * 1e30 * 1e-30)", Reason::Possibly(HazardCause::Overflow)),
        ("int(f * 7.5 * 3e38)", Reason::Possibly(HazardCause::Overflow)),
        ("int(sin(f + 1e9))", Reason::GenerousBound),
        ("int(1e-39lf / (double(f) + 1e-40lf))", Reason::NoPrecision),
        ("int(1e41lf / (double(f) + 1e40lf))", Reason::NoPrecision),
    ];
    for (expression, reason) in cases {
        let source = format!("float third = (f + 1.0) / 3.0; i = 2 * {expression} + 1;");
        let mut fixture = Fixture::new(&shader(&source));
        let Value::Unknown(doubt) = fixture.run_cleanly().int() else { panic!("{expression}") };
        assert_eq!(doubt.reason, reason, "{expression}");
        for decision in ["if (i > 0) f = 1.0;", "list[i & 1] = 1;", "switch (i) { case 1: break; }"]
        {
            let ending = Fixture::new(&shader(&format!("{source} {decision}"))).run().ending;
            assert_eq!(ending, Ending::Inconclusive(doubt), "{expression} {decision}");
        }
    }
}

#[test]
fn one_certain_component_decides_a_vector() {
    let source = "vec2 v = vec2((f + 3.0) / 3.0, 5.0);
        i = int(v != vec2(1.0)) + int(any(greaterThan(v, vec2(1.0))));";
    assert_eq!(Fixture::new(&shader(source)).run_cleanly().int(), int(2));
}
