use crate::{UNCHANGED, check};

const PASS: &str = "hoist-invariants";

#[test]
fn invariants_leave_as_many_loops_as_they_can() {
    check(
        PASS,
        &[
            (
                "void",
                "loop { if %c { %0: int = neg %i | %1: int = mul %0, %0 | store @out, %1 } }",
                "%0: int = neg %i | %1: int = mul %0, %0 | loop { if %c { store @out, %1 } }",
            ),
            (
                "void",
                "loop { %0: int = load @total | loop { %1: int = neg %i | %2: int = add %0, %1
                 store @out, %2 | if %c { break } } }",
                "%1: int = neg %i | loop { %0: int = load @total | %2: int = add %0, %1
                 loop { store @out, %2 | if %c { break } } }",
            ),
            (
                "void",
                "loop { if %c { %0: int = load @wide[1] | store @out, %0 } }",
                "%0: int = load @wide[1] | loop { if %c { store @out, %0 } }",
            ),
            (
                "void",
                "loop { %0: int = div 7, %i | store @out, %0 }",
                "%0: int = div 7, %i | loop { store @out, %0 }",
            ),
        ],
    );
}

#[test]
fn the_rest_stays() {
    check(
        PASS,
        &[
            ("void", "loop { if %c { break } %0: int = div 7, %i | store @out, %0 }", UNCHANGED),
            (
                "void",
                "loop { if %c { break } %0: int = load @wide[%i] | store @out, %0 }",
                UNCHANGED,
            ),
            (
                "void",
                "loop { %0: int = load @out | loop { store @out, %0 | if %c { break } } }",
                UNCHANGED,
            ),
            ("void", "loop { %0: int = load @total | store @out, %0 }", UNCHANGED),
            ("void", "loop { %0: bool = vote_any %c | if %0 { break } }", UNCHANGED),
            ("void", "loop { %0: int = neg %i | store @out, %0 | break }", UNCHANGED),
            ("void", "loop { %0: int = load @out | call @f %c, %0, %v, %s }", UNCHANGED),
        ],
    );
}
