use shakedown_ir::interp::call;
use shakedown_ir::{Lane, Shader, parse};
use shakedown_opt::{PASSES, optimize};

use crate::assert_valid;

fn shader(functions: &str) -> Shader {
    let text = format!(
        "shader compute 450  global private @out: int global shared @total: int\n{functions}"
    );
    let shader = parse(&text.replace(" | ", "\n")).unwrap_or_else(|error| panic!("{error}"));
    assert_valid(&shader);
    shader
}

fn inline(shader: &mut Shader) -> bool {
    let changed = PASSES.iter().find(|pass| pass.name == "inline").unwrap().apply(shader);
    assert_valid(shader);
    changed
}

fn names(shader: &Shader) -> Vec<&str> {
    shader.functions.iter().map(|(_, function)| &*function.name).collect()
}

fn size(shader: &Shader) -> usize {
    shader.functions.iter().map(|(_, function)| function.values().count()).sum()
}

/// Bodies that read `%i`, with their results for 0, 1 and 2; `None` is poison.
const RETURNS: &[(&str, [Option<i32>; 3])] = &[
    ("return %i", [Some(0), Some(1), Some(2)]),
    ("", [None; 3]),
    ("%phi: int = phi | return 4", [Some(4); 3]),
    ("if %zero { return 5 } return 6", [Some(5), Some(6), Some(6)]),
    ("if %zero { return 5 } else { return %i }", [Some(5), Some(1), Some(2)]),
    ("if %zero { return 5 }", [Some(5), None, None]),
    ("loop { return %i }", [Some(0), Some(1), Some(2)]),
    ("return 1 | loop { } return 2", [Some(1); 3]),
    ("loop { loop { if %zero { return 7 } break } break } return 8", [Some(7), Some(8), Some(8)]),
    // The return goes round a value that is read after the loop.
    (
        "loop { if %zero { return 7 } %x: int = add %i, 10 | break } return %x",
        [Some(7), Some(11), Some(12)],
    ),
    // What follows the endless loop reads a value that does not dominate it.
    ("if %zero { %x: int = add %i, 1 } loop { return 3 } return %x", [Some(3); 3]),
    (
        "loop { head: %n: int = phi top: 0, latch: %m | %m: int = add %n, 3 | loop {
           %done: bool = gt %n, %i | if %done { return %m } break } latch: }",
        [Some(6); 3],
    ),
];

#[test]
fn returns_at_any_depth_keep_their_meaning() {
    // The second call is in a loop, whose own jumps must stay its own.
    let caller = "fn @caller(int): int { top: %i: int = parameter.0 | %a: int = call @callee 0
        loop { head: %n: int = phi top: 0, latch: %m | %r: int = call @callee %i
          %last: bool = eq %n, 1 | if %last { break } latch: %m: int = add %n, 1 }
        %sum: int = add %r, %n | %result: int = sub %sum, 1 | return %result }";
    for &(body, expected) in RETURNS {
        let start = if body.starts_with("%phi") { "%phi: int = phi | " } else { "" };
        let mut shader = shader(&format!(
            "{caller} fn @callee(int): int {{ top: {start} %i: int = parameter.0
             %zero: bool = eq %i, 0 | {} }}",
            body.trim_start_matches(start)
        ));
        let id = shader.functions.handles().next().unwrap();
        assert!(inline(&mut shader) && !inline(&mut shader), "{body}");
        assert_eq!(shader.functions[id].callees().count(), 0, "{body}");
        let results = [0, 1, 2].map(|it: i32| call(&shader, id, &[it.into()], 1000).unwrap()[0]);
        assert_eq!(results, expected.map(|it| it.map_or(Lane::POISON, Lane::from)), "{shader}");
    }
}

#[test]
fn a_call_becomes_the_body_of_its_callee() {
    let cases = [
        (
            "fn @f(int): int { local $x: int | %0: int = parameter.0 | store $x, %0 | return %0 }",
            "%0: int = call @f 3 | store @out, %0",
            "local $x: int | store $x, 3 | store @out, 3",
        ),
        (
            "fn @f() { local $x: int | store $x, 1 }",
            "loop { call @f | }",
            "local $x: int | loop { store $x, int(poison) | store $x, 1 }",
        ),
        ("fn @f() { loop { } }", "call @f | store @out, 1", "loop { } store @out, 1"),
        ("fn @f() { discard }", "call @f | store @out, 1", "loop { discard } store @out, 1"),
        (
            "fn @f() { if true { return | } store @out, 1 }",
            "call @f | store @out, 2",
            "loop { if true { break } store @out, 1 | break } store @out, 2",
        ),
        ("fn @f() { call @g | } fn @g() { }", "", ""),
    ];
    for (callee, before, after) in cases {
        let mut actual = shader(&format!("{callee} fn @main() entry {{ {before} }}"));
        assert!(inline(&mut actual) && !inline(&mut actual), "{callee}");
        let expected = shader(&format!("fn @main() entry {{ {after} }}"));
        assert_eq!(actual.to_string(), expected.to_string());
    }
}

#[test]
fn declarations_and_recursion_are_left_alone() {
    for callee in ["fn @f()", "fn @f() { call @f | }"] {
        assert!(!inline(&mut shader(&format!("{callee} fn @main() entry {{ call @f | }}"))));
    }
}

#[test]
fn a_large_function_is_inlined_only_at_its_only_call() {
    for body in ["store @out, 1 | ".repeat(1100), "local $big: [int; 1100]".into()] {
        for (calls, left) in [(1, &["main"][..]), (2, &["f", "main"])] {
            let calls = "call @f | ".repeat(calls);
            let mut shader =
                shader(&format!("fn @f() {{ {body} }} fn @main() entry {{ {calls} }}"));
            inline(&mut shader);
            assert_eq!(names(&shader), left);
        }
    }
}

/// `depth` functions, each of which counts, and calls the one before it `calls` times.
fn call_tree(depth: usize, calls: usize) -> Shader {
    let link = |n: usize| {
        format!(
            "fn @f{}() {{ %0: int = atomic.add @total, 1 | {} }}\n",
            n + 1,
            format!("call @f{n} | ").repeat(calls)
        )
    };
    let links: String = (0..depth).map(link).collect();
    shader(&format!("fn @f0() {{ }} {links} fn @main() entry {{ call @f{depth} | }}"))
}

#[test]
fn a_builtin_that_is_one_instruction_is_inlined_only_on_constants() {
    for (name, argument, stays) in
        [("length", "%0", true), ("length", "2", false), ("==", "%0", false)]
    {
        let mut shader = shader(&format!(
            "fn @body(int): int {{ %0: int = parameter.0 | return %0 }}
             fn @main() entry {{ %0: int = load @total | %1: int = call @body {argument} }}"
        ));
        let body = shader.functions.handles().next().unwrap();
        shader.functions[body].builtin = shakedown_ir::BuiltinFunction::from_name(name);
        assert_eq!(inline(&mut shader), !stays, "{name}({argument})");
        assert_eq!(shader.to_string().contains("call"), stays);
    }
}

#[test]
fn a_call_tree_grows_only_with_its_text() {
    let mut shader = call_tree(100, 2);
    optimize(&mut shader);
    assert_valid(&shader);
    assert!(size(&shader) < 20_000, "{}", size(&shader));

    let mut shader = call_tree(3, 1000);
    optimize(&mut shader);
    assert_eq!((names(&shader), size(&shader)), (vec!["f2", "main"], 2002));
}

#[test]
fn a_long_chain_of_calls_is_inlined_in_one_run() {
    let mut shader = call_tree(1000, 1);
    inline(&mut shader);
    assert_eq!((names(&shader), size(&shader)), (vec!["main"], 1000));
}

#[test]
fn inlining_nests_no_deeper_than_64() {
    for extra in ["", "call @f150 | "] {
        let link = |n| {
            let test = "%0: int = load @total | %1: bool = lt %0, 1";
            format!("fn @f{}() {{ {test} | if %1 {{ | call @f{n} | }} | }}\n", n + 1)
        };
        let links: String = (0..200).map(link).collect();
        let main = format!("fn @main() entry {{ {extra}call @f200 | }}");
        let mut shader = shader(&format!("fn @f0() {{ }} {links} {main}"));
        while inline(&mut shader) {}
        // Each if is inside all the earlier ones of its function.
        let listing = shader.to_string();
        let depths = listing.split("fn @").map(|function| function.matches("if %").count());
        assert_eq!(depths.max(), Some(64));
        assert!(names(&shader).len() <= 5, "{:?}", names(&shader));
    }
}
