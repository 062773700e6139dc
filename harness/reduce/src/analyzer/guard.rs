//! The reference's guard: a candidate must be defined, and its probes get the reference's values.

use crate::glsl::Case;
use serde::{Deserialize, Serialize};
use shakedown_reference::{Binding, Mode, Options};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Environment;
use shakedown_test_files::{
    Command, Machine, Observed, ScalarType, Scope, Stage, Stop, run_script,
};
use shakedown_test_making::probes::{Refreshed, refresh};
use shakedown_typed_tree::Unit;

use super::program::{Form, Frame};

/// As much as `shakedown test` allows.
const FUEL_FOR_ORIGINAL: u64 = 50_000_000;
/// The most that is spent on fragments which no probe sees, unless the failure may be a hang.
const FUEL_FOR_UNSEEN: u64 = 5_000_000;
/// Added to each buffer of a plain shader, for a run-time array.
const SPARE_BYTES: u32 = 1024;

/// How much the reference does for one case.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Effort {
    fuel: u64,
    shading: Shading,
    /// Whether it does without its own bounds for what the API gives no precision.
    is_strict: bool,
}

impl Effort {
    pub(super) fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }
}

/// Which fragments of a draw must be defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Shading {
    /// As on a driver.
    All,
    /// Those that a probe sees, and as many others as [`FUEL_FOR_UNSEEN`] reaches.
    Sample,
    /// Those that a probe sees, since the original has others that are undefined.
    #[default]
    Probed,
}

/// Whether there is any behaviour that could be undefined.
pub(super) fn runs_anything(frame: &Frame, case: &Case) -> bool {
    let runs = |it: &Command| it.is_probe() || is_run(it) || matches!(it, Command::Unsupported(_));
    matches!(frame.form, Form::Shaders(_)) || case.script.iter().any(runs)
}

pub(super) fn is_run(command: &Command) -> bool {
    matches!(command, Command::Compute(_) | Command::Draw(_))
}

/// Whether the probes of `case`, which are true, would be others if nothing ran.
pub(super) fn shows_its_run(frame: &Frame, case: &Case, units: &[Unit], effort: Effort) -> bool {
    let mut idle = case.clone();
    idle.script.retain(|command| !is_run(command));
    !run(frame, &idle, units, effort).is_ok_and(|(script, _)| script == idle.script)
}

/// The effort for candidates, or why the original is not known to be defined. Their fuel is little
/// more than the original needs, since many of them never end.
pub(super) fn effort_for(
    frame: &Frame,
    case: &Case,
    units: &[Unit],
    may_hang: bool,
) -> Result<Effort, Stop> {
    let attempt = |fuel, shading| {
        let (_, used) = run(frame, case, units, Effort { fuel, shading, is_strict: false })?;
        Ok(Effort { fuel: 4 * used + 20_000, shading, is_strict: false })
    };
    if may_hang {
        attempt(FUEL_FOR_ORIGINAL, Shading::All)
    } else if case.script.iter().any(|command| matches!(command, Command::Draw(_))) {
        attempt(FUEL_FOR_UNSEEN, Shading::All).or_else(|stop| match stop {
            Stop::Undefined(_) => attempt(FUEL_FOR_ORIGINAL, Shading::Probed),
            _ => attempt(FUEL_FOR_ORIGINAL, Shading::Sample),
        })
    } else {
        attempt(FUEL_FOR_ORIGINAL, Shading::Probed)
    }
}

/// The script, with probes that every conforming implementation passes.
pub(super) fn true_script(
    frame: &Frame,
    case: &Case,
    units: &[Unit],
    effort: Effort,
) -> Result<Vec<Command>, Stop> {
    let (script, _) = run(frame, case, units, effort)?;
    let sample = Effort { fuel: FUEL_FOR_UNSEEN, shading: Shading::All, ..effort };
    if effort.shading == Shading::Sample
        && let Err(undefined @ Stop::Undefined(_)) = run(frame, case, units, sample)
    {
        return Err(undefined);
    }
    Ok(script)
}

/// What speaks against a result whose fragments have been only sampled so far.
pub(super) fn unseen_fragments(
    frame: &Frame,
    case: &Case,
    units: &[Unit],
    effort: Effort,
) -> Option<String> {
    (effort.shading == Shading::Sample).then_some(())?;
    let all = Effort { fuel: FUEL_FOR_ORIGINAL, shading: Shading::All, ..effort };
    let why = describe(&run(frame, case, units, all).err()?);
    Some(format!("the reference cannot vouch for the fragments that no probe sees: {why}"))
}

pub(super) fn describe(stop: &Stop) -> String {
    match stop {
        Stop::Unsupported(what) => format!("it does not implement {what}"),
        Stop::Undefined(why) => format!("its behaviour is undefined: {why}"),
        other => other.detail().to_owned(),
    }
}

/// Returns the script with true probes, and the fuel that it takes.
fn run(
    frame: &Frame,
    case: &Case,
    units: &[Unit],
    effort: Effort,
) -> Result<(Vec<Command>, u64), Stop> {
    if !runs_anything(frame, case) {
        return Ok((case.script.clone(), 0));
    }
    if case.environment == Environment::Vulkan && case.pipeline.is_none() {
        return Err(Stop::Unsupported("Vulkan GLSL".into()));
    }
    let (test, fuel) = (frame.test(case), effort.fuel);
    if let Some((header, _)) = test.other_sections.iter().find(|it| it.0 != "vertex data") {
        return Err(Stop::Unsupported(format!("the section `[{header}]`")));
    }
    let mode = if effort.is_strict { Mode::Strict } else { Mode::Judge };
    let options = Options { fuel, mode, api: case.api };
    if let Form::Shaders(_) = frame.form {
        if let Some(source) = case.sources.iter().find(|source| source.stage != Stage::Compute) {
            return Err(Stop::Unsupported(format!("a {} shader with no script", source.stage)));
        }
        let objects: Vec<_> = test.shaders.iter().zip(units).collect();
        let mut machine = ReferenceMachine::new(&objects, options)?;
        run_on_zeros(&mut machine)?;
        return Ok((Vec::new(), fuel - machine.fuel()));
    }
    let scope = if effort.shading == Shading::All { Scope::AllFragments } else { Scope::Probed };
    let Refreshed { script, fuel_used } = refresh(&test, units, options, scope)?;
    Ok((script, fuel_used))
}

/// A plain shader has no script, so one work group runs on buffers of zeros.
fn run_on_zeros(machine: &mut ReferenceMachine) -> Result<(), Stop> {
    let mut results = Vec::new();
    for block in machine.program().blocks().to_vec() {
        let Binding::Storage(binding) = block.binding else { continue };
        let size = block.size.saturating_add(SPARE_BYTES);
        run_script(&[Command::CreateBuffer { binding, size }.into()], machine)?;
        results.extend((0..size).step_by(4).map(|offset| (binding, offset)));
    }
    machine.dispatch([1; 3], &shakedown_test_files::DrawState::default())?;
    results.into_iter().try_for_each(|(binding, offset)| {
        match machine.read_buffer(binding, offset, ScalarType::UINT) {
            Observed::Undefined(why) => Err(Stop::Undefined(why)),
            _ => Ok(()),
        }
    })
}
