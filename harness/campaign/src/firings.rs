//! Counts how often each pass and each rule changed a shader.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakedown_oracles::{Fired, Pass};

/// Counts by the name of a pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Firings(BTreeMap<String, Counts>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Counts {
    /// The runs that changed something.
    runs: u64,
    /// By a rule's index.
    rules: Vec<u64>,
}

impl Firings {
    /// Whether no pass has changed anything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many runs of a pass changed something.
    pub fn of_pass(&self, pass: &Pass) -> u64 {
        self.0.get(pass.name).map_or(0, |counts| counts.runs)
    }

    /// Each rule of a pass, with how often it fired.
    pub fn of_rules(&self, pass: &Pass) -> impl Iterator<Item = (&'static str, u64)> {
        let counts = self.0.get(pass.name).into_iter().flat_map(|counts| &counts.rules);
        pass.rules.iter().copied().zip(counts.copied().chain(std::iter::repeat(0)))
    }

    pub(crate) fn record(&mut self, pass: &Pass, fired: &Fired) {
        let counts = self.0.entry(pass.name.to_owned()).or_default();
        counts.add(1, (0..pass.rules.len()).map(|index| fired.count(index)));
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (name, Counts { runs, rules }) in other.0 {
            self.0.entry(name).or_default().add(runs, rules.into_iter());
        }
    }
}

impl Counts {
    fn add(&mut self, runs: u64, rules: impl ExactSizeIterator<Item = u64>) {
        self.runs += runs;
        self.rules.resize(self.rules.len().max(rules.len()), 0);
        self.rules.iter_mut().zip(rules).for_each(|(total, count)| *total += count);
    }
}
