//! IR shaders, copied at every size from one instruction up.

#![no_main]

use shakedown_oracles::CloneInput;

libfuzzer_sys::fuzz_target!(|input: CloneInput| input.assert_passes());
