//! What the cases of a run add up to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakedown_verdict::Verdict;

use crate::firings::add_counts;
use crate::{CorpusTally, EditTally, Features, Firings, Outcome, Reasons};

/// The reason for skipping a case of a corpus on a compiler that has taken it, and can run nothing.
pub(crate) const ONLY_ACCEPTED: &str = "running a shader, with no `spirv` command: it was accepted";

/// A program counts once for each target that ran it. The names are stored in campaign folders.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub programs: u64,
    /// Programs that passed or failed.
    pub conclusive: u64,
    /// Programs of which a target only made pipelines. None is conclusive. Missing in older folders.
    #[serde(default)]
    pub only_compiled: u64,
    /// Programs that failed. Missing in older folders.
    #[serde(default)]
    pub(crate) failed: u64,
    /// Why programs neither passed nor failed, by target. Missing in older folders.
    #[serde(default)]
    pub reasons: BTreeMap<String, Reasons>,
    /// The edits of the scripts that ran to their end.
    pub edits: EditTally,
    /// What the optimiser of `self` did.
    pub passes: Firings,
    /// The programs whose features were looked at.
    pub sampled: u64,
    /// How many of those have each feature.
    pub features: BTreeMap<String, u64>,
    #[serde(default, skip_serializing_if = "CorpusTally::is_empty")]
    pub corpus: CorpusTally,
}

pub(crate) fn is_conclusive(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Pass | Verdict::Fail(_))
}

pub(crate) fn is_only_compiled(verdict: &Verdict) -> bool {
    shakedown_targets::is_only_compiled(verdict)
        || matches!(verdict, Verdict::Skip(why) if why == ONLY_ACCEPTED)
}

impl Tally {
    /// That of one case, with its features if it is in the sample.
    pub(crate) fn of(target: &str, outcome: Outcome, features: Option<Features>) -> Self {
        let mut reasons = BTreeMap::<_, Reasons>::new();
        if !is_conclusive(&outcome.verdict) {
            reasons.entry(target.to_owned()).or_default().count(&outcome.verdict);
        }
        Self {
            programs: 1,
            conclusive: is_conclusive(&outcome.verdict).into(),
            only_compiled: is_only_compiled(&outcome.verdict).into(),
            failed: outcome.failure().is_some().into(),
            reasons,
            edits: outcome.edits,
            passes: outcome.firings,
            sampled: features.is_some().into(),
            features: features.iter().flat_map(Features::names).map(|it| (it.into(), 1)).collect(),
            corpus: CorpusTally::default(),
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        let Self {
            programs,
            conclusive,
            only_compiled,
            failed,
            reasons,
            edits,
            passes,
            sampled,
            features,
            corpus,
        } = other;
        self.programs += programs;
        self.conclusive += conclusive;
        self.only_compiled += only_compiled;
        self.failed += failed;
        for (target, reasons) in reasons {
            self.reasons.entry(target).or_default().add(reasons);
        }
        self.edits.applied += edits.applied;
        self.edits.refused += edits.refused;
        self.passes.merge(passes);
        self.sampled += sampled;
        add_counts(&mut self.features, features);
        self.corpus.add(corpus);
    }
}
