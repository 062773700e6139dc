//! Probes of colours, depths and texels.

use shakedown_test_files::{Area, Command, Sighting, Stop};

use super::tolerance::widen_tolerance;

/// Which probes get new values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overwrite {
    All,
    /// One that is within its tolerance stays as its author wrote it.
    Failing,
}

/// Whether a command draws or probes pixels.
pub(super) fn concerns(command: &Command) -> bool {
    matches!(
        command,
        Command::Draw(_)
            | Command::ProbePixels { .. }
            | Command::ProbeDepth { .. }
            | Command::ProbeTexel { .. }
    )
}

/// Gives the probes of `script` what a survey of it saw. One whose pixels differ keeps the first.
pub(crate) fn record(
    script: &mut [Command],
    sightings: &[Sighting],
    overwrite: Overwrite,
) -> Result<(), Stop> {
    for seen in sightings.chunk_by(|left, right| left.step == right.step) {
        let first = &seen[0];
        if seen.len() == 1 && widen_tolerance(script, first) {
            continue;
        }
        let passes = |values: &[f32]| seen.iter().all(|it| it.judge(values).is_ok());
        let is_stale = |values: &[f32]| overwrite == Overwrite::All || !passes(values);
        match &mut script[first.step] {
            Command::ProbePixels { area, color } if is_stale(color) => {
                *color = first.expected(color.len())?;
                if !passes(color) {
                    *area = Area::Pixel([first.area.x, first.area.y]);
                }
            }
            Command::ProbeDepth { depth, .. } if is_stale(&[*depth]) => {
                *depth = first.expected(1)?[0];
            }
            Command::ProbeTexel { bounds, .. }
                if overwrite == Overwrite::All || first.judge_bounds(bounds).is_err() =>
            {
                // A channel that has no bounds now keeps the old ones, and so gives the reason.
                for (old, new) in bounds.iter_mut().zip(first.bounds()) {
                    *old = old.and(new).or(*old);
                }
                first.judge_bounds(bounds)?;
            }
            _ => {}
        }
    }
    Ok(())
}
