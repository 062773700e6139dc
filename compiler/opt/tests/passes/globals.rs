use crate::{UNCHANGED, check_in};

const SHADER: &str =
    "shader vertex 450 | global output @o: int | global uniform @unused: int | BODY";

#[test]
fn internal_globals_go_where_they_can() {
    let table = "global private @g: [int; 2] = [int; 2](4, 5)";
    check_in(
        "globals",
        SHADER,
        &[
            (
                "global private @g: int | global shared @s: int | fn @main() entry { store @s, 1 }",
                "fn @main() entry {}",
            ),
            ("global shared @s: int | fn @main() entry { %0: int = atomic.add @s, 1 }", UNCHANGED),
            ("global shared @s: int | fn @main() entry { %0: int = load @s }", UNCHANGED),
            (
                &format!("{table} | fn @main() entry {{ %0: int = load @g[1] | store @o, %0 }}"),
                "fn @main() entry { store @o, 5 }",
            ),
            (
                &format!(
                    "{table} | fn @main() entry {{ %0: int = load @o | %1: int = load @g[%0] }}"
                ),
                UNCHANGED,
            ),
            (
                "global private @g: int = 3 | fn @main() entry { %0: int = load @g | store @g, %0 }",
                "fn @main() entry { local $g: int | store $g, 3 | %0: int = load $g | store $g, %0 }",
            ),
            (
                "global private @g: int | fn @f() { store @g, 1 }
                 fn @main() entry { call @f | %0: int = load @g }",
                UNCHANGED,
            ),
            // Another object may read it.
            ("global private @g: int | fn @f() { store @g, 1 }", UNCHANGED),
            (
                "global private @g: int | fn @f() | fn @main() entry { store @g, 1 | call @f }",
                UNCHANGED,
            ),
        ],
    );
}

#[test]
fn unreached_functions_go() {
    let reached = "fn @f() {} | fn @main() entry { call @f }";
    check_in(
        "dead-functions",
        SHADER,
        &[
            (&format!("fn @g() {{}} | fn @h() {{ call @g }} | {reached}"), reached),
            ("fn @g() {} | fn @h() {}", UNCHANGED),
        ],
    );
}
