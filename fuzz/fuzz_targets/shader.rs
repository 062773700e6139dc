//! Generated programs, through every oracle.

#![no_main]

use shakedown_oracles::{Choices, Oracle, Verdict};

libfuzzer_sys::fuzz_target!(|choices: Choices| {
    if let Verdict::Fail(failure) = Oracle::default().check_generated(&choices, &mut ()) {
        panic!("{failure:#}");
    }
});
