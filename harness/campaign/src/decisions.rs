//! Notices a target that decides nothing, or has stopped deciding.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakedown_verdict::Verdict;

use crate::tally::{is_conclusive, is_only_compiled};

/// No shorter row of undecided cases counts.
const MIN_STREAK: u64 = 5;
/// A run ends badly if chance is less likely than this to explain its last undecided cases.
const UNLIKELY: f64 = 1e-3;
/// A target has up to ten profiles, each of which is asked too.
const UNLIKELY_IN_A_PROFILE: f64 = UNLIKELY / 10.0;
/// It ends at once if it is less likely than this, which is asked after every case.
const ALL_BUT_IMPOSSIBLE: f64 = 1e-12;
/// An outage of fewer cases is waited out.
const MIN_STREAK_TO_GIVE_UP: u64 = 50;

/// The cases of one target. The names are stored in campaign folders.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Decisions {
    all: Record,
    /// A driver may go on compiling when it can no longer run anything.
    profiles: BTreeMap<String, Record>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Record {
    cases: u64,
    decided: u64,
    /// The cases since the last that was decided, and why the latest was not.
    streak: u64,
    latest: String,
}

impl Record {
    fn count(&mut self, verdict: &Verdict) {
        self.cases += 1;
        if is_conclusive(verdict) || is_only_compiled(verdict) {
            (self.decided, self.streak) = (self.decided + 1, 0);
        } else {
            (self.streak, self.latest) = (self.streak + 1, verdict.detail());
        }
    }

    /// Some targets skip most cases, so the streak is held against the earlier ones: this is its
    /// chance by Laplace's rule of succession.
    fn has_streak(&self, at_least: u64, rarer_than: f64) -> bool {
        let before = self.cases.saturating_sub(self.streak);
        let undecided = before.saturating_sub(self.decided) as f64;
        // The product over the streak, with the factors that cancel left out.
        let (short, long) = match self.decided.saturating_add(1) {
            decided if decided < self.streak => (decided, self.streak),
            decided => (self.streak, decided),
        };
        let mut chance = 1.0;
        let is_rare = |step: u64| {
            let count = undecided + 1.0 + step as f64;
            chance *= count / (count + long as f64);
            chance < rarer_than
        };
        self.decided > 0 && self.streak >= at_least && (0..short).any(is_rare)
    }
}

impl Decisions {
    /// Counts a case, and tells whether more of them would be wasted.
    pub(crate) fn count(&mut self, profile: &str, verdict: &Verdict) -> bool {
        let records = [&mut self.all, self.profiles.entry(profile.to_owned()).or_default()];
        let is_hopeless = records.map(|record| {
            record.count(verdict);
            record.has_streak(MIN_STREAK_TO_GIVE_UP, ALL_BUT_IMPOSSIBLE)
        });
        is_hopeless.contains(&true)
    }

    /// What keeps the run from vouching for the target, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        if self.all.cases > 0 && self.all.decided == 0 {
            return Some("no case passed or failed".into());
        }
        let profiles = self
            .profiles
            .iter()
            .map(|(name, record)| (format!("`{name}` "), record, UNLIKELY_IN_A_PROFILE));
        let mut records = [(String::new(), &self.all, UNLIKELY)].into_iter().chain(profiles);
        let (profile, Record { streak, latest, .. }, _) =
            records.find(|(_, record, bar)| record.has_streak(MIN_STREAK, *bar))?;
        Some(format!(
            "it stopped deciding: its last {streak} {profile}cases neither passed nor failed; \
             the latest: {latest}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `.` passes and `s` is skipped. The cases go to `profiles` in turn.
    fn after(cases: &str, profiles: &[&str]) -> (Option<String>, Option<usize>) {
        let (mut decisions, mut given_up) = (Decisions::default(), None);
        for (index, case) in cases.chars().enumerate() {
            let verdict = if case == '.' { Verdict::Pass } else { Verdict::Skip("why".into()) };
            if decisions.count(profiles[index % profiles.len()], &verdict) {
                given_up.get_or_insert(index);
            }
        }
        (decisions.fault(), given_up)
    }

    #[test]
    fn a_streak_counts_only_if_it_is_unlike_the_earlier_cases() {
        let with_streak =
            |start: &str, streak| after(&(start.repeat(20) + &"s".repeat(streak)), &["a"]);
        assert_eq!(with_streak(".", 4), (None, None));
        assert!(with_streak(".", 5).0.unwrap().contains("last 5 cases"));
        assert_eq!(with_streak(".", 100).1, Some(20 + 49));
        assert_eq!(with_streak("sssssssss.", 60), (None, None));
        assert!(with_streak("sssssssss.", 200).0.is_some());
        assert!(after(&format!(".{}", "s".repeat(60)), &["a"]).0.is_some());
        assert_eq!(with_streak("s", 500), (Some("no case passed or failed".into()), None));
    }

    #[test]
    fn one_profile_may_stop_by_itself() {
        let (fault, _) = after(&("..".repeat(20) + &".s".repeat(20)), &["a", "b"]);
        assert!(fault.unwrap().contains("last 20 `b` cases"));
        assert_eq!(after(&".s".repeat(200), &["a", "b"]), (None, None));
    }
}
