//! Raw text, which must get diagnostics or compile to IR that is valid and right.

#![no_main]

use shakedown_oracles::Oracle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(failure) = Oracle::default().check_source(&shakedown_cases::decode(bytes), &mut ()) {
        panic!("{failure:#}");
    }
});
