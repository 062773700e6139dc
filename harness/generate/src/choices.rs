//! The one source of choices. Draws have fixed widths, so every machine reads the bytes alike.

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
