//! Counts how often each pass and each rule changed a shader.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakedown_oracles::{Fired, Pass};

/// Counts by the name of a pass. What never fired is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Firings(BTreeMap<String, Counts>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Counts {
    /// The runs that changed something.
    fired: u64,
    rules: BTreeMap<String, u64>,
}

impl Firings {
    /// Whether no pass has changed anything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many runs of a pass changed something.
    pub fn of_pass(&self, pass: &Pass) -> u64 {
        self.0.get(pass.name).map_or(0, |counts| counts.fired)
    }

    /// Each rule of a pass, with how often it fired.
    pub fn of_rules(&self, pass: &Pass) -> impl Iterator<Item = (&'static str, u64)> {
        let counts = self.0.get(pass.name);
        let count = move |rule| counts.and_then(|it| it.rules.get(rule)).copied().unwrap_or(0);
        pass.rules.iter().map(move |&rule| (rule, count(rule)))
    }

    pub(crate) fn record(&mut self, pass: &Pass, fired: &Fired) {
        let counts = self.0.entry(pass.name.to_owned()).or_default();
        counts.fired += 1;
        let rules = pass.rules.iter().enumerate().map(|(index, rule)| (rule, fired.count(index)));
        let fired_rules = rules.filter(|&(_, count)| count > 0);
        add_counts(&mut counts.rules, fired_rules.map(|(&rule, count)| (rule.to_owned(), count)));
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (name, Counts { fired, rules }) in other.0 {
            let counts = self.0.entry(name).or_default();
            counts.fired += fired;
            add_counts(&mut counts.rules, rules);
        }
    }
}

pub(crate) fn add_counts(
    totals: &mut BTreeMap<String, u64>,
    counts: impl IntoIterator<Item = (String, u64)>,
) {
    for (name, count) in counts {
        *totals.entry(name).or_default() += count;
    }
}
