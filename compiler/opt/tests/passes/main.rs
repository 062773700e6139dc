//! Tests of the passes, on text IR.

mod algebra;
mod clean_phis;
mod composites;
mod copy_propagation;
mod dead_code;
mod dead_control_flow;
mod flatten_ifs;
mod fold_constants;
mod globals;
mod hoist_invariants;
mod inline;
mod memory;
mod pipeline;
mod random;
mod simplify_jumps;
mod split_aggregates;
mod unroll_loops;
mod value_numbering;
mod variables_to_ssa;
mod vulkan;

use shakedown_ir::{Shader, parse, validate};
use shakedown_opt::PASSES;

/// What every test may use.
const PRELUDE: &str = "shader compute 450
    struct #S { .count: int, .vectors: [ivec2; 2] }
    global private @out: int
    global private @wide: ivec3
    global shared @total: int";

/// A function that returns `result`, with `%c: bool`, `%i: int`, `%v: ivec2` and `%s: #S` at hand.
fn function(result: &str, body: &str) -> Shader {
    let shader = parse(&format!(
        "{PRELUDE} fn @f(bool, int, ivec2, #S): {result} {{ top:
            %c: bool = parameter.0\n %i: int = parameter.1
            %v: ivec2 = parameter.2\n %s: #S = parameter.3
            {} }}",
        body.replace(" | ", "\n")
    ));
    let shader = shader.unwrap_or_else(|error| panic!("{error} in {body}"));
    assert_valid(&shader);
    shader
}

#[track_caller]
fn assert_valid(shader: &Shader) {
    if let Err(error) = validate(shader) {
        panic!("{}", error.listing(shader));
    }
}

/// The expected body of a case that the pass must leave alone.
const UNCHANGED: &str = "";

/// Runs a pass on each `(result type, body)`, and compares with the expected body. In both, ` | `
/// ends a line. The pass must report truly whether it changed anything, and be done in one run.
fn check(pass: &str, cases: &[(&str, &str, &str)]) {
    for &(result, before, after) in cases {
        check_case(pass, |body| function(result, body), before, after);
    }
}

/// The same for `(before, after)`, each of which takes the place of `BODY` in a shader's text.
fn check_in(pass: &str, template: &str, cases: &[(&str, &str)]) {
    let build = |body: &str| {
        let shader = parse(&template.replace("BODY", body).replace(" | ", "\n"));
        shader.inspect(assert_valid).unwrap_or_else(|error| panic!("{error} in {body}"))
    };
    cases.iter().for_each(|(before, after)| check_case(pass, build, before, after));
}

fn check_case(pass: &str, build: impl Fn(&str) -> Shader, before: &str, after: &str) {
    let pass = PASSES.iter().find(|it| it.name == pass).unwrap();
    let mut shader = build(before);
    assert_eq!(pass.apply(&mut shader), after != UNCHANGED, "{before}\nbecame\n{shader}");
    assert_valid(&shader);
    let expected = build(if after == UNCHANGED { before } else { after });
    assert!(shader.to_string() == expected.to_string(), "{before}\nbecame\n{shader}");
    assert!(!pass.apply(&mut shader), "{before}");
}
