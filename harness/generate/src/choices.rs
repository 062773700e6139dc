//! The one source of choices. Draws have fixed widths, so every machine reads the bytes alike.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// More than the largest program reads.
const BYTES_PER_SEED: usize = 16 * 1024;

/// The bytes that a seed stands for.
pub fn seed_bytes(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; BYTES_PER_SEED];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

/// Once the input is used up, every draw gives its first and simplest answer.
pub struct Choices<'a, 'data>(pub &'a mut Unstructured<'data>);

impl Choices<'_, '_> {
    pub fn is_exhausted(&self) -> bool {
        self.0.is_empty()
    }

    pub fn word(&mut self) -> u32 {
        self.0.arbitrary().unwrap_or(0)
    }

    /// A number below `limit`, which is from 1 to 65,536.
    pub fn below(&mut self, limit: u32) -> u32 {
        match limit {
            1 => 0,
            2..=32 => u32::from(self.0.arbitrary::<u8>().unwrap_or(0)) % limit,
            _ => u32::from(self.0.arbitrary::<u16>().unwrap_or(0)) % limit,
        }
    }

    pub fn within(&mut self, range: RangeInclusive<u8>) -> u8 {
        range.start() + self.below(u32::from(range.end() - range.start()) + 1) as u8
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == odds - 1
    }

    /// One of `options`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    pub fn pick_any<T: Copy>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| self.pick(options))
    }

    /// One of `options`, more likely a late one.
    pub fn pick_recent<T: Copy>(&mut self, options: &[T]) -> Option<T> {
        let skipped = if self.one_in(2) { options.len().saturating_sub(3) } else { 0 };
        self.pick_any(&options[skipped..])
    }

    /// One of the options whose weight is not zero, if there is any.
    pub fn weighted<T>(
        &mut self,
        mut options: impl Iterator<Item = (T, u32)> + Clone,
    ) -> Option<T> {
        let total: u32 = options.clone().map(|option| option.1).sum();
        let mut rest = self.below(total.max(1));
        options.find_map(|(option, weight)| {
            let chosen = (rest < weight).then_some(option);
            rest = rest.saturating_sub(weight);
            chosen
        })
    }
}
