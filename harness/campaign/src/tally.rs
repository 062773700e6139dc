//! What the cases of a run add up to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakedown_oracles::Verdict;

use crate::firings::add_counts;
use crate::{EditTally, Features, Firings, Outcome};

/// A program counts once for each target that ran it. The names are stored in campaign folders.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub programs: u64,
    /// Programs that passed or failed.
    pub conclusive: u64,
    /// The edits of the scripts that ran to their end.
    pub edits: EditTally,
    /// What the optimiser of `self` did.
    pub passes: Firings,
    /// The programs whose features were looked at.
    pub sampled: u64,
    /// How many of those have each feature.
    pub features: BTreeMap<String, u64>,
}

impl Tally {
    /// That of one case, with its features if it is in the sample.
    pub(crate) fn of(outcome: Outcome, features: Option<Features>) -> Self {
        Self {
            programs: 1,
            conclusive: matches!(outcome.verdict, Verdict::Pass | Verdict::Fail(_)).into(),
            edits: outcome.edits,
            passes: outcome.firings,
            sampled: features.is_some().into(),
            features: features.iter().flat_map(Features::names).map(|it| (it.into(), 1)).collect(),
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        let Self { programs, conclusive, edits, passes, sampled, features } = other;
        self.programs += programs;
        self.conclusive += conclusive;
        self.edits.applied += edits.applied;
        self.edits.refused += edits.refused;
        self.passes.merge(passes);
        self.sampled += sampled;
        add_counts(&mut self.features, features);
    }
}
