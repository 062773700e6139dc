use shakedown_opt::PASSES;

use crate::{UNCHANGED, assert_valid, check, function};

const PASS: &str = "dead-control-flow";

#[test]
fn code_that_cannot_run() {
    check(
        PASS,
        &[
            ("void", "return | if %c { store @out, 1 } store @out, 2", "return"),
            ("int", "loop {} store @out, 1 | return 2", "loop {}"),
            (
                "void",
                "if %c { return } else { discard } store @out, 1",
                "if %c { return } else { discard }",
            ),
            (
                "int",
                "if %c { loop {} a: %0: int = neg %i } else { b: } %1: int = phi a: %0, b: 1 | return %1",
                "if %c { loop {} a: } else { b: } %1: int = phi a: int(poison), b: 1 | return %1",
            ),
        ],
    );
}

#[test]
fn constant_and_known_conditions() {
    check(
        PASS,
        &[
            (
                "int",
                "if true { a: store @out, 1 } else { b: store @out, 2 }
                 %0: int = phi a: %i, b: 2 | return %0",
                "store @out, 1 | return %i",
            ),
            ("void", "if false { store @out, 1 } else { discard } store @out, 2", "discard"),
            ("void", "loop { if false { break } } store @out, 1", "loop {}"),
            // One decision leads to the next.
            (
                "void",
                "if true { a: } else { b: } %0: int = phi a: 1, b: 2 | %1: bool = lt %0, 2
                 if %1 { store @out, 1 }",
                "store @out, 1",
            ),
            (
                "void",
                "if %c { if %c { store @out, 1 } else { store @out, 2 } }",
                "if %c { store @out, 1 }",
            ),
            (
                "int",
                "if %c { discard } %0: int = choose %c, 1, %i | return %0",
                "if %c { discard } %0: int = choose false, 1, %i | return %0",
            ),
            ("void", "if %c { store @out, 1 } if %c { store @out, 2 }", UNCHANGED),
            (
                "void",
                "%0: bool = lt %i, 0 | %1: bool = and %0, %c | if %1 { discard } if %c { discard }",
                UNCHANGED,
            ),
        ],
    );
}

#[test]
fn loops_that_run_once() {
    check(
        PASS,
        &[
            (
                "int",
                "loop { a: %0: int = phi top: %i | store @out, %0 | break } %1: int = phi a: %0
                 return %1",
                "store @out, %i | return %i",
            ),
            ("int", "loop { if %c { discard } return 1 }", "if %c { discard } return 1"),
            ("void", "loop { if %c { break } store @out, 1 | break }", UNCHANGED),
            ("void", "loop { store @out, 1 | if %c { continue } break }", UNCHANGED),
        ],
    );
}

#[test]
fn unused_ifs() {
    check(
        PASS,
        &[
            ("void", "if %c { %0: int = load @total | if %c {} }", " "),
            // Only its own condition reads its result.
            (
                "void",
                "loop { %0: int = phi top: 0, d: %2 | %1: bool = lt %0, %i
                 if %1 { a: } else { b: } d: %2: int = phi a: 1, b: %0 }",
                "loop { d: %0: int = phi top: 0, d: int(poison) | %1: bool = lt %0, %i }",
            ),
            ("int", "if %c { a: } else { b: } %0: int = phi a: 1, b: 2 | return %0", UNCHANGED),
            ("void", "if %c { loop {} }", UNCHANGED),
        ],
    );
}

/// What is left of a loop without effects that goes on while `test` holds, and returns its counter.
fn counted(ty: &str, start: &str, step: &str, test: &str, result: &str) -> String {
    let mut shader = function(
        ty,
        &format!(
            "loop {{ %n: {ty} = phi top: {start}, end: %next | %next: {ty} = add %n, {step}
             %go: bool = {test} | if %go {{}} else {{ break }} end: }} return {result}"
        ),
    );
    PASSES.iter().find(|pass| pass.name == PASS).unwrap().apply(&mut shader);
    assert_valid(&shader);
    shader.to_string()
}

#[test]
fn trip_counts_are_exact_even_if_the_counter_wraps() {
    for (ty, start, step, test, last) in [
        ("int", "0", "1", "lt %n, 1000000", Some("1000000")),
        ("int", "0", "3", "lt %next, 10", Some("9")),
        ("int", "5", "1", "lt %n, 5", Some("5")),
        ("int", "10", "-4", "le -3, %n", Some("-6")),
        ("int", "1", "1", "gt %n, 0", Some("-2147483648")),
        ("uint", "3u", "4294967295u", "lt %n, 4u", Some("4294967295u")),
        ("uint", "1u", "3u", "ne %n, 0u", Some("0u")),
        ("uint", "5u", "2147483650u", "ge %n, 2u", Some("1u")),
        ("uint", "1u", "2u", "ne %n, 0u", None),
        ("uint", "9u", "1u", "ge %n, 0u", None),
        ("int", "0", "2", "lt %n, 2147483647", None),
        ("int", "0", "0", "lt %n, 1", None),
    ] {
        let text = counted(ty, start, step, test, "%n");
        assert_eq!(text.contains("loop"), last.is_none(), "{test}\n{text}");
        assert!(last.is_none_or(|last| text.contains(&format!("return {last}\n"))), "{text}");
    }
}

#[test]
fn an_unused_loop_goes_only_if_it_ends_for_every_input() {
    for (start, step, test, ends) in [
        ("0", "1", "lt %n, %i", true),
        ("%i", "-1", "gt %n, 0", true),
        ("%i", "7", "ne %n, 3", true),
        ("0", "1", "le %n, %i", false),
        ("0", "2", "lt %n, %i", false),
        ("%i", "2", "ne %n, 0", false),
        ("0", "1", "ne %n, %next", false),
    ] {
        assert_eq!(!counted("int", start, step, test, "0").contains("loop"), ends, "{test}");
    }
    // The test does not count if a continue can go round it.
    let skipped = "loop { %n: int = phi top: 0, a: %next, b: %next | %next: int = add %n, 1
        if %c { a: continue } %go: bool = lt %n, 4 | if %go {} else { break } b: }";
    check(PASS, &[("void", skipped, UNCHANGED)]);
}
