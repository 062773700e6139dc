//! Which files a seed picks. Nothing else decides that, so all shards and all numbers of jobs agree.

use std::path::Path;

use shakedown_output::stable_hash;

use crate::Seeds;

/// A seed looks for more files among so many before its own, which earlier seeds have read already.
const NEIGHBOURS: u64 = 16;
/// It tries at most so many for one that can be mutated, so that no seed reads a whole corpus.
const MAX_CANDIDATES: u64 = 64;
const DONORS: u64 = 2;
/// One seed in so many takes its donors from anywhere, so that any two files can meet.
const FAR_DONORS: u64 = 8;

/// The files go in the order of this, so that a short run is a fair sample of the folders.
pub(super) fn rank(name: &Path) -> u64 {
    mix(stable_hash(name.as_os_str().as_encoded_bytes()).into(), 0)
}

/// SplitMix64.
fn mix(number: u64, salt: u64) -> u64 {
    let mut bits = number.wrapping_add((salt + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The seeds of a run, over a number of files that is not zero.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub(super) files: u64,
    pub(super) seeds: Seeds,
}

impl Order {
    /// The seed's own file.
    pub(crate) fn home(self, seed: u64) -> usize {
        self.before(seed, 0)
    }

    /// Whether it is the first of the run, in any shard, that has its file.
    pub(crate) fn runs_original(self, seed: u64) -> bool {
        seed.wrapping_sub(self.seeds.first) < self.files
    }

    /// The first of these that can be mutated gives the seed's mutant.
    pub(crate) fn candidates(self, seed: u64) -> impl Iterator<Item = usize> {
        let start = 1 + mix(seed, 0) % NEIGHBOURS;
        let distances = (start..).take(self.files.min(MAX_CANDIDATES) as usize);
        [0].into_iter().chain(distances).map(move |distance| self.before(seed, distance))
    }

    /// The files that may lend functions to the seed's mutant.
    pub(crate) fn donors(self, seed: u64) -> impl Iterator<Item = usize> {
        let reach = if mix(seed, 1).is_multiple_of(FAR_DONORS) { self.files } else { NEIGHBOURS };
        (0..DONORS).map(move |donor| self.before(seed, 1 + mix(seed, 2 + donor) % reach))
    }

    /// How many files are the home of some seed of the shard.
    pub(super) fn homes(self) -> u64 {
        let (mut divisor, mut rest) = (self.files, u64::from(self.seeds.shard.total()));
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        self.files / divisor
    }

    fn before(self, seed: u64, distance: u64) -> usize {
        ((seed % self.files + self.files - distance % self.files) % self.files) as usize
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn order(files: u64, shard: &str) -> Order {
        Order { files, seeds: Seeds { first: 1003, count: None, shard: shard.parse().unwrap() } }
    }

    #[test]
    fn the_shards_together_run_each_original_once() {
        let mut originals = Vec::new();
        for order in ["1/4", "2/4", "3/4", "4/4"].map(|shard| order(10, shard)) {
            let seeds = || (0..100).filter_map(|position| order.seeds.at(position));
            originals
                .extend(seeds().filter(|&it| order.runs_original(it)).map(|it| order.home(it)));
            let homes = BTreeSet::from_iter(seeds().map(|seed| order.home(seed)));
            assert_eq!(homes.len() as u64, order.homes());
        }
        originals.sort_unstable();
        assert_eq!(originals, Vec::from_iter(0..10));
    }

    #[test]
    fn a_seed_tries_all_of_a_small_corpus_and_little_of_a_large_one() {
        for seed in [0, 7, u64::MAX] {
            for (files, tried) in [(1, 1), (5, 5), (64, 64), (20_000, 65)] {
                let order = order(files, "1/1");
                assert_eq!(order.candidates(seed).next(), Some(order.home(seed)));
                assert_eq!(BTreeSet::from_iter(order.candidates(seed)).len(), tried);
            }
        }
    }

    #[test]
    fn any_file_may_lend_to_any_other() {
        let order = order(50, "1/1");
        let donors = (0..2000).flat_map(|round| order.donors(round * 50));
        assert_eq!(BTreeSet::from_iter(donors).len(), 50);
    }
}
