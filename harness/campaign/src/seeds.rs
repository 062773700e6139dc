//! Which seeds a run has, and how far it has come with them.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One of several disjoint shares of a campaign's seeds, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    total: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, total: 1 };

    pub(crate) fn total(self) -> u32 {
        self.total
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, total)| {
                Some(Self { index: index.parse().ok()?, total: total.parse().ok()? })
            })
            .filter(|shard| (1..=shard.total).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.total)
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// A shard's share of consecutive seeds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Seeds {
    pub first: u64,
    /// How many seeds all shards have together; `None` for no end.
    pub count: Option<u64>,
    pub shard: Shard,
}

impl Seeds {
    /// The shard's seed at `position`, counted from 0.
    pub(crate) fn at(self, position: u64) -> Option<u64> {
        let Shard { index, total } = self.shard;
        let offset = position.checked_mul(total.into())?.checked_add((index - 1).into())?;
        (offset < self.count.unwrap_or(u64::MAX)).then(|| self.first.wrapping_add(offset))
    }

    /// The inverse of [`Seeds::at`], also past the count, which a resumed run may have lowered.
    pub(crate) fn position(self, seed: u64) -> Option<u64> {
        let position = seed.wrapping_sub(self.first) / u64::from(self.shard.total);
        (Self { count: None, ..self }.at(position) == Some(seed)).then_some(position)
    }
}

/// Which of a run's cases have ended. They are numbered by seed, and then by target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// No case from this one on has started.
    next: u64,
    unfinished: BTreeSet<u64>,
    /// Those of `unfinished` that this process has started.
    #[serde(skip)]
    running: BTreeSet<u64>,
}

impl Progress {
    /// Starts the first case that is left, unless `find` says that there is no such case.
    pub(crate) fn start<T>(&mut self, find: impl FnOnce(u64) -> Option<T>) -> Option<T> {
        let case = self.unfinished.difference(&self.running).next().map_or(self.next, |it| *it);
        let found = find(case)?;
        self.next = self.next.max(case + 1);
        self.unfinished.insert(case);
        self.running.insert(case);
        Some(found)
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.next > 0
    }

    pub(crate) fn finish(&mut self, case: u64) {
        self.unfinished.remove(&case);
        self.running.remove(&case);
    }

    pub(crate) fn has_finished(&self, case: u64) -> bool {
        case < self.next && !self.unfinished.contains(&case)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_the_seeds_without_overlap() {
        let of_shard = |shard: &str| {
            let seeds = Seeds { first: 10, count: Some(7), shard: shard.parse().unwrap() };
            let listed: Vec<_> = (0..).map_while(|position| seeds.at(position)).collect();
            for seed in 10..17 {
                let position = (0..).zip(&listed).find(|it| *it.1 == seed).map(|it| it.0);
                assert_eq!(seeds.position(seed), position, "seed {seed} of {shard}");
            }
            listed
        };
        assert_eq!(
            ["1/3", "2/3", "3/3"].map(of_shard),
            [vec![10, 13, 16], vec![11, 14], vec![12, 15]]
        );
        assert!(["0/3", "4/3", "1", "a/b"].iter().all(|shard| shard.parse::<Shard>().is_err()));
    }

    #[test]
    fn stored_progress_gives_what_was_running_first() {
        let mut progress = Progress::default();
        assert_eq!([(); 3].map(|()| progress.start(Some)), [0, 1, 2].map(Some));
        progress.finish(1);
        let mut stored: Progress =
            serde_json::from_value(serde_json::to_value(progress).unwrap()).unwrap();
        assert_eq!([0, 1, 2, 3].map(|it| stored.has_finished(it)), [false, true, false, false]);
        assert_eq!([(); 3].map(|()| stored.start(Some)), [0, 2, 3].map(Some));
    }
}
