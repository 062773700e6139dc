//! How rules are matched and built. `shakedown-oracles` tests that each rule is true.

use std::collections::BTreeSet;

use shakedown_opt::RULES;

use crate::{UNCHANGED, check, check_in};

#[test]
fn rules_have_distinct_names() {
    assert_eq!(RULES.iter().map(|rule| rule.name).collect::<BTreeSet<_>>().len(), RULES.len());
}

#[test]
fn rules_match_and_build() {
    let sum = "%0: int = add 3, %i";
    check(
        "algebra",
        &[
            ("int", "%0: int = mul 1, %i | return %0", "return %i"),
            ("ivec2", "%0: ivec2 = mul %v, ivec2(1, 1) | return %0", "return %v"),
            ("ivec2", "%0: ivec2 = mul %v, ivec2(1, 2) | return %0", UNCHANGED),
            ("ivec2", "%0: ivec2 = sub %v, ivec2(1, poison) | return %0", UNCHANGED),
            ("int", "%0: int = add 1, 0 | return %0", UNCHANGED),
            // A replacement is simplified in turn.
            (
                "int",
                &format!("{sum} | %1: int = sub %0, 3 | return %1"),
                &format!("{sum} | return %i"),
            ),
            ("int", "%0: int = rem %i, 8 | return %0", "%0: int = bit_and %i, 7 | return %0"),
            ("int", "%0: int = rem %i, 6 | return %0", UNCHANGED),
            ("int", "%0: int = div %i, 8 | return %0", UNCHANGED),
            // The counts cannot be added.
            ("int", "%0: int = shl %i, 1u | %1: int = shl %0, 2 | return %1", UNCHANGED),
            ("bool", "%0: bool = choose %c, true, false | return %0", "return %c"),
            (
                "bvec2",
                "%0: bvec2 = choose %c, bvec2(true, true), bvec2(false, false) | return %0",
                UNCHANGED,
            ),
            (
                "#S",
                "%0: bool = not %c | %1: #S = choose %0, %s, #S(poison) | return %1",
                "%0: bool = not %c | %1: #S = choose %c, #S(poison), %s | return %1",
            ),
        ],
    );
}

#[test]
fn a_rule_adds_no_instruction() {
    let start = "%0: int = add %i, 1";
    check(
        "algebra",
        &[
            (
                "int",
                &format!("{start} | %1: int = mul %0, 3 | return %1"),
                &format!("{start} | %1: int = mul %i, 3 | %2: int = add %1, 3 | return %2"),
            ),
            (
                "int",
                &format!("{start} | store @out, %0 | %1: int = mul %0, 3 | return %1"),
                UNCHANGED,
            ),
        ],
    );
}

#[test]
fn reals_are_regrouped_unless_the_stage_forbids_it() {
    let shader = |header: &str| {
        format!(
            "shader vertex 450 {header} fn @f(float): float {{ %x: float = parameter.0 | BODY }}"
        )
    };
    let sum = "%0: float = add %x, 1.0 | %1: float = add %0, 2.0 | return %1";
    let regrouped = "%0: float = add %x, 1.0 | %1: float = add %x, 3.0 | return %1";
    let overflow = "%0: float = mul %x, 1e30 | %1: float = mul %0, 1e30 | return %1";
    let underflow = "%0: float = mul %x, 1e-30 | %1: float = mul %0, 1e-30 | return %1";
    check_in(
        "algebra",
        &shader(""),
        &[(sum, regrouped), (overflow, UNCHANGED), (underflow, UNCHANGED)],
    );
    for header in ["precise", "invariant_all", "global output @o: float (invariant)"] {
        let exact = ("%0: float = mul %x, 1.0 | return %0", "return %x");
        check_in("algebra", &shader(header), &[(sum, UNCHANGED), exact]);
    }
}

#[test]
fn a_select_on_a_constant_is_left_to_folding() {
    let bodies = ["choose false, %c, false", "choose true, true, %c"]
        .map(|select| format!("%0: bool = {select} | return %0"));
    bodies.iter().for_each(|body| check("algebra", &[("bool", body, UNCHANGED)]));
}
