use shakedown_ir::Shader;
use shakedown_ir::interp::call;
use shakedown_opt::optimize;

use crate::{UNCHANGED, assert_valid, check};

const PASS: &str = "unroll-loops";

#[test]
fn the_copies_go_inside_the_loop() {
    check(
        PASS,
        &[
            (
                "int",
                "loop { %0: int = phi top: 0, a: %1 | %1: int = add %0, 1 | %2: bool = eq %0, 1
                 if %2 { break } a: } return %1",
                "loop { %0: int = add 0, 1 | %1: bool = eq 0, 1 | if false { a: break }
                 %2: int = add %0, 1 | %3: bool = eq %0, 1 | if true { b: break } }
                 %4: int = phi b: %2, a: %0 | return %4",
            ),
            // A continue does not matter if the first round is the last.
            (
                "void",
                "loop { %0: bool = phi top: true, a: %c | if %0 { break } a: continue }",
                "loop { if true { break } continue }",
            ),
            ("void", "loop { a: %0: int = phi top: 0, a: %0 | store @out, %0 }", UNCHANGED),
        ],
    );
}

/// A function of `%i` that gives `%sum` after a loop with the counter `%n`.
fn summing(counter: &str, body: &str) -> Shader {
    let text = format!(
        "shader compute 450 fn @f(int): int {{ local $a: [int; 8] | top: %i: int = parameter.0
         loop {{ %n: {counter}, end: %next | %sum: int = phi top: %i, end: %more | {body} }}
         return %sum }}"
    );
    shakedown_ir::parse(&text.replace(" | ", "\n")).unwrap()
}

#[test]
fn loops_are_unrolled_where_it_pays() {
    let counting = |limit: u32, work: &str| {
        format!(
            "%go: bool = lt %n, {limit} | if %go {{}} else {{ break }} {work}
             %next: int = add %n, 1"
        )
    };
    let square = "end: %more: int = mul %sum, %sum";
    let indexed = "end: store $a[%n], %sum | %x: int = load $a[%n] | %more: int = mul %x, %sum";
    let early = "%big: bool = gt %sum, 20 | if %big { break } end: %more: int = mul %sum, %sum";
    let at_bottom = |step: &str, test: &str| {
        format!(
            "%more: int = mul %sum, %sum | %next: {step} | %stop: bool = {test}
                 if %stop {{ break }} end:"
        )
    };
    for (counter, body, unrolls) in [
        ("int = phi top: 0", counting(0, square), true),
        ("int = phi top: 0", counting(8, square), true),
        ("int = phi top: 0", counting(40, square), false),
        ("int = phi top: %i", counting(8, square), false),
        ("int = phi top: 0", counting(8, indexed), true),
        ("int = phi top: 0", counting(2, early), true),
        ("int = phi top: 1", at_bottom("int = mul %n, 256", "eq %next, 0"), true),
        ("float = phi top: 0.0", at_bottom("float = add %n, 0.25", "ge %next, 1.0"), true),
    ] {
        let mut shader = summing(counter, &body);
        let id = shader.functions.handles().next().unwrap();
        let results = |shader: &Shader| [3, 5, 30].map(|it| call(shader, id, &[it.into()], 9999));
        let expected = results(&shader).map(Result::unwrap);
        optimize(&mut shader);
        assert_valid(&shader);
        assert_eq!(!shader.to_string().contains("loop"), unrolls, "{body}\n{shader}");
        assert_eq!(results(&shader).map(Result::unwrap), expected, "{body}");
    }
}
