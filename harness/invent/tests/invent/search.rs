//! The search reaches code that random inputs would miss, and says what it did not reach.

use shakedown_invent::{Conclusion, Effort, Reason, one_test, survey};
use shakedown_syntax::Environment::Vulkan;

use crate::{assert_shows, compute, run_with, surveyed};

const HEAD: &str = "#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) uniform In { int mode; uint flags; float level; vec3 near, far; };
    layout(binding = 1) buffer Out { float result; };";

fn with_main(body: &str) -> shakedown_invent::Plain {
    compute(Vulkan, &format!("{HEAD}\nvoid main() {{\n{body}\n}}"))
}

#[test]
fn it_finds_the_numbers_that_branches_ask_for() {
    let plain = with_main(
        "result = level;
        switch (mode) { case 70: result += 1.0; break; case -9: result += 2.0; break; default: result += 3.0; }
        if (mode + 5 == 1234 && level > 300.0) result *= 4.0;
        if ((flags & 64u) != 0u) result -= 5.0;",
    );
    assert_shows(&plain, &[["1.0", "1.5"], ["2.0", "2.5"], ["4.0", "4.5"], ["5.0", "5.5"]]);
}

#[test]
fn it_makes_terms_matter_that_are_mostly_zero() {
    let plain = with_main(
        "float cone = smoothstep(0.96, 0.99, dot(normalize(near), normalize(far)));
        result = 1.0 + cone * level + max(near.x - 20.0, 0.0) * 3.0;",
    );
    assert_shows(&plain, &[["cone * level", "cone / level"], ["0.96", "0.9"], ["3.0", "2.0"]]);
}

#[test]
fn it_leaves_a_domain_error_behind_and_notes_it() {
    let found = assert_shows(&with_main("result = sqrt(level - 3.0);"), &[["3.0", "2.0"]]);
    let hazard = &found.hazards[0];
    assert_eq!(hazard.place.as_ref().unwrap().line, 6);
    assert!((1..found.inputs).contains(&hazard.inputs));
}

#[test]
fn it_names_the_lines_that_never_ran() {
    let found = surveyed(&with_main("result = level;\nif (flags * 2u == 7u)\nresult = 0.0;"));
    assert_eq!(found.conclusion, Conclusion::Conclusive);
    assert_eq!(found.never_ran.iter().map(|it| it.line).collect::<Vec<_>>(), [8]);
    assert_eq!(found.statements, 3);
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let effort = Effort { fuel: 100_000, ..Effort::default() };
    let found = survey(
        &with_main("while (flags * 2u != 7u) result = 1.0;"),
        effort,
        shakedown_check::analyze,
    );
    assert_eq!(found.doubts[0].cause, Reason::Fuel);
    assert!(matches!(found.conclusion, Conclusion::Inconclusive(_)) && found.tests.is_empty());
}

#[test]
fn a_shader_with_no_output_is_told_from_one_that_never_writes_it() {
    assert_eq!(surveyed(&with_main("float unused = level;")).conclusion, Conclusion::NoOutput);
    let found = surveyed(&with_main("if (flags * 2u == 7u) result = 1.0;"));
    assert!(matches!(found.conclusion, Conclusion::Inconclusive(_)), "{:?}", found.conclusion);
}

#[test]
fn the_seed_alone_decides_the_survey() {
    let plain = with_main("result = mode > 2 ? level : near.x;");
    let with_seed =
        |seed| survey(&plain, Effort { seed, ..Effort::default() }, shakedown_check::analyze);
    assert_eq!(with_seed(1), with_seed(1));
    assert_ne!(with_seed(1).tests, with_seed(2).tests);
}

#[test]
fn one_test_has_true_probes() {
    let test =
        one_test(&with_main("result = level * near.y;"), 0, shakedown_check::analyze).unwrap();
    assert_eq!(run_with(&test, ["near.y", "near.y"]), Ok(()));
    assert!(run_with(&test, ["near.y", "far.y"]).is_err());
    let refusal = one_test(&with_main("result = nothing;"), 0, shakedown_check::analyze);
    assert!(matches!(refusal, Err(Conclusion::Invalid { shader: 0, .. })));
}
