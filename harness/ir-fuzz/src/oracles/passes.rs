//! Checks passes on IR that has no script to say how it should run.

use shakedown_ir::Shader;
use shakedown_opt::{Fired, Pass, Schedule};
use shakedown_verdict::{Failure, Kind, Step};

use super::specialized::Behaviours;
use super::validity::broken;
use super::{Observer, diff};

/// Runs a pass in sight of the observer, and tells whether it changed anything.
pub fn run_pass(pass: &Pass, shader: &mut Shader, observer: &mut dyn Observer) -> bool {
    observer.step(&Step::named(pass.name));
    let mut fired = Fired::default();
    let changed = (pass.run)(shader, &mut fired);
    if changed {
        observer.fired(pass, &fired);
    }
    changed
}

/// Each pass must keep the shader valid and its meaning, whatever its shape. The quick check runs
/// only the last IR. When it fails, a replay runs the output of every pass.
///
/// The shader must be valid, and pass [`check_text_form`](super::check_text_form).
pub fn check_passes(
    shader: &mut Shader,
    schedule: Schedule<'_>,
    observer: &mut dyn Observer,
) -> Result<(), Failure> {
    let (behaviour, first) = (Behaviours::of(shader), shader.to_string());
    let validate =
        |shader: &Shader| shakedown_ir::validate(shader).map_err(|it| broken(&it, shader));
    let quick = run_passes(shader, schedule.clone(), observer, |shader, _, changed| {
        if changed { validate(shader) } else { Ok(()) }
    });
    let last = || validate(shader).and_then(|()| behaviour.check_kept_by(shader));
    let in_any_pass = |failure| Failure { step: Step::Optimize, ..failure };
    let Err(failure) = quick.and_then(|()| last().map_err(in_any_pass)) else { return Ok(()) };

    let mut shader = shakedown_ir::parse(&first).expect("the text form has been checked");
    let mut before = first;
    run_passes(&mut shader, schedule, observer, |shader, step, _| {
        validate(shader)?;
        let after = shader.to_string();
        behaviour
            .check_kept_by(shader)
            .map_err(|failure| failure.with_evidence(diff(&before, &after, step)))?;
        before = after;
        Ok(())
    })?;
    Err(failure)
}

/// `after_each` is told the pass's name, and whether it admits to a change.
fn run_passes(
    shader: &mut Shader,
    mut schedule: Schedule<'_>,
    observer: &mut dyn Observer,
    mut after_each: impl FnMut(&Shader, &str, bool) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut changed = true;
    while let Some(pass) = schedule.next_pass(changed) {
        changed = run_pass(pass, shader, observer);
        after_each(shader, pass.name, changed)
            .map_err(|failure| Failure { step: Step::named(pass.name), ..failure })?;
    }
    if schedule.converged() {
        return Ok(());
    }
    Err(Failure::new(Kind::NoFixedPoint, &Step::Optimize, "the passes never stop changing the IR"))
}
