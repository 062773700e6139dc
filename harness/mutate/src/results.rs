//! What the probes of a script expect, as numbers: to tell whether a mutant shows anything.

use std::collections::{BTreeMap, BTreeSet};

use shakedown_test_files::{Command, Comparison, Scalar};

/// piglit's, for colours and depths.
const DEFAULT_TOLERANCE: f32 = 0.01;
/// Bounds that are further apart than this share of their size would let a wrong operand pass.
const MAX_RELATIVE_WIDTH: f64 = 0.125;

/// How many draws and dispatches come before a probe, and which of their results it reads.
type Key = (usize, Subject);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// A probe of these may become two.
    Buffer { binding: u32, offset: u32 },
    /// The rank of any other probe, and a channel.
    Other(usize, usize),
}

#[derive(Clone, Copy)]
struct Bounds {
    low: f64,
    high: f64,
    /// It is as tight as the test's author wanted it.
    is_tolerance: bool,
}

impl Bounds {
    const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY, is_tolerance: false };

    fn around(value: f32, tolerance: f32) -> Self {
        let (value, tolerance) = (f64::from(value), f64::from(tolerance));
        Self { low: value - tolerance, high: value + tolerance, is_tolerance: true }
    }

    fn is_narrow(self) -> bool {
        let (width, size) = (self.high - self.low, self.low.abs().max(self.high.abs()).max(0.125));
        self.is_tolerance
            || self.low == self.high
            || width.is_finite() && width <= size * MAX_RELATIVE_WIDTH
    }

    fn excludes(self, other: Self) -> bool {
        self.high < other.low || other.high < self.low
    }
}

#[derive(Default)]
pub(crate) struct Results(BTreeMap<Key, Bounds>);

/// How much a script shows of its shaders.
#[derive(Clone, Copy)]
pub(crate) struct Showing {
    /// The narrow results that would be others if no shader ran.
    pub(crate) results: usize,
    /// How many different values they have.
    pub(crate) values: usize,
}

impl Results {
    /// `is_run` tells the commands that stand for draws and dispatches.
    pub(crate) fn of(script: &[Command], is_run: fn(&Command) -> bool) -> Self {
        let (mut all, mut runs, mut rank) = (BTreeMap::new(), 0, 0);
        let mut tolerance = [DEFAULT_TOLERANCE; 4];
        for command in script {
            runs += usize::from(is_run(command));
            let channels = match *command {
                Command::Tolerance(new) => {
                    tolerance = new;
                    continue;
                }
                Command::ProbeBuffer { binding, offset, comparison, value } => {
                    let bounds = all
                        .entry((runs, Subject::Buffer { binding, offset }))
                        .or_insert(Bounds::ANY);
                    let value = value.to_f64();
                    (bounds.low, bounds.high) = match comparison {
                        Comparison::Equal => (value, value),
                        Comparison::Greater | Comparison::GreaterOrEqual => (value, bounds.high),
                        Comparison::Less | Comparison::LessOrEqual => (bounds.low, value),
                        // A `bool` that is true.
                        Comparison::NotEqual => (1.0, 1.0),
                    };
                    continue;
                }
                Command::ProbePixels { ref color, .. } => {
                    color.iter().zip(tolerance).map(|(&it, off)| Bounds::around(it, off)).collect()
                }
                Command::ProbeDepth { depth, .. } => vec![Bounds::around(depth, DEFAULT_TOLERANCE)],
                Command::ProbeTexel { bounds, .. } => {
                    let between = |[low, high]: [Scalar; 2]| Bounds {
                        low: low.to_f64(),
                        high: high.to_f64(),
                        ..Bounds::ANY
                    };
                    bounds.iter().map(|it| it.map_or(Bounds::ANY, between)).collect()
                }
                Command::ProbeCounter { value, .. } => vec![Bounds::around(value as f32, 0.0)],
                _ => continue,
            };
            rank += 1;
            all.extend(
                channels
                    .into_iter()
                    .enumerate()
                    .map(|(at, it)| ((runs, Subject::Other(rank, at)), it)),
            );
        }
        Self(all)
    }

    /// `idle` has the results of the script with no draws and dispatches, if it has any.
    pub(crate) fn showing(&self, idle: &Self) -> Showing {
        let shows = |(key, bounds): &(&Key, &Bounds)| {
            bounds.is_narrow() && idle.0.get(key).is_none_or(|it| it.excludes(**bounds))
        };
        let shown = self.0.iter().filter(shows).map(|(_, it)| it.low.to_bits());
        let shown: Vec<_> = shown.collect();
        Showing { results: shown.len(), values: BTreeSet::from_iter(shown).len() }
    }

    /// Whether a run that passes these probes fails one of the others.
    pub(crate) fn differ_from(&self, other: &Self) -> bool {
        self.0.iter().any(|(key, bounds)| other.0.get(key).is_some_and(|it| it.excludes(*bounds)))
    }
}
