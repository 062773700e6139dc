//! Generated programs, through every oracle.

#![no_main]

use shakedown_oracles::ShaderInput;

libfuzzer_sys::fuzz_target!(|input: ShaderInput| input.assert_passes());
