//! The numbers of one input.
//!
//! An input is no list of numbers but a recipe, with a [`Gene`] for each name. So it fits buffers of
//! any length, and a search can change one variable and keep the rest.

mod gene;

use std::collections::{BTreeMap, BTreeSet};

use shakedown_test_files::Scalar;
use shakedown_typed_tree::Basic;

use crate::random::{Random, hash, mix};
pub(crate) use gene::{Floats, Gene, Integers};

/// One input: a number for whatever is asked for by name. Asking again gives the same.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    /// For the keys that have no gene of their own.
    usual: Gene,
    genes: BTreeMap<String, Gene>,
    /// Each step makes the buffers and images that have no declared size larger.
    pub(crate) room: u32,
    /// Whether all vertices and pixels get the same, so that they take the same branches.
    pub(crate) are_alike: bool,
    /// The keys that have been asked for, with their type unless they only had choices.
    pub(crate) asked: BTreeMap<String, Option<Basic>>,
    /// A hash of all answers.
    pub(crate) fingerprint: u64,
    /// A hash for each choice and each gene that was used, by which two inputs are alike or not.
    marks: BTreeSet<u64>,
    /// The marks of the floats that were all 0 or 1, which hide what they are multiplied with.
    pub(crate) bland: BTreeSet<u64>,
}

/// The last identifier in a name. All names with one key share a gene.
pub(crate) fn key(name: &str) -> &str {
    let mut words = name.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    words.find(|word| word.starts_with(|it: char| !it.is_ascii_digit())).unwrap_or(name)
}

/// The last index in a name, or 0.
fn last_index(name: &str) -> u32 {
    name.rsplit_once('[').and_then(|(_, rest)| rest.split_once(']')?.0.parse().ok()).unwrap_or(0)
}

impl Inputs {
    pub(crate) fn new(usual: Gene) -> Self {
        Self { usual, ..Self::default() }
    }

    /// The same input, before anything has been asked of it.
    pub(crate) fn child(&self) -> Self {
        Self {
            asked: BTreeMap::new(),
            fingerprint: 0,
            marks: BTreeSet::new(),
            bland: BTreeSet::new(),
            ..self.clone()
        }
    }

    pub(crate) fn gene_mut(&mut self, key: &str) -> &mut Gene {
        self.genes.entry(key.to_owned()).or_insert_with(|| self.usual.clone())
    }

    fn gene(&mut self, name: &str, ty: Option<Basic>) -> &Gene {
        let key = key(name);
        match self.asked.get_mut(key) {
            Some(known) => *known = known.or(ty),
            None => drop(self.asked.insert(key.to_owned(), ty)),
        }
        self.genes.get(key).unwrap_or(&self.usual)
    }

    /// The components, column by column, of the variable or member `name`, such as `light[1].color`.
    /// `element` tells apart the vertices or pixels that have one each, unless they are all alike.
    pub(crate) fn numbers(&mut self, name: &str, ty: Basic, element: u32) -> Vec<Scalar> {
        let element = if self.are_alike { 0 } else { element };
        self.distinct_numbers(name, ty, element)
    }

    /// The same for texels and blocks, which always differ.
    pub(crate) fn distinct_numbers(&mut self, name: &str, ty: Basic, element: u32) -> Vec<Scalar> {
        let gene = self.gene(name, Some(ty));
        let mark = mix(gene.seed, hash(key(name)));
        let mut random = Random(mix(gene.seed ^ hash(name), element.into()));
        let numbers = gene.numbers(ty, element.saturating_add(last_index(name)), &mut random);
        self.fingerprint = numbers.iter().fold(self.fingerprint, |all, it| mix(all, it.to_bits()));
        self.marks.insert(mark);
        if ty.scalar.is_floating() && numbers.iter().all(|it| [0.0, 1.0].contains(&it.to_f64())) {
            self.bland.insert(mark);
        }
        numbers
    }

    /// A number below `count`. The first inputs that are tried get 0.
    pub(crate) fn choice(&mut self, name: &str, count: u32) -> u32 {
        let choice = match self.gene(name, None).choices {
            0 => 0,
            seed => Random(mix(seed, hash(name))).below(count),
        };
        self.fingerprint = mix(self.fingerprint, choice.into());
        self.marks.insert(mix(hash(name), choice.into()));
        choice
    }

    /// From 0 to 1: the share of its choices and genes that none of `others` has.
    pub(crate) fn novelty<'a>(&self, others: impl Iterator<Item = &'a Self> + Clone) -> f64 {
        let is_new = |mark: &&u64| !others.clone().any(|it| it.marks.contains(mark));
        self.marks.iter().filter(is_new).count() as f64 / self.marks.len().max(1) as f64
    }

    /// The length of something that has none of its own, if `least` is likely to be enough.
    pub(crate) fn length(&mut self, least: u32, doublings_per_step: u32) -> u32 {
        let length = least.saturating_mul(1 << (self.room * doublings_per_step).min(16));
        self.fingerprint = mix(self.fingerprint, length.into());
        length
    }
}
