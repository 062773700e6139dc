//! IR shaders, copied at every size from one instruction up.

#![no_main]

use shakedown_oracles::{CopyChoices, Oracle, Verdict};

libfuzzer_sys::fuzz_target!(|choices: CopyChoices| {
    if let Verdict::Fail(failure) = Oracle::default().check_defined(&choices.test(), &mut ()) {
        panic!("{}\n{failure:#}", failure.signature());
    }
});
