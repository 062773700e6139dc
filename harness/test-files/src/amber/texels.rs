//! Bounds on a channel as a shader loads it, and on the number that an image stores for it.

use super::number::{ranks, with_rank};
use crate::{Channel, Scalar, ScalarType};

/// The part of a step by which a bound may miss it, having been rounded to a float.
const ROUNDING: f64 = 1.0 / 64.0;

/// The least and the greatest number of a type, which bound nothing.
pub(super) fn widest(kind: ScalarType) -> [Scalar; 2] {
    ranks(kind).map(|rank| with_rank(kind, rank))
}

/// What Amber is to compare the stored numbers, of type `kind`, with.
pub(super) fn to_stored(channel: Channel, kind: ScalarType, bounds: [Scalar; 2]) -> [Scalar; 2] {
    let [low, high] = bounds.map(Scalar::to_f64);
    let ends = match channel.steps() {
        // The two least integers both stand for -1.
        Some(steps) if low <= -1.0 => [f64::NEG_INFINITY, (high * steps + ROUNDING).floor()],
        Some(steps) => [(low * steps - ROUNDING).ceil(), (high * steps + ROUNDING).floor()],
        // Amber compares halves as floats, and takes a subnormal one for 0.
        None if channel == Channel::Float16 => {
            let is_tiny = |it: f64| it.abs() < half::f16::MIN_POSITIVE.into();
            return [low, high].map(|it| Scalar::Float(if is_tiny(it) { 0.0 } else { it as f32 }));
        }
        None => [low, high],
    };
    ends.map(|end| Scalar::from_f64(kind, end))
}

/// The bounds, of type `kind`, that just those stored numbers pass. A normalised one has half a step
/// to either side, since a load need not divide exactly.
pub(super) fn to_loaded(channel: Channel, kind: ScalarType, stored: [Scalar; 2]) -> [Scalar; 2] {
    let [low, high] = stored.map(Scalar::to_f64);
    let in_steps = |steps: f64| [(low - 0.5) / steps, (high.max(-steps) + 0.5) / steps];
    channel.steps().map_or([low, high], in_steps).map(|end| Scalar::from_f64(kind, end))
}
