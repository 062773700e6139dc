use crate::{UNCHANGED, check};

const PASS: &str = "clean-phis";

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
fn cycles_and_duplicates() {
    check(
        PASS,
        &[
            // Neither phi is trivial by itself.
            (
                "void",
                "loop { %0: int = phi top: %i, d: %1 | store @out, %0
                 if %c { a: } else { b: } d: %1: int = phi a: %0, b: %i }",
                "loop { store @out, %i | if %c {} }",
            ),
            (
                "void",
                "loop { %0: int = phi top: %i, d: %1 | store @out, %0
                 if %c { a: } else { b: } d: %1: int = phi a: %0, b: 1 }",
                UNCHANGED,
            ),
            (
                "void",
                "loop { %0: int = phi top: %i, d: %1
                 if %c { a: } else { b: } d: %1: int = phi a: %0, b: 1 }",
                "loop { if %c {} }",
            ),
            (
                "int",
                "if %c { a: } else { b: } %0: int = phi a: %i, b: 1 | %1: int = phi b: 1, a: %i
                 %2: int = sub %0, %1 | return %2",
                "if %c { a: } else { b: } %0: int = phi a: %i, b: 1 | %2: int = sub %0, %0
                 return %2",
            ),
            // These two swap their values.
            (
                "void",
                "loop { a: %0: int = phi top: %i, a: %1 | %1: int = phi top: 1, a: %0
                 store @out, %0 }",
                UNCHANGED,
            ),
        ],
    );
}
