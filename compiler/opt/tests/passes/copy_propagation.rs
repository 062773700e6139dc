use crate::{UNCHANGED, check};

const PASS: &str = "copy-propagation";

#[test]
fn trivial_phis() {
    check(
        PASS,
        &[
            (
                "int",
                "if %c { a: } else { b: } %0: int = phi a: %i, b: %i | return %0",
                "if %c {} return %i",
            ),
            (
                "int",
                "if %c { a: } else { b: } %0: int = phi a: %i, b: int(poison) | return %0",
                "if %c {} return %i",
            ),
            (
                "int",
                "if %c { loop {} a: } else { b: } %0: int = phi a: 1, b: %i | return %0",
                "if %c { loop {} } return %i",
            ),
            ("int", "loop {} %0: int = phi | return %0", "loop {} return int(poison)"),
            // The outer phi is trivial only once the inner one is gone.
            (
                "void",
                "loop { a: %0: int = phi top: %i, d: %1
                loop { %1: int = phi a: %0, c: %1 | store @out, %1 | if %c { break } c: } d: }",
                "loop { loop { store @out, %i | if %c { break } } }",
            ),
            // Its one source comes after it, and must not end up reading itself.
            (
                "void",
                "discard | loop { a: %0: int = phi a: %1 | %1: int = neg %0 }",
                "discard | loop { %1: int = neg int(poison) }",
            ),
        ],
    );
}

#[test]
fn a_source_that_does_not_dominate_the_phi_stays_behind_it() {
    check(
        PASS,
        &[
            (
                "int",
                "if %c { a: %0: int = neg %i } else { b: } %1: int = phi a: %0, b: int(poison)
                 return %1",
                UNCHANGED,
            ),
            (
                "void",
                "loop { a: %0: int = phi top: int(poison), a: %1 | store @out, %0
                 %1: int = load @total }",
                UNCHANGED,
            ),
            ("int", "if %c { a: } else { b: } %0: int = phi a: %i, b: 1 | return %0", UNCHANGED),
        ],
    );
}

#[test]
fn parts_are_taken_from_their_origin() {
    // The instructions that go before stay, for the dead-code pass.
    for (ty, earlier, last, becomes) in [
        ("int", "%0: [int; 2] = construct 1, %i", "extract.1 %0", "%i"),
        ("int", "%0: ivec3 = construct %v, %i", "extract.2 %0", "%i"),
        ("int", "%0: ivec3 = construct %i, %v", "extract.2 %0", "extract.1 %v"),
        ("int", "%0: #S = insert.0 %s, %i", "extract.0 %0", "%i"),
        ("int", "%0: ivec2 = insert.0 %v, %i", "extract.1 %0", "extract.1 %v"),
        ("int", "%0: ivec2 = shuffle.12 ivec2(0, 0), %v", "extract.1 %0", "extract.0 %v"),
        ("ivec2", "", "shuffle.01 %v", "%v"),
        ("ivec2", "%0: ivec2 = shuffle.10 %v", "shuffle.10 %0", "%v"),
        ("ivec3", "%0: ivec2 = shuffle.10 %v", "shuffle.001 %0", "shuffle.110 %v"),
        ("ivec2", "", "construct %v", "%v"),
        ("ivec2", "%0: int = extract.0 %v | %1: int = extract.1 %v", "construct %0, %1", "%v"),
        ("#S", "%0: int = extract.0 %s", "insert.0 %s, %0", "%s"),
        ("#S", "", "choose %c, %s, %s", "%s"),
        ("ivec2", "", "shuffle.10 %v", UNCHANGED),
        ("ivec2", "%0: ivec3 = load @wide", "shuffle.01 %0", UNCHANGED),
        ("ivec2", "%0: int = extract.0 %v | %1: int = extract.1 %v", "construct %1, %0", UNCHANGED),
        (
            "[int; 2]",
            "%0: int = extract.0 %v | %1: int = extract.1 %v",
            "construct %0, %1",
            UNCHANGED,
        ),
        ("ivec2", "%0: int = extract.0 %v", "insert.1 %v, %0", UNCHANGED),
    ] {
        let body = |last| format!("{earlier} | %last: {ty} = {last} | return %last");
        let after = match becomes {
            UNCHANGED => UNCHANGED.to_owned(),
            value if value.starts_with('%') => format!("{earlier} | return {value}"),
            instruction => body(instruction),
        };
        check(PASS, &[(ty, &body(last), &after)]);
    }
}
