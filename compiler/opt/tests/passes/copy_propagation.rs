use crate::{UNCHANGED, check};

const PASS: &str = "copy-propagation";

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
