use shakedown_opt::PASSES;

use crate::{assert_valid, function};

/// What is left of the body, without labels and the parameters' lines.
fn survivors(body: &str) -> String {
    let mut shader = function("void", body);
    let pass = PASSES.iter().find(|pass| pass.name == "dead-code").unwrap();
    assert!(pass.apply(&mut shader), "`%s` is never used");
    assert_valid(&shader);
    assert!(!pass.apply(&mut shader));
    let text = shader.to_string();
    let lines = text.lines().filter(|line| line.starts_with("  ") && !line.contains("//"));
    lines.map(str::trim).collect::<Vec<_>>().join(" | ")
}

#[test]
fn only_what_an_effect_or_a_branch_needs_survives() {
    for (body, expected) in [
        ("%0: int = load @out | %1: int = add %0, %i", ""),
        ("loop { a: %0: int = phi top: 0, a: %1 | %1: int = add %0, 1 }", "loop { | }"),
        ("local $a: [int; 2] | %0: int = neg %i | store $a[%0], 1", ""),
        ("local $x: int | %0: int = load $x | store $x, %0", ""),
        (
            "local $x: int | store $x, %i | %0: int = load $x | store @out, %0",
            "local $x: int | %0: int = parameter.1 | store $x, %0 | %1: int = load $x | \
             store @out, %1",
        ),
        ("if %c {}", "%0: bool = parameter.0 | if %0 { | } else { | }"),
        (
            "%0: int = atomic.add @total, 1 | control_barrier | discard",
            "%0: int = atomic.add @total, 1 | control_barrier | discard",
        ),
    ] {
        assert_eq!(survivors(body), expected, "{body}");
    }
}
