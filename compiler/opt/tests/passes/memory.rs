//! Forwarding and narrowing of loads, and dead stores.

use crate::{UNCHANGED, check_in};

const SHADER: &str = "shader geometry 450
    struct #B { .x: int, .list: [ivec2; 4], .flag: bool }
    global buffer_block @a: #B block .A std430 { (), (), () }
    global buffer_block @b: [#B; 2] block .B std430 { (), (), () }
    global buffer_block @r: #B block .R std430 { (restrict), (restrict), (restrict) }
    global buffer_block @v: #B block .V std430 { (volatile), (coherent), () }
    global shared @s: int | global shared @t: int | global private @p: int | global output @o: int
    global uniform @picture: image<int 1d>
    fn @g() {}
    fn @f(bool, int, ivec2): int {
        local $l: [int; 4]
        %c: bool = parameter.0 | %i: int = parameter.1 | %w: ivec2 = parameter.2
        %picture: image<int 1d> = load @picture
        BODY
    }";

/// A place, what runs between two accesses to it, and whether that may write it or read it.
const BETWEEN: &[(&str, &str, bool, bool)] = &[
    ("@a[0]", "store @a[1][%i], %w", false, false),
    ("@a[0]", "store @b[0][1][0], %w", true, false),
    ("@a[0]", "%x: int = load @b[0][1][0][0]", false, true),
    ("@a[0]", "store @r[0], 9", false, false),
    ("@r[0]", "%x: int = load @a[0]", false, false),
    ("@b[0][0]", "store @b[1][1][0], %w", true, false),
    ("@b[%i][0]", "store @b[%i][1][0], %w", false, false),
    ("@a[1][%i][0]", "store @a[1][2][1], 9", false, false),
    ("@a[1][%i][0]", "store @a[1][2][0], 9", true, false),
    ("@a[1][1][0]", "%x: ivec2 = load @a[1][%i]", false, true),
    ("@v[0]", "", true, true),
    ("@v[1][0][0]", "", true, true),
    ("@a[0]", "image_store %picture, 0, ivec4(1, 2, 3, 4)", true, true),
    ("@a[0]", "memory_barrier_buffer", true, true),
    ("@s", "store @t, 9", false, false),
    ("@s", "control_barrier", true, true),
    ("@s", "%x: int = atomic.add @t, 1", true, true),
    ("@s", "%x: int = atomic.add @s, 1", true, true),
    ("@o", "emit_vertex 0", true, true),
    ("@o", "control_barrier", true, true),
    ("@p", "control_barrier | emit_vertex 0", false, false),
    ("@p", "call @g", true, true),
    ("$l[1]", "call @g", false, false),
    ("$l[1]", "if %c { store $l[%i], 9 }", true, false),
];

fn only_if(holds: bool, text: &str) -> &str {
    if holds { text } else { UNCHANGED }
}

#[test]
fn a_load_takes_the_stored_value_unless_that_may_have_changed() {
    for &(place, between, writes, _) in BETWEEN {
        let start = format!("store {place}, 1 | {between}");
        let before = format!("{start} | %0: int = load {place} | return %0");
        let after = format!("{start} | return 1");
        check_in("forward-loads", SHADER, &[(&before, only_if(!writes, &after))]);

        // In a loop, what follows the load also precedes it.
        let repeated = |load| format!("store {place}, 1 | loop {{ {load} | {between} }}");
        let (before, after) = (repeated(format!("%0: int = load {place}")), repeated("".into()));
        check_in("forward-loads", SHADER, &[(&before, only_if(!writes, &after))]);
    }
}

#[test]
fn a_store_is_dead_unless_something_may_read_it_first() {
    for &(place, between, _, reads) in BETWEEN {
        let after = format!("{between} | store {place}, 2 | %0: int = load $l[%i]");
        let before = format!("store {place}, 1 | {after}");
        check_in("dead-stores", SHADER, &[(&before, only_if(!reads, &after))]);
    }
}

#[test]
fn forwarding_follows_control_flow_and_parts() {
    check_in(
        "forward-loads",
        SHADER,
        &[
            (
                "store @p, 1 | %0: int = load @p | %1: int = add %0, 1 | store $l[%1], 7
                 %2: int = load $l[2] | return %2",
                "store @p, 1 | store $l[2], 7 | return 7",
            ),
            ("if %c { store @p, 1 } %0: int = load @p", UNCHANGED),
            (
                "%0: int = load @s | if %c { %1: int = load @s | return %1 }",
                "%0: int = load @s | if %c { return %0 }",
            ),
            (
                "loop { store @p, 1 | %0: int = load @p | store @o, %0 | store @p, 2 }",
                "loop { store @p, 1 | store @o, 1 | store @p, 2 }",
            ),
            ("store @p, 1 | loop { loop { %0: int = load @p | break } store @p, 2 }", UNCHANGED),
            (
                "store @a[1][%i], %w | %0: int = load @a[1][%i][1u] | return %0",
                "store @a[1][%i], %w | %0: int = extract.1 %w | return %0",
            ),
            ("store @a[1][0], %w | %0: int = load @a[1][0][%i]", UNCHANGED),
            ("store @a[1][0], %w | %0: int = load @a[1][0][2]", UNCHANGED),
            ("%0: int = load @a[0] | store @a[0], %0", "%0: int = load @a[0]"),
            ("%0: bool = load @a[2] | store @a[2], %0", UNCHANGED),
            ("store @p, 1 | loop { store @p, 1 | store @p, 2 }", UNCHANGED),
        ],
    );
}

#[test]
fn a_dead_store_needs_a_later_one_on_every_path() {
    let inner_loop = "loop { if %c { break } } store @o, 2";
    check_in(
        "dead-stores",
        SHADER,
        &[
            ("if %c { store @o, 1 } store @o, 2", "if %c { } store @o, 2"),
            (&format!("store @o, 1 | {inner_loop}"), inner_loop),
            ("store @a[1][0][1], 1 | store @a[1][0], %w", "store @a[1][0], %w"),
            ("store @a[1][0], %w | store @a[1][0][1], 1", UNCHANGED),
            ("store @o, 1 | if %c { store @o, 2 }", UNCHANGED),
            ("if %c { store @o, 1 } else { store @o, 2 }", UNCHANGED),
            ("store @o, 1 | if %c { return 0 } store @o, 2", UNCHANGED),
            ("loop { store @o, 1 | if %c { break } store @o, 2 }", UNCHANGED),
            ("loop { %0: int = load @o | store @o, 1 | if %c { break } } store @o, 2", UNCHANGED),
            ("%0: int = load $l[%i] | store $l[0], 1", "%0: int = load $l[%i]"),
            ("loop { %0: int = load $l[%i] | store $l[0], 1 }", UNCHANGED),
        ],
    );
}

#[test]
fn only_the_extracted_parts_are_loaded() {
    let whole = "%0: #B = load @b[%i] | store @a[0], 1 | %1: [ivec2; 4] = extract.1 %0";
    check_in(
        "narrow-loads",
        SHADER,
        &[
            (
                &format!("{whole} | %2: ivec2 = extract.3 %1 | %3: int = extract.0 %2 | return %3"),
                "%0: ivec2 = load @b[%i][1][3] | store @a[0], 1 | %1: int = extract.0 %0 | return %1",
            ),
            (&format!("{whole} | store @a, %0"), UNCHANGED),
        ],
    );
}
