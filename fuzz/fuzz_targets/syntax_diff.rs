//! Generated text, which our parser and the crate `glsl` must read alike, and our printer must keep.

#![no_main]

use shakedown_syntax_diff::{Source, check};

libfuzzer_sys::fuzz_target!(
    // The hook aborts before a panic of `glsl` can be caught. Any other panic still aborts.
    init: drop(std::panic::take_hook()),
    |source: Source| {
        if let Err(failure) = check(&source) {
            panic!("{failure}");
        }
    }
);
