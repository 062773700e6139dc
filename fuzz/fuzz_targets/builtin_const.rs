//! Builtin calls on constants, whose results must be right and belong to the caller.

#![no_main]

use shakedown_oracles::{ChoicesOf, Oracle, Profile, Verdict};

libfuzzer_sys::fuzz_target!(|choices: ChoicesOf<{ Profile::Const as usize }>| {
    if let Verdict::Fail(failure) = Oracle::default().check_generated(&choices.0, &mut ()) {
        panic!("{}\n{failure:#}", failure.signature());
    }
});
