//! Why cases neither passed nor failed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use shakedown_verdict::{Cause, Verdict};

/// A tool may word every refusal differently, and a checkpoint must stay small.
const MAX_SORTS: usize = 200;
const SHOWN: usize = 5;

/// The names are stored in campaign folders.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reasons {
    pub cases: u64,
    /// By status and by the words that are not particular to one case.
    sorts: BTreeMap<String, Reason>,
}

/// The cases that have one sort of reason.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reason {
    pub count: u64,
    pub status: String,
    /// The reason of the first case.
    pub example: String,
}

impl Reasons {
    /// Counts one case.
    pub fn count(&mut self, verdict: &Verdict) {
        let (status, detail) = (verdict.status(), verdict.detail());
        let example = detail.lines().next().unwrap_or_default().to_owned();
        self.cases += 1;
        let sort = format!("{status}: {}", Cause::gist(&example));
        self.insert(sort, Reason { count: 1, status: status.into(), example });
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.cases += other.cases;
        other.sorts.into_iter().for_each(|(sort, reason)| self.insert(sort, reason));
    }

    fn insert(&mut self, sort: String, reason: Reason) {
        if let Some(known) = self.sorts.get_mut(&sort) {
            known.count += reason.count;
        } else if self.sorts.len() < MAX_SORTS {
            self.sorts.insert(sort, reason);
        }
    }

    /// The commonest first.
    pub fn sorted(&self) -> Vec<&Reason> {
        let mut reasons: Vec<_> = self.sorts.values().collect();
        reasons.sort_by_key(|reason| Reverse(reason.count));
        reasons
    }
}

/// An indented line for each of the commonest, each after a line break.
impl fmt::Display for Reasons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut left = self.cases;
        for Reason { count, status, example } in self.sorted().into_iter().take(SHOWN) {
            let such_as = if *count > 1 { ", such as" } else { "" };
            write!(f, "\n  {count} {status}{such_as}: {example}")?;
            left = left.saturating_sub(*count);
        }
        if left > 0 { write!(f, "\n  {left} for other reasons") } else { Ok(()) }
    }
}
