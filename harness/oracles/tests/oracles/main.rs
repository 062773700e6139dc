//! The oracles: their verdicts on known cases, and under proptest.

mod cfg;
mod copies;
mod drawing;
mod graphics;
mod links;
mod precision;
mod profiles;
mod properties;
mod regressions;
mod rules;
mod spirv;
mod verdicts;
mod vulkan;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use walkdir::WalkDir;

/// Seeded, so that CI repeats itself. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` override it.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The files below a folder of the repository, of which there must be some.
fn files_in(folder: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let files: Vec<_> =
        entries.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files
}
