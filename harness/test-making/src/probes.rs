//! Writes probes that every conforming implementation passes, from a run of the reference.
//!
//! [`BufferSlot::probes`] makes new ones. [`refresh`] gives new values to those that a test has.

mod buffers;
pub(crate) mod pixels;
mod tolerance;

use std::borrow::Borrow;

use shakedown_reference::Options;
use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{Command, Scope, ShaderTest, Stop, run_scene, survey};
use shakedown_typed_tree::Unit;

pub use buffers::BufferSlot;
use pixels::Overwrite;
pub use tolerance::fitted;

/// A script whose probes have the reference's values.
#[derive(Clone, Debug, PartialEq)]
pub struct Refreshed {
    /// The commands. A probe of a buffer may have become two bounds, or two bounds one probe.
    pub script: Vec<Command>,
    /// The most fuel that one run of it took.
    pub fuel_used: u64,
}

/// Runs `test`, whose checked shaders are `units`, and makes its probes of buffers, colours and
/// depths true. `scope` says which fragments must be defined.
///
/// It stops if the run or a probed value is undefined or not known.
pub fn refresh(
    test: &ShaderTest,
    units: &[impl Borrow<Unit>],
    options: Options,
    scope: Scope,
) -> Result<Refreshed, Stop> {
    let objects: Vec<_> = test.shaders.iter().zip(units.iter().map(Borrow::borrow)).collect();
    let mut given: Vec<_> = test.script.iter().map(|step| step.command.clone()).collect();
    let mut fuel_used = 0;
    if given.iter().any(pixels::concerns) {
        let mut machine = ReferenceMachine::new(&objects, options)?;
        let sightings = survey(test.scene(), &test.script, scope, &mut machine)?;
        pixels::record(&mut given, &sightings, Overwrite::Failing)?;
        fuel_used = options.fuel - machine.fuel();
        if given.iter().all(|command| pixels::concerns(command) || !command.is_probe()) {
            return Ok(Refreshed { script: given, fuel_used });
        }
    }
    let is_probe = |command: &Command| matches!(command, Command::ProbeBuffer { .. });
    let (mut script, mut actions) = (Vec::new(), Vec::new());
    // A script runs only from its start, so each row of probes gets a run of its own.
    for part in given.chunk_by(|left, right| !is_probe(left) || is_probe(right)) {
        let (commands, probes) = part.split_at(part.partition_point(|it| !is_probe(it)));
        script.extend_from_slice(commands);
        actions.extend(commands.iter().cloned().map(Into::into));
        let mut machine = ReferenceMachine::new(&objects, options)?;
        run_scene(test.scene(), &actions, &mut machine)?;
        fuel_used = fuel_used.max(options.fuel - machine.fuel());
        let mut row = Vec::new();
        for probe in probes {
            let probes = buffers::refresh(probe, &script, &machine)?;
            if !row.ends_with(&probes) {
                row.extend(probes);
            }
        }
        script.extend(row);
    }
    Ok(Refreshed { script, fuel_used })
}
