//! Compares what a machine saw with what a probe expects.

use crate::{Comparison, Observed, Stop};

/// Judges each expected channel of the pixel at `(x, y)`. A wrong one outweighs an open one.
pub(super) fn judge_pixel(
    seen: &[Observed; 4],
    expected: &[f32],
    tolerance: [f32; 4],
    [x, y]: [u32; 2],
) -> Result<(), Stop> {
    let names: &[_] =
        if expected.len() == 1 { &["depth"] } else { &["red", "green", "blue", "alpha"] };
    let mut tally = Tally::default();
    for (channel, &expected) in expected.iter().enumerate() {
        let (expected, tolerance) = (f64::from(expected), f64::from(tolerance[channel]));
        let place = |stop| match stop {
            Stop::Mismatch(saw) => {
                Stop::Mismatch(format!("{saw} as {} of pixel ({x}, {y})", names[channel]))
            }
            other => other,
        };
        for (comparison, bound) in [
            (Comparison::GreaterOrEqual, expected - tolerance),
            (Comparison::LessOrEqual, expected + tolerance),
        ] {
            tally.add(judge(&seen[channel], comparison, bound).map_err(place))?;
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
    expected: f64,
) -> Result<(), Stop> {
    let (low, high) = match observed {
        Observed::Exact(value) => (value.to_f64(), value.to_f64()),
        Observed::Range(low, high) => (*low, *high),
        Observed::Undefined(cause) => return Err(Stop::Undefined(cause.clone())),
        Observed::Unknown(why) => return Err(Stop::Inconclusive(why.clone())),
    };
    let (all_equal, some_equal) =
        (low == expected && high == expected, (low..=high).contains(&expected));
    let (all, some) = match comparison {
        Comparison::Equal => (all_equal, some_equal),
        Comparison::NotEqual => (!some_equal, !all_equal),
        Comparison::Less => (high < expected, low < expected),
        Comparison::LessOrEqual => (high <= expected, low <= expected),
        Comparison::Greater => (low > expected, high > expected),
        Comparison::GreaterOrEqual => (low >= expected, high >= expected),
    };
    match observed {
        _ if all => Ok(()),
        Observed::Exact(value) => Err(Stop::Mismatch(format!("saw {value}"))),
        _ if some => {
            Err(Stop::Inconclusive(format!("any value from {low:?} to {high:?} is allowed")))
        }
        _ => Err(Stop::Mismatch(format!("saw a value from {low:?} to {high:?}"))),
    }
}
