//! Scripts of edits on generated IR functions, with every oracle after every edit.

#![no_main]

use shakedown_cases::{CfgTest, TestFile};
use shakedown_oracles::{Oracle, Verdict};

libfuzzer_sys::fuzz_target!(|test: CfgTest| {
    if let Verdict::Fail(failure) = Oracle::default().check_defined(&TestFile::Cfg(test), &mut ()) {
        panic!("{}\n{failure:#}", failure.signature());
    }
});
