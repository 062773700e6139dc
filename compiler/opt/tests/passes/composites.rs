use crate::{UNCHANGED, check};

/// Each case is a type, instructions that stay, the one that gives `%r`, and what replaces that.
const CASES: &[(&str, &str, &str, &str)] = &[
    ("ivec3", "%0: int = extract.1 %v", "construct %0, %v", "shuffle.101 %v"),
    ("ivec3", "%0: ivec2 = shuffle.10 %v", "construct 7, %0", "shuffle.043 ivec3(7, 0, 0), %v"),
    (
        "ivec3",
        "%w: ivec3 = load @wide | %0: int = extract.0 %v",
        "insert.1 %w, %0",
        "shuffle.032 %w, %v",
    ),
    ("ivec3", "%0: int = extract.1 %v", "construct %0, %i, 1", UNCHANGED),
    (
        "ivec3",
        "%w: ivec3 = load @wide | %0: int = extract.0 %v | %1: int = extract.0 %w",
        "construct %0, %1, 1",
        UNCHANGED,
    ),
    ("ivec3", "%0: ivec2 = construct %i, 2", "shuffle.110 %0", "construct 2, 2, %i"),
    ("ivec2", "%0: ivec2 = insert.0 %v, %i", "insert.1 %0, 4", "construct %i, 4"),
    ("ivec2", "%0: ivec2 = insert.0 %v, 1", "insert.0 %0, %i", "insert.0 %v, %i"),
    (
        "[int; 3]",
        "%0: [int; 3] = insert.0 [int; 3](1, 2, 3), %i",
        "insert.2 %0, %i",
        "construct %i, 2, %i",
    ),
    ("[int; 2]", "%0: [int; 2] = construct %i, 1", "insert.1 %0, 5", "construct %i, 5"),
    ("#S", "%0: #S = insert.0 %s, 1", "insert.0 %0, %i", "insert.0 %s, %i"),
    ("#S", "%0: #S = insert.0 %s, 1 | %1: int = extract.0 %0", "insert.0 %0, %1", UNCHANGED),
];

#[test]
fn values_are_put_together_at_once() {
    for &(ty, start, before, after) in CASES {
        let body = |last| format!("{start} | %r: {ty} = {last} | return %r");
        let after = if after == UNCHANGED { UNCHANGED.into() } else { body(after) };
        check("composites", &[(ty, &body(before), &after)]);
    }
}

#[test]
fn some_dynamic_indices_do_not_matter() {
    for (vector, result) in [
        ("construct %i, %i", "%i"),
        ("insert_dynamic %v, 5, %i", "5"),
        ("construct %i, 1", UNCHANGED),
        ("insert_dynamic %v, 5, 1", UNCHANGED),
    ] {
        let before = format!("%0: ivec2 = {vector} | %1: int = extract_dynamic %0, %i | return %1");
        let after = format!("%0: ivec2 = {vector} | return {result}");
        check("composites", &[("int", &before, if result == UNCHANGED { result } else { &after })]);
    }
}
