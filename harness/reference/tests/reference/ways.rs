//! A branch whose condition is unknown is followed both ways.

use shakedown_reference::{Ending, HazardCause, Mode, Options, Reason, Value};

use crate::{Fixture, int};

/// `open` is unknown, and `wide` is anything from 0 to 1.
fn fixture(functions: &str, body: &str) -> Fixture {
    Fixture::new(&format!(
        "{functions}\nvoid main() {{ bool open = (f + 3.0) / 3.0 < 1.0;
        float wide = fract(sin(f + 1e9) * 43758.5), x = 2.0; int n = 7;\n{body} }}"
    ))
}

const FUNCTIONS: &str = "float early(bool b) { if (b) return 5.0; return 3.0; }
    void raise(inout float y) { y += 1.0; }";

#[test]
fn a_float_has_the_values_of_both_ways() {
    for (body, (least, greatest)) in [
        ("x = open ? 1.0 : 4.0;", (1.0, 4.0)),
        ("if (open) x = 3.0;", (2.0, 3.0)),
        ("if (open) x = 3.0; else x = 3.0;", (3.0, 3.0)),
        ("if (open) raise(x); else if (wide > 0.5) x = 0.0; x *= 2.0;", (0.0, 6.0)),
        ("x = 1.0 + early(open);", (4.0, 6.0)),
        ("for (int k = 0; k < 4; k++) { if (wide < 0.5) break; x += 1.0; }", (2.0, 6.0)),
        ("for (int k = 0; k < 4; k++) { if (open) continue; x -= 1.0; }", (-2.0, 2.0)),
        ("for (x = 0.0; x < 2.5 + 2.0 * wide; x++) {}", (3.0, 5.0)),
        ("switch (n) { case 7: if (open) break; case 8: x = 9.0; }", (2.0, 9.0)),
        ("float a[2] = float[](0.0, 0.0); a[n - 6] = open ? 1.0 : 2.0; x = a[1];", (1.0, 2.0)),
        ("if (open) x = float(list[1]);", (0.0, 2.0)),
    ] {
        let mut fixture = fixture(FUNCTIONS, &format!("{body} f = x; i = n;"));
        let (low, high) = fixture.run_cleanly().float().bounds().expect(body);
        let is_close = |gap: f64| (0.0..1e-5).contains(&gap);
        assert!(is_close(least - low) && is_close(high - greatest), "{body}: {low}..{high}");
        assert_eq!(fixture.int(), int(7), "{body}");
    }
}

#[test]
fn an_integer_is_known_if_both_ways_agree() {
    let body =
        "list = int[](int(open && n == 0), int(open || n == 7), open ? n : 7, open ? n : 8);";
    let [agreed @ .., differing] = fixture("", body).run_cleanly().list();
    assert_eq!(agreed, [0, 1, 7].map(int));
    assert!(matches!(differing, Value::Unknown(doubt) if doubt.reason == Reason::Comparison));
}

#[test]
fn a_later_term_may_be_moved_into_either_way() {
    let mut fixture = fixture("", "x = open ? (f + 1e8) - 1e8 : 0.5; f = x + 1.0;");
    let (low, high) = fixture.run_cleanly().float().bounds().unwrap();
    assert!(low <= 0.0 && high >= 8.0, "{low}..{high}");
}

#[test]
fn what_one_way_leaves_undefined_is_only_a_doubt() {
    for (body, cause) in [
        ("if (open) x = 1.0 / f; f = x;", HazardCause::DivisionByZero),
        ("float y; if (open) y = 1.0; f = y;", HazardCause::UninitializedVariable),
    ] {
        let mut fixture = fixture("", body);
        let Value::Unknown(doubt) = fixture.run_cleanly().float() else { panic!("{body}") };
        assert_eq!(doubt.reason, Reason::Possibly(cause), "{body}");
    }
}

#[test]
fn neither_way_counts_as_having_run() {
    let mut fixture = fixture("", "if (open) x = 1.0; else x = 3.0; f = x;");
    let never_ran = fixture.run().statistics.never_ran;
    let statements: Vec<_> = never_ran.into_iter().map(|span| fixture.source(span)).collect();
    assert_eq!(statements, ["x = 1.0;", "x = 3.0;"]);
}

#[test]
fn a_survey_guesses_one_way() {
    let mut fixture = Fixture::new(&crate::shader("f = gl_MaxDrawBuffers > 9 ? 1.0 : 3.0;"));
    let options = Options { mode: Mode::Survey, ..Options::default() };
    let run = fixture.program.dispatch(&mut fixture.resources, [1; 3], options);
    assert!(matches!(run.ending, Ending::Inconclusive(_)), "{run:?}");
    assert_eq!(fixture.float().bounds(), Some((3.0, 3.0)));
}

#[test]
fn a_way_that_others_can_see_or_that_may_not_end_is_not_followed() {
    for body in [
        "if (open) f = 1.0;",
        "if (open) return; f = 1.0;",
        "if (open) atomicAdd(i, 1);",
        "if (open) barrier();",
        "if (open) x = float(list[n]);",
        "while (open) {}",
    ] {
        let run = fixture("", body).run();
        let is_open =
            matches!(run.ending, Ending::Inconclusive(it) if it.reason == Reason::Comparison);
        assert!(is_open && run.hazards.is_empty(), "{body}: {run:?}");
    }
}

#[test]
fn a_condition_that_may_be_undefined_is_not_followed() {
    for (condition, cause) in [
        ("sqrt(wide - 0.5) > 0.1", HazardCause::Domain),
        ("int(open) + n / i > 0", HazardCause::DivisionByZero),
        ("ivec2(open) == ivec2(0, sqrt(wide - 0.5))", HazardCause::Domain),
        ("mix(0, n / i, open) > 0", HazardCause::DivisionByZero),
    ] {
        let ending = fixture("", &format!("if ({condition}) x = 1.0;")).run().ending;
        let Ending::Inconclusive(doubt) = ending else { panic!("{condition}: {ending:?}") };
        assert_eq!(doubt.reason, Reason::Possibly(cause), "{condition}");
    }
}

#[test]
fn a_condition_that_an_unknown_operand_may_make_undefined_is_not_followed() {
    for (condition, is_followed) in [
        ("n / int(open) > 0", false),
        ("int(open) % i > 0", false),
        ("1 << (open ? 1 : 40) > 0", false),
        ("int(intBitsToFloat(open ? 0 : 0x7f000000)) > 0", false),
        ("int(open) % 2 > 0", true),
        ("int(open) << 3 > 0", true),
        ("int(wide * 4.0) > 0", true),
    ] {
        let ending = fixture("", &format!("if ({condition}) x = 1.0; f = x;")).run().ending;
        assert!(!matches!(ending, Ending::Undefined(_)), "{condition}: {ending:?}");
        assert_eq!(ending == Ending::Finished, is_followed, "{condition}");
    }
}
