//! Probes of colours in floats, for piglit, which takes a value and a tolerance and no bounds.

use shakedown_test_files::{Command, Observed, Sighting};

/// No tolerance is below this, nor below this share of the value, which a float rounds.
const LEAST: f64 = 1e-6;
/// Leaves room for the value to be a short decimal.
const MARGIN: f64 = 1.25;
/// No tolerance is widened beyond piglit's usual one, or beyond this share of a larger value.
const WIDEST: f32 = 0.01;

/// A narrow tolerance, and the values of the first `channels` that every allowed colour passes with
/// it. None if one of those is undefined or unknown.
pub fn fitted(seen: &Sighting, channels: usize) -> Option<([f32; 4], Vec<f32>)> {
    let tolerance = seen.color.each_ref().map(|it| {
        let (low, high) = match *it {
            Observed::Exact(value) => (value.to_f64(), value.to_f64()),
            Observed::Range(low, high) => (low, high),
            Observed::Undefined(_) | Observed::Unknown(_) => (0.0, 0.0),
        };
        round_up((high - low) / 2.0 * MARGIN + LEAST * low.abs().max(high.abs()).max(1.0))
    });
    tolerance.iter().all(|it| it.is_finite()).then_some(())?;
    let fitted = Sighting { tolerance, is_in_steps: false, ..seen.clone() };
    Some((tolerance, fitted.expected(channels).ok()?))
}

/// Fits a probe anew if it has a `tolerance` of its own, which has become too narrow for what the
/// reference allows. Returns whether it has.
pub(super) fn widen_tolerance(script: &mut [Command], seen: &Sighting) -> bool {
    let Some([Command::Tolerance(tolerance), Command::ProbePixels { color, .. }, later @ ..]) =
        seen.step.checked_sub(1).and_then(|before| script.get_mut(before..))
    else {
        return false;
    };
    let mut served = later.iter().take_while(|it| !matches!(it, Command::Tolerance(_)));
    let is_shared = served.any(|it| matches!(it, Command::ProbePixels { .. }));
    let is_narrow = || seen.judge(color).is_err() && seen.expected(color.len()).is_err();
    if is_shared || seen.is_in_steps || !is_narrow() {
        return false;
    }
    let is_tight = |(tolerance, color): &([f32; 4], Vec<f32>)| {
        color.iter().zip(tolerance).all(|(value, &it)| it <= WIDEST * value.abs().max(1.0))
    };
    fitted(seen, color.len()).filter(is_tight).map(|new| (*tolerance, *color) = new).is_some()
}

/// The next number that has one digit other than 0.
fn round_up(value: f64) -> f32 {
    let unit = 10_f64.powf(value.log10().floor());
    ((value / unit).ceil() * unit) as f32
}
