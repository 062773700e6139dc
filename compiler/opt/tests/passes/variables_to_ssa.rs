use crate::{UNCHANGED, check};

const PASS: &str = "variables-to-ssa";

#[test]
fn scalars() {
    check(
        PASS,
        &[
            ("int", "local $x: int | %0: int = load $x | return %0", "return int(poison)"),
            (
                "int",
                "local $x: int | local $y: int | store $x, %i | %0: int = load $x | store $y, %0
             store $x, 2 | %1: int = load $y | return %1",
                "return %i",
            ),
            (
                "int",
                "local $x: int | if %c { store $x, 1 } %0: int = load $x | return %0",
                "if %c { a: } else { b: } %0: int = phi a: 1, b: int(poison) | return %0",
            ),
            // No phi where nothing reads it.
            (
                "int",
                "local $x: int | loop { if %c { store $x, 1 } store $x, 2
                 if %c { %0: int = load $x | return %0 } }",
                "loop { if %c {} if %c { return 2 } }",
            ),
        ],
    );
}

#[test]
fn loops() {
    check(
        PASS,
        &[
            (
                "int",
                "local $x: int | store $x, 0
             loop { %0: int = load $x | if %c { break } %1: int = add %0, 1 | store $x, %1
                    if %c { continue } store $x, 5 | if %c { break } }
             %2: int = load $x | return %2",
                "loop { %0: int = phi top: 0, b: %1, d: 5 | if %c { a: break } %1: int = add %0, 1
                    if %c { b: continue } if %c { c: break } d: }
             %2: int = phi a: %0, c: 5 | return %2",
            ),
            // A swap gives phis that read each other.
            (
                "void",
                "local $x: int | local $y: int | store $x, 1 | store $y, 2
             loop { %0: int = load $x | %1: int = load $y | store $x, %1 | store $y, %0 }",
                "loop { a: %0: int = phi top: 1, a: %1 | %1: int = phi top: 2, a: %0 }",
            ),
            // The only read comes before the merge in the text, but after it round the loop.
            (
                "void",
                "local $x: int | loop { %0: int = load $x | store @out, %0
                 if %c { store $x, 1 } }",
                "loop { %0: int = phi top: int(poison), c: %1 | store @out, %0
                    if %c { a: } else { b: } c: %1: int = phi a: 1, b: %0 }",
            ),
        ],
    );
}

#[test]
fn unreachable_blocks() {
    check(
        PASS,
        &[
            (
                "int",
                "local $x: int | store $x, 1 | loop {} %0: int = load $x | store @out, %0
             store $x, 2 | %1: int = load $x | return %1",
                "loop {} store @out, int(poison) | return 2",
            ),
            (
                "int",
                "local $x: int | store $x, 1 | if %c { loop {} store $x, 2 } %0: int = load $x
                 return %0",
                "if %c { loop {} } return 1",
            ),
        ],
    );
}

#[test]
fn aggregates() {
    check(PASS, &[
        (
            "int",
            "local $s: #S | store $s, %s | store $s[1][0][1], %i | %0: int = load $s[0]
             return %0",
            "%0: [ivec2; 2] = extract.1 %s | %1: ivec2 = extract.0 %0 | %2: ivec2 = insert.1 %1, %i
             %3: [ivec2; 2] = insert.0 %0, %2 | %4: #S = insert.1 %s, %3 | %5: int = extract.0 %4
             return %5",
        ),
        (
            "int",
            "local $v: ivec2 | store $v[%i], 7 | %0: int = load $v[%i] | return %0",
            "%0: ivec2 = insert_dynamic ivec2(poison), 7, %i
             %1: int = extract_dynamic %0, %i | return %1",
        ),
        ("void", "local $a: [int; 2] | store $a[0], 1 | store $a[%i], 1", UNCHANGED),
        ("void", "local $a: [int; 2] | store $a[2], 1", UNCHANGED),
        ("void", "local $a: [int; 1000] | store $a[2], 1", UNCHANGED),
        ("vec2", "local $m: mat2x2 | %0: vec2 = load $m[%i] | return %0", UNCHANGED),
    ]);
}

#[test]
fn a_local_whose_phis_would_be_too_large_stays() {
    let exits = "if %c { break } ".repeat(200);
    let body = format!(
        "local $x: int | loop {{ {exits} store $x, %i | break }} %0: int = load $x | return %0"
    );
    check(PASS, &[("int", &body, UNCHANGED)]);
}
