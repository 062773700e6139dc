//! Programs of several objects and stages, which must link as the model says.

#![no_main]

use shakedown_oracles::LinkInput;

libfuzzer_sys::fuzz_target!(|input: LinkInput| input.assert_passes());
