//! Surveys of small shaders.

mod blame;
mod resources;
mod search;
mod stages;

use shakedown_invent::{Conclusion, Effort, Plain, Survey, survey};
use shakedown_reference::Options;
use shakedown_reference_machine::{ReferenceMachine, check, checker_options};
use shakedown_syntax::{Environment, Stage};
use shakedown_test_files::{Section, ShaderTest, Stop, run_scene};

fn compute(api: Environment, text: &str) -> Plain {
    Plain::new(vec![Section::new(Stage::Compute, text.into())], api)
}

fn surveyed(plain: &Plain) -> Survey {
    survey(plain, Effort::default(), shakedown_check::analyze)
}

/// Runs `test` on the reference, with `right` changed to `wrong` in its shaders.
fn run_with(test: &ShaderTest, [right, wrong]: [&str; 2]) -> Result<(), Stop> {
    let (pipeline, mut shaders) = (test.pipeline.as_ref(), test.shaders.clone());
    let unit = |shader: &mut Section| {
        shader.source = shader.source.replace(right, wrong);
        let options = checker_options(shader.stage, pipeline);
        let (unit, diagnostics) =
            check(&shader.source, options, pipeline, shakedown_check::analyze);
        assert!(!diagnostics.has_errors(), "{}", diagnostics.render("shader", &shader.source));
        unit
    };
    let units: Vec<_> = shaders.iter_mut().map(unit).collect();
    let objects: Vec<_> = shaders.iter().zip(&units).collect();
    run_scene(test.scene(), &test.script, &mut ReferenceMachine::new(&objects, Options::default())?)
}

/// Asserts that the tests run all of `plain`, and that each of the `faults` fails one.
#[track_caller]
fn assert_shows(plain: &Plain, faults: &[[&str; 2]]) -> Survey {
    let found = surveyed(plain);
    assert_eq!(found.conclusion, Conclusion::Conclusive);
    assert_eq!(found.never_ran, []);
    for test in &found.tests {
        assert_eq!(run_with(test, ["main", "main"]), Ok(()));
    }
    for &fault in faults {
        let fails = |test| matches!(run_with(test, fault), Err(Stop::Mismatch(_)));
        assert!(found.tests.iter().any(fails), "{fault:?} does not show in\n{}", found.tests[0]);
    }
    found
}
