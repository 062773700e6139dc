use crate::{UNCHANGED, check};

const PASS: &str = "simplify-jumps";

#[test]
fn redundant_jumps() {
    check(
        PASS,
        &[
            ("void", "store @out, 1 | return", "store @out, 1"),
            ("void", "loop { store @out, 1 | continue }", "loop { store @out, 1 }"),
            (
                "void",
                "loop { %0: int = phi top: 0, a: 1, b: 2 | store @out, %0 | if %c { a: continue } b: }",
                "loop { %0: int = phi top: 0, d: %1 | store @out, %0
                 if %c { a: } else { b: } d: %1: int = phi a: 1, b: 2 }",
            ),
            (
                "int",
                "if %c { if %c { return 1 } } return 2",
                "if %c { if %c { a: } else { b: } d: %0: int = phi a: 1, b: 2 } else { e: }
                 %1: int = phi d: %0, e: 2 | return %1",
            ),
            ("void", "loop { if %c { break } }", UNCHANGED),
            ("void", "loop { if %c { return } }", UNCHANGED),
            ("int", "if %c { return 1 }", UNCHANGED),
        ],
    );
}

#[test]
fn arms() {
    check(
        PASS,
        &[
            (
                "int",
                "if %c { return 1 } else { return %i }",
                "if %c { a: } else { b: } %0: int = phi a: 1, b: %i | return %0",
            ),
            (
                "int",
                "if %c { discard } else { a: %0: int = neg %i } %1: int = phi a: %0 | return %1",
                "if %c { discard } %0: int = neg %i | return %0",
            ),
            (
                "void",
                "loop { if %c { store @out, 1 | continue } else { break } }",
                "loop { if %c {} else { break } store @out, 1 }",
            ),
            (
                "int",
                "%0: bool = not %c | if %0 { a: store @out, 1 } else { b: }
                 %1: int = phi a: 1, b: 2 | return %1",
                "%0: bool = not %c | if %c { a: } else { b: store @out, 1 }
                 %1: int = phi a: 2, b: 1 | return %1",
            ),
        ],
    );
}

#[test]
fn skipped_code_moves_into_the_other_arm() {
    check(
        PASS,
        &[
            (
                "int",
                "if %c { return 1 } %0: int = neg %i | return %0",
                "if %c { a: } else { b: %0: int = neg %i } %1: int = phi a: 1, b: %0 | return %1",
            ),
            (
                "void",
                "loop { if %c { continue } store @out, 1 }",
                "loop { if %c {} else { store @out, 1 } }",
            ),
            // As a switch leaves it.
            (
                "void",
                "loop { if %c { break } store @out, 1 | if %c { break } store @out, 2 | break }",
                "loop { if %c {} else { store @out, 1 | if %c {} else { store @out, 2 } } break }",
            ),
            // The last store would have to be copied.
            (
                "void",
                "loop { if %c { if %c { continue } store @out, 1 } store @out, 2 }",
                UNCHANGED,
            ),
        ],
    );
}

#[test]
fn flags() {
    check(
        PASS,
        &[
            ("void", "if %c { store @out, 1 } if %c { store @out, 2 } else { store @out, 3 }", "if %c { store @out, 1 | store @out, 2 } else { store @out, 3 }"),
            ("void", "if %c { a: } else { b: } %0: bool = phi a: false, b: true | %1: int = phi a: 1, b: 2
                 if %0 { store @out, %1 }", "if %c { a: } else { b: store @out, 2 }
                 %0: bool = phi a: false, b: true | %1: int = phi a: 1, b: 2"),
            // The break goes round the phi that the return reads.
            ("int", "loop { if %c { a: } else { b: } %0: int = phi a: 1, b: 2 | if %c { break } } return %0", "loop { if %c { a: break } else { b: } %0: int = phi b: 2 } %1: int = phi a: 1
                 return %1"),
            ("void", "loop { %on: bool = phi top: false, e: true | %0: int = phi top: 0, e: %2
                 if %on { a: %1: int = add %0, 1 } else { b: }
                 e: %2: int = phi a: %1, b: %0 | store @out, %2 }", "loop { e: %2: int = phi top: 0, e: %1 | %on: bool = phi top: false, e: true
                 %0: int = phi top: 0, e: %2 | store @out, %2 | %1: int = add %2, 1 }"),
            ("void", "loop { %on: bool = phi top: false, e: %c | if %on { store @out, 1 } e: }", UNCHANGED),
        ],
    );
}
