//! Compares what a machine saw with what a probe expects.

use std::cmp::Ordering;

use crate::{Comparison, Observed, Scalar, Sighting, Stop, TexelBounds, texel_bounds};

/// A probe's value has at most this many decimals, unless only more would pass.
const MAX_DECIMALS: i32 = 9;

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

impl Sighting {
    /// The tightest bounds for a probe of this texel. An undefined or unknown channel has none.
    pub fn bounds(&self) -> TexelBounds {
        texel_bounds(&self.color)
    }

    /// Judges it as a probe with these bounds would.
    pub fn judge_bounds(&self, bounds: &TexelBounds) -> Result<(), Stop> {
        judge_texel(&self.color, bounds)
    }

    /// Judges these pixels as a probe of these channels would.
    pub fn judge(&self, expected: &[f32]) -> Result<(), Stop> {
        judge_pixel(&self.color, expected, self.tolerance, [self.area.x, self.area.y])
    }

    /// The values for a probe of the first `channels` that every allowed colour passes: short
    /// decimals near the middle. It fails if a channel is undefined, unknown or too uncertain.
    pub fn expected(&self, channels: usize) -> Result<Vec<f32>, Stop> {
        let channel = |(seen, tolerance): (&Observed, f32)| {
            let [low, high] = bounds(seen)?.map(Scalar::to_f64);
            let (middle, slack) = (low.midpoint(high), f64::from(tolerance) - (high - low) / 2.0);
            let step = (middle * 255.0).round();
            if self.is_in_steps && (0.0..=255.0).contains(&step) {
                return Ok(step.abs() as f32 / 255.0);
            }
            let scales = (0..=MAX_DECIMALS).map(|decimals| 10_f64.powi(decimals));
            let mut rounded = scales.map(|scale| (middle * scale).round() / scale);
            Ok(rounded.find(|it| (it - middle).abs() <= slack / 8.0).unwrap_or(middle) as f32)
        };
        let channels = self.color.iter().zip(self.tolerance).take(channels);
        let expected = channels.map(channel).collect::<Result<Vec<_>, _>>()?;
        self.judge(&expected).map(|()| expected)
    }
}

impl Observed {
    /// Judges it as a probe would.
    pub fn judge(&self, comparison: Comparison, expected: Scalar) -> Result<(), Stop> {
        judge(self, comparison, expected)
    }
}

fn bounds(observed: &Observed) -> Result<[Scalar; 2], Stop> {
    match observed {
        Observed::Exact(value) => Ok([*value; 2]),
        Observed::Range(low, high) => Ok([*low, *high].map(Scalar::Double)),
        Observed::Undefined(cause) => Err(Stop::Undefined(cause.clone())),
        Observed::Unknown(why) => Err(Stop::Inconclusive(why.clone())),
    }
}

/// Judges each expected channel of the pixel at `(x, y)`. A wrong one outweighs an open one.
pub(super) fn judge_pixel(
    seen: &[Observed; 4],
    expected: &[f32],
    tolerance: [f32; 4],
    [x, y]: [u32; 2],
) -> Result<(), Stop> {
    let names: &[_] = if expected.len() == 1 { &["depth"] } else { &CHANNELS };
    let mut tally = Tally::default();
    for (channel, &expected) in expected.iter().enumerate() {
        let (expected, tolerance) = (f64::from(expected), f64::from(tolerance[channel]));
        let place = |stop| match stop {
            Stop::Mismatch(saw) => {
                Stop::Mismatch(format!("{saw} as {} of pixel ({x}, {y})", names[channel]).into())
            }
            other => other,
        };
        for (comparison, bound) in [
            (Comparison::GreaterOrEqual, expected - tolerance),
            (Comparison::LessOrEqual, expected + tolerance),
        ] {
            tally.add(judge(&seen[channel], comparison, Scalar::Double(bound)).map_err(place))?;
        }
    }
    tally.outcome()
}

/// Judges each channel that has bounds. A wrong one outweighs an open one.
pub(super) fn judge_texel(seen: &[Observed; 4], bounds: &TexelBounds) -> Result<(), Stop> {
    let mut tally = Tally::default();
    for ((seen, bounds), name) in seen.iter().zip(bounds).zip(CHANNELS) {
        let place = |stop| match stop {
            Stop::Mismatch(saw) => Stop::Mismatch(format!("{saw} as {name}").into()),
            other => other,
        };
        let comparisons = [Comparison::GreaterOrEqual, Comparison::LessOrEqual];
        for (comparison, &bound) in comparisons.into_iter().zip(bounds.iter().flatten()) {
            tally.add(judge(seen, comparison, bound).map_err(place))?;
        }
    }
    tally.outcome()
}

/// Holds back the first inconclusive outcome, since a later one may still fail.
#[derive(Default)]
pub(super) struct Tally(Option<Stop>);

impl Tally {
    pub(super) fn add(&mut self, outcome: Result<(), Stop>) -> Result<(), Stop> {
        match outcome {
            Err(open @ Stop::Inconclusive(_)) => {
                self.0.get_or_insert(open);
                Ok(())
            }
            other => other,
        }
    }

    pub(super) fn outcome(self) -> Result<(), Stop> {
        self.0.map_or(Ok(()), Err)
    }
}

/// Passes if every value that `observed` stands for compares as asked, and fails if none does.
pub(super) fn judge(
    observed: &Observed,
    comparison: Comparison,
    expected: Scalar,
) -> Result<(), Stop> {
    let ends = bounds(observed)?;
    let [low, high] = ends.map(|end| end.compare(expected));
    let each = |holds: fn(Ordering) -> bool| (low.is_some_and(holds), high.is_some_and(holds));
    let all_equal = each(Ordering::is_eq) == (true, true);
    let some_equal = low.is_some_and(Ordering::is_le) && high.is_some_and(Ordering::is_ge);
    let by_ends = |holds| {
        let (at_low, at_high) = each(holds);
        (at_low && at_high, at_low || at_high)
    };
    let (all, some) = match comparison {
        Comparison::Equal => (all_equal, some_equal),
        Comparison::NotEqual => (!some_equal, !all_equal),
        Comparison::Less => by_ends(Ordering::is_lt),
        Comparison::LessOrEqual => by_ends(Ordering::is_le),
        Comparison::Greater => by_ends(Ordering::is_gt),
        Comparison::GreaterOrEqual => by_ends(Ordering::is_ge),
    };
    let [low, high] = ends.map(Scalar::to_f64);
    match observed {
        _ if all => Ok(()),
        Observed::Exact(value) => Err(Stop::Mismatch(format!("saw {value}").into())),
        _ if some => {
            Err(Stop::Inconclusive(format!("any value from {low:?} to {high:?} is allowed")))
        }
        _ => Err(Stop::Mismatch(format!("saw a value from {low:?} to {high:?}").into())),
    }
}
