use crate::{UNCHANGED, check};

const PASS: &str = "fold-constants";

#[test]
fn instructions_fold_to_their_value() {
    for (ty, instruction, value) in [
        ("int", "add 2147483647, 1", "-2147483648"),
        ("ivec2", "div ivec2(6, 1), ivec2(3, 0)", "ivec2(2, poison)"),
        ("int", "neg int(poison)", "int(poison)"),
        ("ivec3", "construct 1, ivec2(2, poison)", "ivec3(1, 2, poison)"),
        ("[int; 2]", "construct 1, 2", "[int; 2](1, 2)"),
        ("ivec2", "shuffle.30 ivec2(1, 2), ivec2(3, 4)", "ivec2(4, 1)"),
        ("ivec2", "shuffle.32 %v, ivec2(3, 4)", "ivec2(4, 3)"),
        ("vec2", "extract.1 mat2x2(1.0, 2.0, 3.0, 4.0)", "vec2(3.0, 4.0)"),
        ("int", "extract.1 [int; 2](1, 2)", "2"),
        ("int", "extract.0 #S(poison)", "int(poison)"),
        ("mat2x2", "insert.1 mat2x2(poison), vec2(1.0, 2.0)", "mat2x2(poison, poison, 1.0, 2.0)"),
        ("#S", "insert.0 #S(poison), 3", "#S(3, [ivec2; 2](poison))"),
        ("[int; 2]", "insert.0 [int; 2](1, 2), 3", "[int; 2](3, 2)"),
        ("ivec2", "select bvec2(true, false), ivec2(1, 2), ivec2(3, 4)", "ivec2(1, 4)"),
        ("ivec2", "select bvec2(true, true), %v, ivec2(3, 4)", "%v"),
        ("#S", "choose false, #S(poison), %s", "%s"),
        ("#S", "choose bool(poison), %s, %s", "#S(poison)"),
        ("int", "extract_dynamic %v, -1", "int(poison)"),
        ("ivec2", "insert_dynamic %v, 1, 2u", "%v"),
        ("ivec2", "insert_dynamic %v, 1, int(poison)", "ivec2(poison)"),
    ] {
        let before = format!("%0: {ty} = {instruction} | return %0");
        check(PASS, &[(ty, &before, &format!("return {value}"))]);
    }
}

#[test]
fn chains_fold_in_one_run() {
    check(
        PASS,
        &[
            (
                "int",
                "%0: int = extract_dynamic ivec2(1, 2), 1 | %1: int = add %0, 1 | return %1",
                "return 3",
            ),
            (
                "int",
                "%0: ivec2 = insert.0 %v, 1 | %1: int = extract.0 %0 | %2: int = add %1, 1
                 return %2",
                "%0: ivec2 = insert.0 %v, 1 | return 2",
            ),
            (
                "int",
                "if %c { a: %0: int = add 1, 1 } else { b: } %1: int = phi a: %0, b: 2
                 %2: int = neg %1 | return %2",
                "if %c {} return -2",
            ),
            (
                "int",
                "%0: int = extract_dynamic %v, 1u | return %0",
                "%0: int = extract.1 %v | return %0",
            ),
            (
                "ivec2",
                "%0: ivec2 = insert_dynamic %v, %i, 1 | return %0",
                "%0: ivec2 = insert.1 %v, %i | return %0",
            ),
        ],
    );
}

#[test]
fn what_is_not_constant_stays() {
    check(
        PASS,
        &[
            ("int", "%0: int = add %i, 1 | return %0", UNCHANGED),
            ("int", "%0: int = load @out | return %0", UNCHANGED),
            ("int", "%0: int = atomic.add @total, 1 | return %0", UNCHANGED),
            (
                "ivec2",
                "%0: ivec2 = select bvec2(true, false), %v, ivec2(3, 4) | return %0",
                UNCHANGED,
            ),
            ("int", "if %c { a: } else { b: } %0: int = phi a: 1, b: 2 | return %0", UNCHANGED),
            ("void", "%0: [int; 1000] = insert.0 [int; 1000](poison), 1", UNCHANGED),
        ],
    );
}
