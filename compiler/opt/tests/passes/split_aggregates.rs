use crate::{UNCHANGED, check};

#[test]
fn locals_split_as_far_as_their_indices_are_constant() {
    check(
        "split-aggregates",
        &[
            (
                "ivec2",
                "local $a: #S | store $a, %s | store $a[0], 1 | %0: ivec2 = load $a[1][%i] | return %0",
                "local $a_count: int | local $a_vectors: [ivec2; 2]
                 %0: int = extract.0 %s | store $a_count, %0
                 %1: [ivec2; 2] = extract.1 %s | store $a_vectors, %1
                 store $a_count, 1 | %2: ivec2 = load $a_vectors[%i] | return %2",
            ),
            (
                "int",
                "local $a: [[ivec2; 1000]; 1000] | store $a[900][5u], %v
                 %0: int = load $a[900][5][%i] | return %0",
                "local $a_900_5: ivec2 | store $a_900_5, %v | %0: int = load $a_900_5[%i] | return %0",
            ),
            (
                "mat2x2",
                "local $m: mat2x2 | store $m[1], vec2(1.0, 2.0) | %0: mat2x2 = load $m | return %0",
                "local $m_1: vec2 | local $m_0: vec2 | store $m_1, vec2(1.0, 2.0)
                 %0: vec2 = load $m_0 | %1: vec2 = load $m_1 | %2: mat2x2 = construct %0, %1 | return %2",
            ),
            (
                "int",
                "local $a: [int; 2] | store $a[2], 1 | %0: int = load $a[-1] | return %0",
                "return int(poison)",
            ),
            ("void", "local $a: [int; 2] | store $a[0], 1 | store $a[%i], 1", UNCHANGED),
            ("void", "local $a: [int; 2] | store $a[int(poison)], 1", UNCHANGED),
            ("void", "local $a: ivec2 | store $a[0], 1", UNCHANGED),
            ("void", "local $a: #S | store $a, %s", UNCHANGED),
            ("[int; 99]", "local $a: [int; 99] | store $a[0], 1 | %0: [int; 99] = load $a | return %0", UNCHANGED),
        ],
    );
}
