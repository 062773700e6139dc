//! The probes that pass just the numbers that an `EXPECT` passes.

use crate::amber::number::{Number, as_compared, rank, ranks, with_rank};
use crate::amber::read::Tolerance;
use crate::{Comparison, Scalar, ScalarType};

/// What `EQ` allows a float where nothing is said. Only doubles lie so close together.
const USUAL: Tolerance = Tolerance { amount: 1e-6, is_percent: true };

pub(super) type Bound = (Comparison, Scalar);

/// None if we lack the comparison.
pub(super) fn bounds(
    kind: ScalarType,
    comparison: Comparison,
    tolerance: Option<Tolerance>,
    number: Number,
) -> Option<Vec<Bound>> {
    let is_half = kind == ScalarType::FLOAT16;
    // Amber compares halves as floats.
    let value = number.to_scalar(if is_half { ScalarType::FLOAT } else { kind })?;
    let (expected, [least, greatest]) = (value.to_f64(), ranks(kind));
    if expected.is_nan() {
        let is_number = (Comparison::GreaterOrEqual, with_rank(kind, least));
        return (comparison == Comparison::NotEqual).then(|| vec![is_number]);
    }
    let is_as_ours = match comparison {
        Comparison::Equal | Comparison::NotEqual => {
            tolerance.is_none()
                && (!kind.is_floating() || (kind == ScalarType::FLOAT && expected.is_finite()))
        }
        _ => !is_half,
    };
    if is_as_ours {
        return Some(vec![(comparison, value)]);
    }
    let Tolerance { amount, is_percent } = tolerance.unwrap_or(USUAL);
    let allowed = if is_percent { amount / 100.0 * expected.abs() } else { amount };
    let is_far = |seen: f64| (seen - expected).abs() > allowed;
    let is_too_low = |seen: f64| match comparison {
        Comparison::Greater => seen <= expected,
        Comparison::GreaterOrEqual => seen < expected,
        _ => comparison == Comparison::Equal && seen < expected && is_far(seen),
    };
    let is_too_high = |seen: f64| match comparison {
        Comparison::Less => seen >= expected,
        Comparison::LessOrEqual => seen > expected,
        _ => comparison == Comparison::Equal && seen > expected && is_far(seen),
    };
    let seen = |rank| as_compared(with_rank(kind, rank));
    let low = first([least, greatest], |rank| !is_too_low(seen(rank)));
    let high = first([least, greatest], |rank| is_too_high(seen(rank))) - 1;
    let is_known = comparison != Comparison::NotEqual && low <= greatest && high >= least;
    is_known.then(|| between(with_rank(kind, low), with_rank(kind, high)))
}

/// The first rank between two for which `holds`, as it does for all later ones.
fn first([mut low, greatest]: [i128; 2], holds: impl Fn(i128) -> bool) -> i128 {
    let mut end = greatest + 1;
    while low < end {
        let middle = low + (end - low) / 2;
        if holds(middle) { end = middle } else { low = middle + 1 }
    }
    low
}

fn between(low: Scalar, high: Scalar) -> Vec<Bound> {
    match rank(low) == rank(high) {
        true => vec![(Comparison::Equal, low)],
        false => vec![(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)],
    }
}

/// The same demands on one place, without what is only there for Amber's sake.
pub(super) fn simplified(mut all: Vec<Bound>) -> Vec<Bound> {
    // How the printer says that a half lies between two numbers on either side of 0.
    if let [
        (Comparison::LessOrEqual, low @ Scalar::Uint16(0x8000..=0xfc00)),
        (Comparison::LessOrEqual, high @ Scalar::Int16(0..=0x7c00)),
    ] = all[..]
    {
        let half = |it: Scalar| Scalar::from_bits(ScalarType::FLOAT16, it.to_bits());
        let [low, high] = [low, high].map(|it| with_rank(ScalarType::FLOAT16, rank(half(it))));
        all = between(low, high);
    }
    // Each of our bounds fails on a NaN.
    let says_more = |&(comparison, value): &Bound| match comparison {
        Comparison::GreaterOrEqual => value.to_f64() != f64::NEG_INFINITY,
        Comparison::LessOrEqual => value.to_f64() != f64::INFINITY,
        _ => true,
    };
    let is_of_one_kind = all.iter().all(|it| it.1.kind() == all[0].1.kind());
    if is_of_one_kind && all.iter().any(|it| says_more(it) && it.0 != Comparison::NotEqual) {
        all.retain(says_more);
    }
    all
}
